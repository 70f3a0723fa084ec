package io.github.covary.bench.peer;

import io.github.covary.bench.workload.Call;
import io.github.covary.bench.workload.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/**
 * KL(q ‖ p) on a peer's whitening kernel. The columns of Lq from index k are zero above row k, so a
 * block of them needs only the trailing submatrix of Lp: the flop count tends to n³/3, not n³.
 */
final class BlockedKl {
  private static final int MAX_BLOCK_COUNT = 8;
  private static final int MIN_BLOCK_WIDTH = 4;

  /** Above this width, per-block overhead is negligible and more blocks are always faster. */
  private static final int MAX_BLOCK_WIDTH = 128;

  /** Columns of Lq as rows, without their leading zeros. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Block(double[] columns, double[] workspace, UnaryOperator<double[]> whitener) {
    double computeSquaredNorm() {
      System.arraycopy(columns, 0, workspace, 0, columns.length);
      return JavaPeer.sumSquares(whitener.apply(workspace), 0, workspace.length);
    }
  }

  private BlockedKl() {}

  /** One call factory per block count that can be the fastest at dimension n. */
  static List<Function<Problem, Call>> listVariants(JavaPeer peer, int n) {
    return IntStream.of(1, 2, 4, MAX_BLOCK_COUNT)
        .filter(blockCount -> blockCount == 1 || n / blockCount >= MIN_BLOCK_WIDTH)
        .filter(blockCount -> blockCount == MAX_BLOCK_COUNT || n / blockCount <= MAX_BLOCK_WIDTH)
        .<Function<Problem, Call>>mapToObj(
            blockCount -> problem -> prepareCall(peer, problem, Math.ceilDiv(n, blockCount)))
        .toList();
  }

  private static Call prepareCall(JavaPeer peer, Problem problem, int blockWidth) {
    int n = problem.getDimension();
    DMatrixRMaj lowerP = Ejml.computeCholesky(JavaPeer.getMatrix(problem, "p"));
    DMatrixRMaj lowerQ = Ejml.computeCholesky(JavaPeer.getMatrix(problem, "q"));
    double constant =
        JavaPeer.computeLogDeterminant(lowerP) - JavaPeer.computeLogDeterminant(lowerQ) - n;
    DMatrixRMaj whiteningMatrix = peer.computeWhiteningMatrix(lowerP);
    DMatrixRMaj upperQ = CommonOps_DDRM.transpose(lowerQ, null);
    List<Block> blocks = new ArrayList<>();
    for (int start = 0; start < n; start += blockWidth) {
      int end = Math.min(n, start + blockWidth);
      // The first block has one more row, for the difference of the means.
      int rowCount = end - start + (start == 0 ? 1 : 0);
      DMatrixRMaj trailing = CommonOps_DDRM.extract(whiteningMatrix, start, n, start, n);
      blocks.add(
          new Block(
              CommonOps_DDRM.extract(upperQ, start, end, start, n).data,
              new double[rowCount * (n - start)],
              peer.createWhitener(trailing, rowCount)));
    }
    double[] meanP = problem.getMean("p");
    double[] meanQ = problem.getMean("q");
    double[] firstWorkspace = blocks.getFirst().workspace();
    return Call.ofDouble(() -> {
      for (int j = 0; j < n; j++) {
        firstWorkspace[blockWidth * n + j] = meanQ[j] - meanP[j];
      }
      double sum = constant;
      for (Block block : blocks) {
        sum += block.computeSquaredNorm();
      }
      return 0.5 * sum;
    });
  }
}
