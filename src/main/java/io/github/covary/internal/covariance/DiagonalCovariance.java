package io.github.covary.internal.covariance;

import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.DiagonalFactor;
import io.github.covary.internal.factor.FactorizationFailure;
import io.github.covary.internal.factor.FactorizationResult;
import io.github.covary.internal.factor.IsotropicFactor;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.runtime.OperatorCost;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Independent coordinates. R holds their standard deviations. */
public final class DiagonalCovariance extends CovarianceMatrix {
  /** From this length on, one vector is faster by itself than transposed into a panel. */
  private static final int MIN_VECTORIZED_DIMENSION = 32;

  private enum Form {
    ISOTROPIC,
    GENERAL,
    SEMIDEFINITE
  }

  /** The variances; an isotropic form holds just one. */
  private final double[] storedVariances;

  private final Form form;

  private DiagonalCovariance(int dimension, double[] storedVariances, Form form) {
    super(dimension);
    this.storedVariances = storedVariances;
    this.form = form;
  }

  /** Takes ownership of the array. */
  public static DiagonalCovariance of(double[] variances) {
    return new DiagonalCovariance(variances.length, variances, Form.GENERAL);
  }

  public static DiagonalCovariance ofIsotropic(int dimension, double variance) {
    return new DiagonalCovariance(
        AllocationLimits.requireVectorLength(dimension), new double[] {variance}, Form.ISOTROPIC);
  }

  /** Takes ownership of the array, in which zeros are valid. */
  public static DiagonalCovariance ofSemidefinite(double[] variances) {
    for (double variance : variances) {
      if (variance == 0) {
        return restoreSemidefinite(variances);
      }
    }
    return of(variances);
  }

  /** Restores the stored form exactly, even if no zero is left in it. */
  static DiagonalCovariance restoreSemidefinite(double[] variances) {
    return new DiagonalCovariance(variances.length, variances, Form.SEMIDEFINITE);
  }

  public boolean isIsotropic() {
    return form == Form.ISOTROPIC;
  }

  public double getVariance(int index) {
    return storedVariances[isIsotropic() ? 0 : index];
  }

  @Override
  public double[] computeVariance() {
    return isIsotropic() ? getVariances() : storedVariances.clone();
  }

  /** Every variance, in an array that the caller must not modify. */
  private double[] getVariances() {
    return isIsotropic()
        ? Vectors.createFilled(getDimension(), storedVariances[0])
        : storedVariances;
  }

  /** tr(Σ⁺ Q), which is infinite if Q has variance where Σ has none. */
  public double computeSolveTrace(CovarianceMatrix q) {
    if (isIsotropic() && q instanceof DiagonalCovariance other && other.isIsotropic()) {
      return other.storedVariances[0] / storedVariances[0] * getDimension();
    }
    if (getFactorizationResult() instanceof DiagonalFactor thisFactor
        && thisFactor.isPositiveDefinite()
        && q instanceof DiagonalCovariance
        && q.getSemidefiniteResult() instanceof DiagonalFactor other) {
      return thisFactor.computeWhitenedFrobeniusSquared(other);
    }
    double[] otherVariances =
        q instanceof DiagonalCovariance diagonal ? diagonal.getVariances() : q.computeVariance();
    double trace = 0;
    for (int i = 0; i < otherVariances.length; i++) {
      trace += otherVariances[i] == 0 ? 0 : otherVariances[i] / getVariance(i);
    }
    return trace;
  }

  boolean isConstant() {
    return Arrays.stream(storedVariances)
        .allMatch(variance ->
            variance == storedVariances[0] || Double.compare(variance, storedVariances[0]) == 0);
  }

  DiagonalCovariance sliceRange(int from, int to) {
    return new DiagonalCovariance(
        to - from,
        isIsotropic() ? storedVariances : Arrays.copyOfRange(storedVariances, from, to),
        form);
  }

  @Override
  public OperatorCost getCost() {
    return new OperatorCost(
        getDimension(), 4.0 * getDimension(), getDimension() >= MIN_VECTORIZED_DIMENSION);
  }

  @Override
  FactorizationResult computeFactorization() {
    return computeFactorization(allowsSingular());
  }

  private FactorizationResult computeFactorization(boolean allowsZeros) {
    for (int i = 0; i < storedVariances.length; i++) {
      boolean isPositive = storedVariances[i] > 0 && storedVariances[i] < Double.POSITIVE_INFINITY;
      if (!isPositive && !(allowsZeros && storedVariances[i] == 0)) {
        return new FactorizationFailure(i, "the variance", storedVariances[i]);
      }
    }
    return isIsotropic() && storedVariances[0] > 0
        ? new IsotropicFactor(storedVariances[0], getCost())
        : new DiagonalFactor(getVariances(), allowsZeros, getCost());
  }

  /** A negative variance counts as zero if it is the residue of a subtraction. */
  @Override
  FactorizationResult factorizeSemidefinite() {
    double residue = Tolerances.SUBTRACTION_RESIDUE * Vectors.findMax(storedVariances);
    double[] cleared = storedVariances.clone();
    Arrays.setAll(
        cleared,
        i -> storedVariances[i] < 0 && -storedVariances[i] <= residue ? 0 : storedVariances[i]);
    return new DiagonalCovariance(getDimension(), cleared, form).computeFactorization(true);
  }

  @Override
  CovarianceMatrix createSemidefinite() {
    return Arrays.stream(storedVariances).anyMatch(variance -> variance < 0)
        ? super.createSemidefinite()
        : ofSemidefinite(getVariances());
  }

  @Override
  public boolean allowsSingular() {
    return form == Form.SEMIDEFINITE;
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    if (isIsotropic()) {
      Kernels.getVector().scal(storedVariances[0], x, offset, x, offset, getDimension() * width);
    } else {
      PanelOperations.scaleRows(storedVariances, x, offset, width);
    }
  }

  @Override
  double getEntry(int row, int column) {
    return row == column ? getVariance(row) : 0;
  }

  @Override
  public SymmetricMatrix toSymmetric() {
    return SymmetricMatrix.createZeros(getDimension()).plusDiagonal(getVariances());
  }

  @Override
  public DiagonalCovariance selectMarginal(int[] indices) {
    double[] selected =
        isIsotropic() ? storedVariances : Vectors.gatherAtIndices(storedVariances, indices);
    for (int i = 0; i < selected.length; i++) {
      // Subtraction residue is judged by the largest variance, which the marginal may not have.
      if (selected[i] < 0 && isPositiveSemidefinite()) {
        selected[i] = 0;
      }
    }
    return new DiagonalCovariance(indices.length, selected, form);
  }

  @Override
  public CovarianceMatrix scaleCopy(double factor) {
    return new DiagonalCovariance(getDimension(), Vectors.scale(factor, storedVariances), form);
  }

  /** Returns null if the sum does not have this structure. */
  @Nullable CovarianceMatrix plusPreservingStructure(CovarianceMatrix other) {
    if (!(other instanceof DiagonalCovariance that)) {
      return null;
    }
    if (isIsotropic() && that.isIsotropic()) {
      return ofIsotropic(getDimension(), storedVariances[0] + that.storedVariances[0]);
    }
    double[] sum = Vectors.add(getVariances(), that.getVariances());
    return allowsSingular() || that.allowsSingular() ? ofSemidefinite(sum) : of(sum);
  }

  @Override
  String getKind() {
    return switch (form) {
      case ISOTROPIC -> "isotropic";
      case GENERAL -> "diagonal";
      case SEMIDEFINITE -> "semidefiniteDiagonal";
    };
  }

  @Override
  public CovarianceDescriptor toDescriptor() {
    return createDescriptor(List.of(), storedVariances);
  }

  /** Returns a NaN covariance, the result of an operation on one that is not defined. */
  static CovarianceMatrix createUndefined(int dimension) {
    return ofIsotropic(dimension, Double.NaN);
  }
}
