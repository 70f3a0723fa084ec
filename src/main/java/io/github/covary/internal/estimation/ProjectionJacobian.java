package io.github.covary.internal.estimation;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.decomposition.SymmetricEigendecomposition;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.kernel.scalar.ScalarBlas;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.Parallel;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The Jacobian of diag(A₊) in A's diagonal, where A₊ is A = Q Λ Qᵀ without its negative
 * eigenvalues. It maps h to diag(Q (Ω ∘ Qᵀ diag(h) Q) Qᵀ), with the divided differences Ω of max(λ,
 * 0).
 *
 * <p>The Jacobians of A₊ and A − A₊ sum to the identity, so only the k eigenvalues of the rarer
 * sign are visited, and a product costs 4 k n² flops.
 */
final class ProjectionJacobian {
  /** The limit on conjugate gradient steps. An earlier iterate is still a descent direction. */
  private static final int MAX_STEP_COUNT = 200;

  private final int size;
  private final PackedMatrix basis;
  private final PackedMatrix transposedBasis;
  private final boolean visitsPositive;

  /** The visited eigenvectors, as rows. */
  private final PackedMatrix visited;

  /** Their rows of Ω, doubled where the mirrored entry is not visited. */
  private final PackedMatrix weights;

  ProjectionJacobian(SymmetricEigendecomposition decomposition) {
    double[] values = decomposition.eigenvalues();
    size = values.length;
    basis = decomposition.eigenvectors();
    transposedBasis = basis.transpose();
    visitsPositive = 2 * Arrays.stream(values).filter(value -> value > 0).count() < size;
    int[] indices = IntStream.range(0, size).filter(k -> values[k] > 0 == visitsPositive).toArray();
    visited = transposedBasis.selectRows(indices);
    weights = PackedMatrix.createZeros(indices.length, size);
    for (int i = 0; i < indices.length; i++) {
      double value = values[indices[i]];
      for (int k = 0; k < size; k++) {
        weights.set(i, k, values[k] > 0 == visitsPositive ? 1 : 2 * value / (value - values[k]));
      }
    }
  }

  /** Solves (J + ridge I) x = b by conjugate gradients, preconditioned with the diagonal. */
  double[] solve(double[] b, double ridge, double relativeTolerance) {
    double[] preconditioner = computeDiagonal();
    Arrays.setAll(preconditioner, i -> 1 / (Math.max(0, preconditioner[i]) + ridge));
    double maxSquaredResidual = relativeTolerance * relativeTolerance * Norms.dot(b, b);
    double[] x = new double[size];
    double[] residual = b;
    double[] direction = new double[size];
    double previousProduct = 1;
    for (int stepCount = 0;
        stepCount < MAX_STEP_COUNT && Norms.dot(residual, residual) > maxSquaredResidual;
        stepCount++) {
      double[] preconditioned = Vectors.multiplyElements(residual, preconditioner);
      double product = Norms.dot(residual, preconditioned);
      direction = Vectors.addScaled(preconditioned, product / previousProduct, direction);
      double[] image = Vectors.addScaled(multiply(direction), ridge, direction);
      double stepLength = product / Norms.dot(direction, image);
      x = Vectors.addScaled(x, stepLength, direction);
      residual = Vectors.addScaled(residual, -stepLength, image);
      previousProduct = product;
    }
    return x;
  }

  private double[] multiply(double[] h) {
    return sumTerms(
        h,
        s -> {
          double[] panel = visited.rowPanels[s].clone();
          PanelOperations.scaleRows(h, panel, 0, TILE);
          transposedBasis.multiply(false, size, panel, 0, TILE);
          Kernels.getVector().multiplyElements(weights.rowPanels[s], panel, 0, panel.length);
          basis.multiply(false, size, panel, 0, TILE);
          return panel;
        });
  }

  private double[] computeDiagonal() {
    PackedMatrix squaredBasis = basis.squareElements();
    return sumTerms(
        Vectors.createFilled(size, 1),
        s -> {
          double[] panel = weights.rowPanels[s].clone();
          squaredBasis.multiply(false, size, panel, 0, TILE);
          return Vectors.multiplyElements(panel, visited.rowPanels[s]);
        });
  }

  /**
   * Sums qₖ ∘ tₖ over the visited eigenvectors qₖ, and subtracts that from {@code identityTerm} if
   * they are the negative ones.
   *
   * @param computePanel returns the tₖ of one row panel of {@link #visited}
   */
  private double[] sumTerms(double[] identityTerm, IntFunction<double[]> computePanel) {
    double[] sum =
        visited.rowCount == 0
            ? new double[size]
            : Parallel.reduce(
                visited.rowPanels.length,
                4.0 * visited.rowCount * size * size,
                s -> sumLanes(visited.rowPanels[s], computePanel.apply(s)),
                Vectors::add);
    return visitsPositive ? sum : Vectors.subtract(identityTerm, sum);
  }

  private double[] sumLanes(double[] a, double[] b) {
    double[] sums = new double[size];
    Arrays.setAll(sums, i -> ScalarBlas.dot(0, a, i * TILE, 1, b, i * TILE, TILE));
    return sums;
  }
}
