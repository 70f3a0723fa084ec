package io.github.covary.internal.estimation;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.decomposition.SymmetricEigendecomposition;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.AllocationLimits;
import java.util.Arrays;

/**
 * The correlation matrix nearest to G in the Frobenius norm, by Newton's method on the dual problem
 * (Qi and Sun, 2006). It is (G + diag y)₊, the part without negative eigenvalues, for the y that
 * minimizes the convex θ(y) = ½ ‖(G + diag y)₊‖² − Σ yᵢ. The gradient of θ is that matrix's
 * diagonal less 1.
 *
 * <p>Eigenvalues of at least δ reduce to that problem, for the off-diagonal entries over 1 − δ.
 */
public final class NearestCorrelation {
  /** Convergence is quadratic: rounded or stressed correlations take four to seven. */
  private static final int MAX_EVALUATION_COUNT = 200;

  /** The largest entry of the reduced problem. Errors and the step count grow with it. */
  private static final double MAX_ENTRY = 1e4;

  /** Armijo's fraction of the predicted decrease that a step must achieve. */
  private static final double MIN_DECREASE_RATIO = 1e-4;

  /** The relative accuracy of a Newton step far from the solution. */
  private static final double MAX_STEP_ERROR = 1e-2;

  /** Per n², the peak heap use in doubles, with the argument and the result. */
  private static final double PEAK_PER_ENTRY = 8;

  private final SymmetricMatrix target;
  private int evaluationCount;

  /** θ and its gradient at one y. */
  private final class Iterate {
    final double[] shift;
    final SymmetricEigendecomposition decomposition;
    final double[] positivePart;
    final double[] gradient;
    final double gradientNorm;
    final double objective;

    /** The rounding error of an eigenvalue, and so of the gradient. */
    final double tolerance;

    Iterate(double[] shift) {

      if (evaluationCount++ == MAX_EVALUATION_COUNT) {
        throw new ArithmeticException(
            "the nearest correlation matrix did not converge in %s eigendecompositions"
                .formatted(MAX_EVALUATION_COUNT));
      }
      int n = shift.length;
      this.shift = shift;
      decomposition = SymmetricEigendecomposition.decompose(target.plusDiagonal(shift));
      double[] eigenvalues = decomposition.eigenvalues();
      positivePart = Arrays.stream(eigenvalues).map(value -> Math.max(0, value)).toArray();
      gradient = decomposition.eigenvectors().squareElements().multiplyVector(positivePart);
      Arrays.setAll(gradient, i -> gradient[i] - 1);
      gradientNorm = Vectors.findMax(Vectors.absElements(gradient));
      objective = 0.5 * Norms.dot(positivePart, positivePart) - Norms.sumElements(shift, n);
      tolerance =
          Tolerances.computeTolerance(n) * Vectors.findMax(Vectors.absElements(eigenvalues));
    }
  }

  private NearestCorrelation(SymmetricMatrix target) {
    this.target = target;
  }

  /** Refuses a dimension whose work arrays do not fit the heap. */
  public static void requireHeap(int dimension) {
    AllocationLimits.requirePeak(
        "computeNearestCorrelation",
        "a matrix of dimension " + dimension,
        AllocationLimits.addPanelOverhead(PEAK_PER_ENTRY * dimension * dimension, dimension),
        0,
        "raise -Xmx");
  }

  /** For a finite matrix, whose diagonal does not affect the result. */
  public static SymmetricMatrix computeNearest(SymmetricMatrix matrix, double minEigenvalue) {
    if (!(minEigenvalue >= 0 && minEigenvalue <= 1)) {
      throw new IllegalArgumentException(
          "minEigenvalue must be from 0 to 1, but is " + minEigenvalue);
    }
    int n = matrix.getSize();
    double scale = 1 - minEigenvalue;
    if (scale == 0) {
      return copyWithUnitDiagonal(matrix, 0);
    }
    requireEntriesInRange(matrix, MAX_ENTRY * scale);
    var solver =
        new NearestCorrelation(
            SymmetricMatrix.of(n, (i, j) -> i == j ? 1 : matrix.get(i, j) / scale));
    Iterate iterate = solver.new Iterate(new double[n]);
    if (Vectors.findMin(iterate.decomposition.eigenvalues()) >= -iterate.tolerance) {
      return copyWithUnitDiagonal(matrix, 1);
    }
    while (!(iterate.gradientNorm <= iterate.tolerance)) {
      iterate = solver.takeNewtonStep(iterate);
    }
    return copyWithUnitDiagonal(computeNormalizedProjection(iterate), scale);
  }

  private static void requireEntriesInRange(SymmetricMatrix matrix, double limit) {
    for (int i = 0; i < matrix.getSize(); i++) {
      for (int j = 0; j < i; j++) {
        if (Math.abs(matrix.get(i, j)) > limit) {
          throw new IllegalArgumentException(
              ("matrix[%s][%s] must be at most %s * (1 - minEigenvalue) = %s in magnitude, but is"
                      + " %s; for a covariance, pass its toCorrelationMatrix()")
                  .formatted(i, j, MAX_ENTRY, limit, matrix.get(i, j)));
        }
      }
    }
  }

  private Iterate takeNewtonStep(Iterate current) {
    int n = current.shift.length;
    double stepError =
        Math.clamp(current.gradientNorm, Tolerances.ENTRY_RESOLUTION, MAX_STEP_ERROR);
    // The Jacobian can be singular away from the solution. Its small eigenvalues scale as 1 / ‖A‖.
    double ridge = stepError * Tolerances.computeTolerance(n) / current.tolerance;
    double[] direction =
        new ProjectionJacobian(current.decomposition)
            .solve(Vectors.scale(-1, current.gradient), ridge, stepError);
    double slope = Norms.dot(current.gradient, direction);
    // Close to the solution, the decrease of θ is below its rounding error.
    double maxObjective =
        current.objective + current.tolerance * Norms.sumElements(current.positivePart, n);
    for (double stepLength = 1; ; stepLength /= 2) {
      Iterate next = new Iterate(Vectors.addScaled(current.shift, stepLength, direction));
      if (next.objective <= maxObjective + MIN_DECREASE_RATIO * stepLength * slope) {
        return next;
      }
    }
  }

  /** The product of a factor with rows of unit norm, which is semidefinite by construction. */
  private static SymmetricMatrix computeNormalizedProjection(Iterate iterate) {
    double[] columnScales = Vectors.sqrtElements(iterate.positivePart);
    PackedMatrix factor =
        iterate
            .decomposition
            .eigenvectors()
            .mapRows(
                (x, offset, width) -> PanelOperations.scaleRows(columnScales, x, offset, width),
                columnScales.length);
    factor.scaleRows(Vectors.invertElements(Vectors.sqrtElements(factor.computeSquaredRowNorms())));
    return Gram.computeProduct(factor);
  }

  private static SymmetricMatrix copyWithUnitDiagonal(SymmetricMatrix matrix, double scale) {
    return SymmetricMatrix.of(
        matrix.getSize(), (i, j) -> i == j ? 1 : Math.clamp(scale * matrix.get(i, j), -1, 1) + 0.0);
  }
}
