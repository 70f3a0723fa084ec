package io.github.covary.internal.factor;

import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.OperatorCost;

/** R = σ I, for a positive σ. */
public final class IsotropicFactor extends InvertibleFactor {
  private final double variance;
  private final double stddev;

  public IsotropicFactor(double variance, OperatorCost cost) {
    super(cost);
    this.variance = variance;
    this.stddev = Math.sqrt(variance);
  }

  @Override
  void applyFactor(boolean isInverse, boolean isTransposed, double[] x, int offset, int width) {
    Kernels.getVector()
        .scal(isInverse ? 1 / stddev : stddev, x, offset, x, offset, getDimension() * width);
  }

  @Override
  double computeLogDeterminant() {
    return getDimension() * StrictMath.log(variance);
  }

  @Override
  public double[] computePrecisionDiagonal() {
    return Vectors.createFilled(getDimension(), 1 / variance);
  }

  @Override
  public PackedMatrix toMatrix() {
    return PackedMatrix.createDiagonal(Vectors.createFilled(getDimension(), stddev));
  }
}
