package io.github.covary.internal.factor;

import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.UnrolledTriangularMatrix;

/** A triangle of up to four rows, whose single points are computed in scalar registers. */
public final class UnrolledFactor extends TriangularFactor {
  private final UnrolledTriangularMatrix unrolled;

  UnrolledFactor(TriangularMatrix lower) {
    super(lower);
    unrolled = new UnrolledTriangularMatrix(lower);
  }

  public UnrolledTriangularMatrix getUnrolled() {
    return unrolled;
  }

  @Override
  public double computeSquaredDistance(double[] x, int offset, double[] mean) {
    return unrolled.computeSquaredDistance(x, offset, mean);
  }
}
