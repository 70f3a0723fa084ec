package io.github.covary.internal.decomposition;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * A = Q Λ Qᵀ for a finite symmetric A.
 *
 * @param eigenvectors Q, whose column k belongs to value k
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record SymmetricEigendecomposition(double[] eigenvalues, PackedMatrix eigenvectors) {
  /** Beyond 2 to this power, or its reciprocal, sums overflow or lose digits to underflow. */
  private static final int MAX_EXPONENT = 960;

  /** Beyond this ratio of diagonal entries, divide and conquer can lose the small eigenvalues. */
  private static final double MAX_DIAGONAL_RATIO = 1e8;

  /** Decomposes with errors relative to ‖A‖. */
  public static SymmetricEigendecomposition decompose(SymmetricMatrix matrix) {
    int exponent = Math.getExponent(Norms.findMaxMagnitude(matrix.tiles));
    if (Math.abs(exponent) <= MAX_EXPONENT) {
      return decomposeUnscaled(matrix);
    }
    SymmetricEigendecomposition scaled =
        decomposeUnscaled(matrix.scaleCopy(Math.scalb(1.0, -exponent)));
    return new SymmetricEigendecomposition(
        Vectors.scale(Math.scalb(1.0, exponent), scaled.eigenvalues), scaled.eigenvectors);
  }

  private static SymmetricEigendecomposition decomposeUnscaled(SymmetricMatrix matrix) {
    Tridiagonalization t = new Tridiagonalization(matrix, sortByDiagonal(matrix));
    SymmetricEigendecomposition result =
        computeDiagonalRatio(matrix) > MAX_DIAGONAL_RATIO
            ? QlEigensolver.decompose(t.diagonal, t.subdiagonal, QlIteration.MAX_SWEEP_COUNT)
            : DivideAndConquer.decompose(t.diagonal, t.subdiagonal);
    t.backTransform(result.eigenvectors);
    return result;
  }

  /** Ignores zeros, because a zero row of a semidefinite matrix stays exactly zero. */
  private static double computeDiagonalRatio(SymmetricMatrix matrix) {
    return Vectors.computeMagnitudeRatio(
        Arrays.stream(matrix.getDiagonal()).filter(entry -> entry != 0).toArray());
  }

  /** Decomposes with errors relative to √|aᵢᵢ aⱼⱼ|, which is slower. */
  public static SymmetricEigendecomposition decomposeGraded(SymmetricMatrix matrix) {
    JacobiEigensolver jacobi =
        new JacobiEigensolver(matrix, sortByDiagonal(matrix), JacobiEigensolver.MAX_SWEEP_COUNT);
    return new SymmetricEigendecomposition(jacobi.getEigenvalues(), jacobi.getEigenvectors());
  }

  /** Returns the cost of {@link #decompose}, in flops or their equivalent in time. */
  public static double estimateFlops(double size) {
    return 20 * size * size * size;
  }

  /** Descending magnitude, which makes QL more accurate and Jacobi converge sooner. */
  private static int[] sortByDiagonal(SymmetricMatrix matrix) {
    return sortDescending(Vectors.absElements(matrix.getDiagonal()));
  }

  /** Returns the indices of {@code values} from the largest to the smallest. The sort is stable. */
  public static int[] sortDescending(double[] values) {
    return IntStream.range(0, values.length)
        .boxed()
        .sorted(Comparator.comparingDouble(i -> -values[i]))
        .mapToInt(Integer::intValue)
        .toArray();
  }
}
