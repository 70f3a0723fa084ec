package io.github.covary.internal.covariance;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.decomposition.SymmetricEigendecomposition;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import java.util.Arrays;
import java.util.List;

/**
 * The eigenvalues of a covariance in descending order, with explicit eigenvectors. Diagonals,
 * blocks and Kronecker products are decomposed part by part.
 *
 * @param eigenvectors row-major, one vector per row
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Spectrum(double[] eigenvalues, double[] eigenvectors) {
  /** Entries this close to the largest magnitude are tied, so rounding does not decide a sign. */
  private static final double TIE_RATIO = 1 - 1e-6;

  /** Writes one eigenvector into a range of zeros. */
  @FunctionalInterface
  private interface VectorWriter {
    void writeVector(int index, double[] out, int offset);
  }

  /** Eigenvalues in any order, whose vectors are expanded on demand. */
  private record Eigenpairs(double[] eigenvalues, VectorWriter writer) {
    double[] copyVector(int index) {
      double[] vector = new double[eigenvalues.length];
      writer.writeVector(index, vector, 0);
      return vector;
    }
  }

  public static Spectrum computeSpectrum(CovarianceMatrix covariance) {
    int n = covariance.getDimension();
    DenseOperation.EIGENDECOMPOSITION.requireHeap(covariance);
    int length =
        AllocationLimits.requireArrayLength(
            (long) n * n, n, n, AllocationLimits.KEEP_STRUCTURE_ADVICE);
    int rank =
        covariance.allowsSingular()
                && covariance.getFactorizationResult() instanceof Factorization f
            ? f.getRank()
            : n;
    // The entries of a truncated model still hold the residual that was judged to be zero.
    Eigenpairs pairs =
        rank < n && covariance.getRankQuality() != RankQuality.EXACT
            ? decomposeDense(Gram.computeProduct(covariance.getFactorization().toMatrix()))
            : decompose(covariance);
    int nonFinite = Vectors.findFirstNonFinite(pairs.eigenvalues);
    if (nonFinite >= 0) {
      covariance.requireSemidefinite("covariance");
      throw new ArithmeticException(
          "the eigenvalues of covariance must be finite, but one overflows; scale it with times");
    }
    int[] order = SymmetricEigendecomposition.sortDescending(pairs.eigenvalues);
    double[] eigenvalues = Vectors.gatherAtIndices(pairs.eigenvalues, order);
    Arrays.fill(eigenvalues, rank, n, 0);
    if (eigenvalues[Math.max(0, rank - 1)] <= 0 && covariance.isPositiveSemidefinite()) {
      Arrays.setAll(eigenvalues, k -> Math.max(0, eigenvalues[k]));
    }
    double[] eigenvectors = new double[length];
    Parallel.run(
        n,
        CostModel.SYMMETRIC_ENTRY * length,
        (from, to) -> {
          for (int k = from; k < to; k++) {
            pairs.writer.writeVector(order[k], eigenvectors, k * n);
            normalizeSign(eigenvectors, k * n, (k + 1) * n);
          }
        });
    return new Spectrum(eigenvalues, eigenvectors);
  }

  /** Makes the first entry of the largest magnitude positive. */
  private static void normalizeSign(double[] x, int from, int to) {
    double maxMagnitude = 0;
    for (int i = from; i < to; i++) {
      double magnitude = Math.abs(x[i]);
      maxMagnitude = magnitude > maxMagnitude ? magnitude : maxMagnitude;
    }
    int first = from;
    while (Math.abs(x[first]) < TIE_RATIO * maxMagnitude) {
      first++;
    }
    double sign = Math.signum(x[first]);
    for (int i = from; i < to; i++) {
      // Adding zero clears the sign of −0.
      x[i] = sign * x[i] + 0.0;
    }
  }

  private static Eigenpairs decompose(CovarianceMatrix covariance) {
    return switch (covariance) {
      case DiagonalCovariance _ ->
          new Eigenpairs(covariance.computeVariance(), (k, out, offset) -> out[offset + k] = 1);
      case BlockDiagonalCovariance blocks -> decomposeBlocks(blocks);
      case KroneckerCovariance product -> decomposeProduct(product, 0);
      case ShiftedKroneckerCovariance sum ->
          decomposeProduct(sum.getProduct(), sum.getNoiseVariance());
      case SemidefiniteView view -> decompose(view.getInner());
      case BandedCovariance _,
          CholeskyCovariance _,
          DenseCovariance _,
          GramCovariance _,
          LowRankCovariance _,
          InverseCovariance _,
          RankDeficientCovariance _,
          ToeplitzCovariance _ ->
          decomposeDense(covariance.toSymmetric());
    };
  }

  private static Eigenpairs decomposeDense(SymmetricMatrix matrix) {
    if (!matrix.isFinite()) {
      return new Eigenpairs(Vectors.createFilled(matrix.getSize(), Double.NaN), (_, _, _) -> {});
    }
    SymmetricEigendecomposition decomposition = SymmetricEigendecomposition.decompose(matrix);
    PackedMatrix q = decomposition.eigenvectors();
    return new Eigenpairs(
        decomposition.eigenvalues(),
        (k, out, offset) -> {
          for (int s = 0; s < q.rowPanels.length; s++) {
            System.arraycopy(
                q.rowPanels[s], k * TILE, out, offset + s * TILE, q.getPanelRowCount(s));
          }
        });
  }

  private static Eigenpairs decomposeBlocks(BlockDiagonalCovariance blocks) {
    List<Eigenpairs> parts = blocks.getBlocks().stream().map(Spectrum::decompose).toList();
    return new Eigenpairs(
        parts.stream().flatMapToDouble(part -> Arrays.stream(part.eigenvalues)).toArray(),
        (k, out, offset) -> {
          int block = blocks.findBlock(k);
          int start = blocks.getBlockStart(block);
          parts.get(block).writer.writeVector(k - start, out, offset + start);
        });
  }

  private static Eigenpairs decomposeProduct(KroneckerCovariance product, double noiseVariance) {
    Eigenpairs left = decompose(product.getLeft());
    Eigenpairs right = decompose(product.getRight());
    int rightSize = right.eigenvalues.length;
    double[] eigenvalues = Vectors.computeKroneckerProduct(left.eigenvalues, right.eigenvalues);
    Arrays.setAll(eigenvalues, k -> eigenvalues[k] + noiseVariance);
    return new Eigenpairs(
        eigenvalues,
        (k, out, offset) -> {
          double[] vector =
              Vectors.computeKroneckerProduct(
                  left.copyVector(k / rightSize), right.copyVector(k % rightSize));
          System.arraycopy(vector, 0, out, offset, vector.length);
        });
  }
}
