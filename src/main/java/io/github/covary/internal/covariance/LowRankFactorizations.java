package io.github.covary.internal.covariance;

import io.github.covary.internal.decomposition.LqDecomposition;
import io.github.covary.internal.factor.BlockTriangularFactor;
import io.github.covary.internal.factor.DiagonalFactor;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.FactorizationFailure;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.factor.HouseholderFactor;
import io.github.covary.internal.factor.RankDeficientFactor;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.OperatorCost;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Factors ±W Wᵀ + diag(d), whose variances are finite, when the form itself is not positive
 * definite.
 */
final class LowRankFactorizations {
  private LowRankFactorizations() {}

  /**
   * Factors W Wᵀ + diag(d) for a d that has zeros and no negative entry. The coordinates at the
   * zeros reveal some directions of the latent normals, and the others are low rank in the rest.
   */
  static FactorizationResult factorizeWithZeros(PackedMatrix loadings, double[] diagonal) {
    int[] zeroIndices = IntStream.range(0, diagonal.length).filter(i -> diagonal[i] == 0).toArray();
    PackedMatrix zeroRows = loadings.selectRows(zeroIndices);
    FactorizationResult result =
        new RankDecision(RowErrors.fromScales(new double[zeroIndices.length]), zeroRows)
            .factorize(0);
    if (zeroIndices.length == diagonal.length || !(result instanceof Factorization first)) {
      return result;
    }
    int[] otherIndices = Vectors.computeComplement(zeroIndices, diagonal.length);
    int rank = first.getRank();
    int columnCount = loadings.getColumnCount();
    LqDecomposition lq =
        new LqDecomposition(
            first instanceof RankDeficientFactor pivoted
                ? zeroRows.selectRows(pivoted.getPivots())
                : zeroRows);
    // The factor of the first set has a positive diagonal, which that of an LQ need not have.
    double[] signs = new double[rank];
    Arrays.setAll(signs, j -> Math.signum(lq.getLower().get(j, j)));
    PackedMatrix rotated =
        loadings
            .selectRows(otherIndices)
            .mapRows(
                (x, offset, width) -> {
                  lq.applyOrthogonalFactor(true, x, offset, width);
                  PanelOperations.scaleRows(signs, x, offset, width);
                },
                4.0 * rank * columnCount);
    CovarianceMatrix conditional =
        LowRankCovariance.of(
            rotated.copyColumnRange(rank, columnCount),
            Vectors.gatherAtIndices(diagonal, otherIndices));
    return new BlockTriangularFactor(
        zeroIndices, first, rotated.copyColumnRange(0, rank), conditional.getFactorization());
  }

  /**
   * Factors sign W Wᵀ + diag(d) for any d. Each entry of d that is not positive is replaced by the
   * variance, and the difference becomes a column of negative weight.
   */
  static FactorizationResult factorizeSigned(
      PackedMatrix loadings, double sign, double[] diagonal, double[] variance, OperatorCost cost) {
    int[] replaced = IntStream.range(0, diagonal.length).filter(i -> !(diagonal[i] > 0)).toArray();
    for (int i = 0; i < variance.length; i++) {
      if (!(variance[i] > 0)) {
        return new FactorizationFailure(i, "the variance", variance[i]);
      }
    }
    int weakest =
        Vectors.findMaxIndex(
            Vectors.scale(-1, Vectors.multiplyElements(diagonal, Vectors.invertElements(variance))),
            diagonal.length);
    FactorizationFailure failure =
        new FactorizationFailure(weakest, "the entry of d", diagonal[weakest], variance[weakest]);
    if (replaced.length > loadings.getColumnCount()) {
      return failure;
    }
    double[] positiveDiagonal = diagonal.clone();
    PackedMatrix unitColumns = PackedMatrix.createZeros(diagonal.length, replaced.length);
    for (int k = 0; k < replaced.length; k++) {
      int i = replaced[k];
      positiveDiagonal[i] = variance[i];
      unitColumns.set(i, k, Math.sqrt(variance[i] - diagonal[i]));
    }
    Factorization factorization =
        HouseholderFactor.ofSigned(
            PackedMatrix.concatenateColumns(loadings, unitColumns),
            sign > 0 ? loadings.getColumnCount() : 0,
            new DiagonalFactor(
                positiveDiagonal, false, DiagonalCovariance.of(positiveDiagonal).getCost()),
            cost);
    return factorization != null ? factorization : failure;
  }
}
