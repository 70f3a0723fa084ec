package io.github.covary;

import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.covariance.BandedCovariance;
import io.github.covary.internal.covariance.BandedPrecisionCovariance;
import io.github.covary.internal.covariance.CholeskyCovariance;
import io.github.covary.internal.covariance.Correlations;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseCovariance;
import io.github.covary.internal.covariance.DenseOperation;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.LowRankCovariance;
import io.github.covary.internal.covariance.MeanError;
import io.github.covary.internal.covariance.Nesting;
import io.github.covary.internal.covariance.PrecisionCovariance;
import io.github.covary.internal.covariance.RankOneUpdates;
import io.github.covary.internal.covariance.Spectrum;
import io.github.covary.internal.covariance.ToeplitzCovariance;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.estimation.NearestCorrelation;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.factor.Operator;
import io.github.covary.internal.factor.PartMap;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricBand;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An immutable covariance matrix Σ, stored in its structure and factored on first use, once.
 *
 * <p>Factories copy their arguments and check shapes, but never refuse a number: whether Σ is
 * positive definite shows in {@link #isPositiveDefinite}. Calls that need the factor or the inverse
 * of a Σ that has none throw {@link NotPositiveDefiniteException}. A dense result too large for an
 * array or for the heap is refused with {@link IllegalArgumentException} before it is allocated.
 *
 * <p>{@link #unwhiten} applies a square root R with R Rᵀ = Σ, which each factory documents. Two
 * covariances are equal when they have the same structure and the same defining numbers.
 */
public final class Covariance extends MapperGuard implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  final transient CovarianceMatrix covarianceMatrix;

  /** The drift of the mean that this covariance was computed with. It is no part of the value. */
  final transient MeanError meanError;

  /**
   * Weak, since it holds a copy of the numbers. A stream that wrote the node keeps it reachable.
   */
  private transient @Nullable WeakReference<SerialForm.Node> serialNode;

  Covariance(CovarianceMatrix covarianceMatrix) {
    this(covarianceMatrix, MeanError.NONE);
  }

  Covariance(CovarianceMatrix covarianceMatrix, MeanError meanError) {
    this.covarianceMatrix = covarianceMatrix;
    this.meanError = meanError;
  }

  /**
   * Takes an interface, so that the bytecode verifier does not load every structure at start-up.
   */
  private static Covariance wrap(Operator structure) {
    return new Covariance((CovarianceMatrix) structure);
  }

  private Covariance withStructure(CovarianceMatrix result, MeanError error) {
    return new Covariance(
        result, error.isNone() || !result.allowsSingular() ? MeanError.NONE : error);
  }

  /**
   * Returns a full matrix. R is its lower Cholesky factor.
   *
   * @param matrix Σ; mirrored entries may differ by 1e-5 √|Σᵢᵢ Σⱼⱼ|, and are then averaged. A
   *     larger difference within 1e-12 of the largest variance is averaged too, but then Σ is not
   *     positive definite
   * @return the covariance
   */
  public static Covariance dense(double[][] matrix) {
    return wrap(DenseCovariance.of(toSymmetricMatrix(matrix, "matrix")));
  }

  /**
   * Returns a full matrix from one array, as {@link #dense(double[][])} does.
   *
   * @param dimension n
   * @param rowMajor Σ's n² entries, row by row
   * @return the covariance
   */
  public static Covariance dense(int dimension, double[] rowMajor) {
    Arguments.requireAtLeast(1, dimension, "dimension");
    Arguments.requireLength(rowMajor, (long) dimension * dimension, "rowMajor");
    return wrap(
        DenseCovariance.of(
            SymmetricMatrix.of(
                RowMajorView.of(rowMajor, 0, dimension, dimension),
                "rowMajor",
                Tolerances.SYMMETRY,
                Tolerances.SUBTRACTION_RESIDUE)));
  }

  static SymmetricMatrix toSymmetricMatrix(double[][] matrix, String name) {
    return SymmetricMatrix.of(
        Arguments.requireSquare(matrix, name),
        name,
        Tolerances.SYMMETRY,
        Tolerances.SUBTRACTION_RESIDUE);
  }

  /**
   * Returns the {@linkplain #dense(double[][]) dense} covariance with entries Cᵢⱼ σᵢ σⱼ. Unlike the
   * other factories, it checks its numbers, and so factors the matrix at once.
   *
   * @param correlation C: symmetric and positive semidefinite, with ones on its diagonal and
   *     entries from −1 to 1. An entry may miss those bounds by 1e-6
   * @param stddev the standard deviations σ, each 0 or from 1e-150 to 1e150
   * @return the covariance. If it is singular, it has no density until {@link #toSemidefinite}
   * @throws NotPositiveDefiniteException if C is indefinite; see {@link #computeNearestCorrelation}
   */
  public static Covariance fromCorrelation(double[][] correlation, double[] stddev) {
    RowMajorView matrix = Arguments.requireSquare(correlation, "correlation");
    Arguments.requireLength(stddev, correlation.length, "stddev");
    return wrap(Correlations.createCovariance(matrix, stddev));
  }

  /**
   * Returns the correlation matrix that is nearest to {@code matrix} in the Frobenius norm, among
   * those with no eigenvalue below {@code minEigenvalue}. {@link #fromCorrelation} accepts it, and
   * a matrix that already qualifies is returned unchanged. It costs a few eigendecompositions.
   *
   * @param matrix finite, and symmetric as for {@link #dense(double[][])}. Its diagonal does not
   *     affect the result, and its other entries must be within ±1e4 (1 − minEigenvalue)
   * @param minEigenvalue from 0 to 1. With 0 a repaired matrix is singular; a small value such as
   *     1e-8 gives it a density
   * @return a new matrix, exactly symmetric and with ones on its diagonal
   * @throws ArithmeticException if Newton's method has not converged in 200 eigendecompositions
   */
  public static double[][] computeNearestCorrelation(double[][] matrix, double minEigenvalue) {
    NearestCorrelation.requireHeap(Arguments.requireSquare(matrix, "matrix").getRowCount());
    for (int i = 0; i < matrix.length; i++) {
      Arguments.requireFinite(matrix[i], "matrix[" + i + "]");
    }
    return NearestCorrelation.computeNearest(toSymmetricMatrix(matrix, "matrix"), minEigenvalue)
        .toRows();
  }

  /**
   * Returns independent coordinates. R holds their standard deviations.
   *
   * @param variances Σ's diagonal
   * @return the covariance
   */
  public static Covariance diagonal(double[] variances) {
    return wrap(DiagonalCovariance.of(Arguments.requireNonEmpty(variances, "variances").clone()));
  }

  /**
   * Returns σ² I. R is σ I.
   *
   * @param dimension n
   * @param variance σ²
   * @return the covariance
   */
  public static Covariance isotropic(int dimension, double variance) {
    Arguments.requireAtLeast(1, dimension, "dimension");
    return wrap(DiagonalCovariance.ofIsotropic(dimension, variance));
  }

  /**
   * Returns L Lᵀ. R is L as given, so the square may be too ill-conditioned to factor.
   *
   * @param lower L: square, with zeros above the diagonal and either sign on it
   * @return the covariance
   */
  public static Covariance fromCholesky(double[][] lower) {
    return wrap(
        new CholeskyCovariance(
            TriangularMatrix.of(Arguments.requireLowerTriangular(lower, "lower"))));
  }

  /**
   * Returns Λ⁻¹, without inverting Λ. With Λ = L Lᵀ, R is the upper triangle L⁻ᵀ. Unless Λ is
   * positive definite there is no variance either, and {@link #variance} and {@link #toMatrix}
   * throw.
   *
   * @param precision Λ, symmetric as for {@link #dense(double[][])}
   * @return the covariance
   */
  public static Covariance fromPrecision(double[][] precision) {
    return wrap(
        new PrecisionCovariance(
            SymmetricMatrix.of(
                Arguments.requireSquare(precision, "precision"),
                "precision",
                Tolerances.SYMMETRY,
                0)));
  }

  /**
   * Returns independent blocks along the diagonal. R holds their factors.
   *
   * @param blocks at least one, of any structure
   * @return the covariance
   */
  public static Covariance blockDiagonal(Covariance... blocks) {
    Arguments.requireAtLeast(
        1, Arguments.requireNonNull(blocks, "blocks").length, "the number of blocks");
    List<CovarianceMatrix> parts = new ArrayList<>();
    List<MeanError> meanErrors = new ArrayList<>();
    for (int i = 0; i < blocks.length; i++) {
      Covariance block =
          blocks[i] != null ? blocks[i] : Arguments.requireNonNull(blocks[i], "blocks[" + i + "]");
      parts.add(block.covarianceMatrix);
      meanErrors.add(block.meanError);
    }
    return new Covariance(
        Nesting.createBlockDiagonal(parts), MeanError.concatenate(meanErrors, parts));
  }

  /**
   * Returns A ⊗ B, indexed by {@code i * b.dimension() + j}. R is the Kronecker product of their
   * factors. After {@link #plusDiagonal(double)} it is Q (Λ + σ² I)^½, from their
   * eigendecompositions, except that a banded, Toeplitz, low-rank or block-diagonal factor of more
   * than 512 rows can keep its structure. Covariances nest at most 128 levels deep.
   *
   * @param a A, of any structure
   * @param b B, of any structure
   * @return the covariance
   */
  public static Covariance kronecker(Covariance a, Covariance b) {
    return new Covariance(
        Nesting.createKronecker(
            Arguments.requireNonNull(a, "a").covarianceMatrix,
            Arguments.requireNonNull(b, "b").covarianceMatrix));
  }

  /**
   * Returns W Wᵀ + diag(d). With U = diag(d)^-½ W and C Cᵀ = I + Uᵀ U, R is diag(d)^½ (I + U (I +
   * C)⁻¹ Uᵀ). Where that would lose digits, as for a tiny d, R comes from a QR factorization of U.
   *
   * @param w W, n × k
   * @param d n numbers; up to k of them can be zero or negative in a positive definite Σ
   * @return the covariance
   */
  public static Covariance lowRankPlusDiagonal(double[][] w, double[] d) {
    RowMajorView loadings = Arguments.requireRectangular(w, "w");
    Arguments.requireLength(d, w.length, "d");
    return wrap(LowRankCovariance.of(PackedMatrix.of(loadings), d.clone()));
  }

  /**
   * Returns a matrix that is zero beyond a few bands. R is its lower Cholesky factor.
   *
   * @param bands the diagonal's n entries, and then for each k the n − k entries Σ[i + k][i]
   * @return the covariance
   */
  public static Covariance banded(double[]... bands) {
    return wrap(new BandedCovariance(toSymmetricBand(bands)));
  }

  /**
   * Returns Λ⁻¹ for a precision Λ that is zero beyond a few bands: an autoregression, a random walk
   * or a field on a lattice. With Λ = L Lᵀ, R is L⁻ᵀ. Conditioning, and observing coordinates with
   * diagonal noise, keep the structure. Unless Λ is positive definite, {@link #variance} and {@link
   * #toMatrix} throw, but both of those operations accept a singular Λ if their result is proper.
   *
   * @param bands the diagonal's n entries, and then for each k the n − k entries Λ[i + k][i]
   * @return the covariance
   */
  public static Covariance fromBandedPrecision(double[]... bands) {
    return wrap(new BandedPrecisionCovariance(toSymmetricBand(bands)));
  }

  /**
   * Returns the Toeplitz covariance of a stationary series, in O(n) memory. R is its lower Cholesky
   * factor, which each density, draw or solve computes again in O(n²) time. The structure is kept
   * by {@link #times}, by isotropic noise and by a sum with another such covariance.
   *
   * @param autocovariance for each lag k from 0 to n − 1, the entry Σ[i + k][i]
   * @return the covariance
   */
  public static Covariance fromAutocovariance(double[] autocovariance) {
    return wrap(
        new ToeplitzCovariance(
            Arguments.requireNonEmpty(autocovariance, "autocovariance").clone()));
  }

  private static SymmetricBand toSymmetricBand(double[][] bands) {
    Arguments.requireAtLeast(
        1, Arguments.requireNonNull(bands, "bands").length, "the number of bands");
    int n = Arguments.requireNonEmpty(bands[0], "bands[0]").length;
    if (bands.length > n) {
      throw new IllegalArgumentException(
          "bands must hold at most "
              + n
              + " bands for dimension "
              + n
              + ", but holds "
              + bands.length);
    }
    for (int k = 1; k < bands.length; k++) {
      Arguments.requireLength(bands[k], n - k, "bands[" + k + "]");
    }
    return SymmetricBand.of(bands);
  }

  /**
   * Returns a full matrix that may be singular, with the tolerance 1e-6; see {@link
   * #semidefinite(double[][], double)}.
   *
   * @param matrix Σ, symmetric as for {@link #dense(double[][])}
   * @return the covariance
   */
  public static Covariance semidefinite(double[][] matrix) {
    return semidefinite(matrix, Tolerances.DEFAULT_RESIDUAL);
  }

  /**
   * Returns a full matrix that may be singular, and then has a density on its support alone. R is
   * the Cholesky factor, or else a pivoted one whose columns past the rank are zero. Noise is added
   * to the matrix as given, not to R Rᵀ.
   *
   * @param matrix Σ, symmetric as for {@link #dense(double[][])}
   * @param tolerance from 0 to below 1: the residual Σ − R Rᵀ, on the correlation scale, that
   *     counts as zero whatever its sign. With 0, only rounding error is dropped, and a negative
   *     residual may reach 1e-6
   * @return the covariance, which has no density if a negative residual is larger
   */
  public static Covariance semidefinite(double[][] matrix, double tolerance) {
    return wrap(DenseCovariance.ofSemidefinite(toSymmetricMatrix(matrix, "matrix"), tolerance));
  }

  /**
   * Returns Σ with a density on its support, at the cost of its structure. A covariance that has a
   * density stays as it is, a dense one becomes {@link #semidefinite(double[][])}, and an
   * indefinite one still has none.
   *
   * @return the same matrix, allowed to be singular
   */
  public Covariance toSemidefinite() {
    return new Covariance(covarianceMatrix.toSemidefinite(), meanError);
  }

  /** {@return n} */
  public int dimension() {
    return covarianceMatrix.getDimension();
  }

  /**
   * Returns the dimension of the support.
   *
   * @return the rank, up to rounding
   * @throws NotPositiveDefiniteException if Σ is not even semidefinite
   */
  public int rank() {
    return covarianceMatrix.requireSemidefinite("covariance").getRank();
  }

  /** {@return Σ's diagonal} */
  public double[] variance() {
    return covarianceMatrix.computeVariance();
  }

  /** {@return Σ as a dense matrix} */
  public double[][] toMatrix() {
    DenseOperation.TO_MATRIX.requireHeap(covarianceMatrix);
    return covarianceMatrix.toSymmetric().toRows();
  }

  /**
   * Returns the dense matrix of Σᵢⱼ / √(Σᵢᵢ Σⱼⱼ). Its diagonal is exactly 1, and a coordinate of
   * variance 0 has correlation 0 with the others. Only an indefinite Σ gives entries beyond ±1.
   *
   * @return the correlation matrix
   * @throws NotPositiveDefiniteException if a variance is negative or an entry is not finite
   */
  public double[][] toCorrelationMatrix() {
    return Correlations.computeCorrelation(covarianceMatrix).toRows();
  }

  /**
   * Returns the lower factor L with L Lᵀ = Σ, as a dense matrix. Its diagonal is positive, except
   * that a factor from {@link #fromCholesky} keeps its signs.
   *
   * @return L
   * @throws NotPositiveDefiniteException unless Σ is positive definite
   */
  public double[][] cholesky() {
    DenseOperation.CHOLESKY.requireHeap(covarianceMatrix);
    return covarianceMatrix
        .requirePositiveDefinite("covariance")
        .toLowerFactor()
        .getMatrix()
        .toRows();
  }

  /**
   * Returns Σ's eigenvalues in descending order, with orthonormal eigenvectors. The first entry of
   * the largest magnitude in each vector is positive.
   *
   * <p>Errors are about √n ε times the largest eigenvalue. A Σ that can be sampled has no negative
   * eigenvalue, and those past the rank of a semidefinite Σ are exactly 0. An indefinite Σ is
   * decomposed too. The cost is O(n³), or O(n²) plus that of the parts for diagonal, block-diagonal
   * and Kronecker structures. The result is dense, and is not cached.
   *
   * @return the eigenvalues and eigenvectors
   * @throws NotPositiveDefiniteException if an entry of Σ is undefined or not finite
   */
  public Eigendecomposition computeEigendecomposition() {
    Spectrum spectrum = Spectrum.computeSpectrum(covarianceMatrix);
    return new Eigendecomposition(
        spectrum.eigenvalues(), Points.wrap(spectrum.eigenvectors(), dimension()));
  }

  /** {@return log det Σ: over the support if Σ is semidefinite, and NaN if it has no density} */
  public double logDeterminant() {
    return covarianceMatrix.getFactorizationResult().getLogDeterminant();
  }

  /** {@return whether Σ's correlation matrix has all its eigenvalues above rounding, 4 √n ε} */
  public boolean isPositiveDefinite() {
    return covarianceMatrix.isPositiveDefinite();
  }

  /**
   * Checks Σ now, rather than through NaN later.
   *
   * @return this covariance
   * @throws NotPositiveDefiniteException unless Σ is positive definite
   */
  public Covariance requirePositiveDefinite() {
    covarianceMatrix.requirePositiveDefinite("covariance");
    return this;
  }

  /**
   * Returns R⁻¹ x. For a semidefinite Σ, the entries for R's zero columns are zero.
   *
   * @param x a deviation from the mean
   * @return the standard normals that {@link #unwhiten} maps to x
   */
  public double[] whiten(double[] x) {
    Arguments.requireLength(x, dimension(), "x");
    return covarianceMatrix.getFactorization().whitenCopy(x);
  }

  /**
   * Returns {@link #whiten(double[])} of each point.
   *
   * @param x the points
   * @return the results, in the same shape
   */
  public Points whiten(Points x) {
    Arguments.requirePoints(x, dimension(), "x");
    return mapPoints(covarianceMatrix.getFactorization(), Factorization::whiten, x);
  }

  /**
   * Returns R z. Like sampling, it also works for a Σ that is only semidefinite up to rounding.
   *
   * @param z standard normals
   * @return a deviation with covariance Σ
   */
  public double[] unwhiten(double[] z) {
    Arguments.requireLength(z, dimension(), "z");
    return covarianceMatrix.getSemidefiniteFactorization().unwhitenCopy(z);
  }

  /**
   * Returns {@link #unwhiten(double[])} of each point.
   *
   * @param z the points
   * @return the results, in the same shape
   */
  public Points unwhiten(Points z) {
    Arguments.requirePoints(z, dimension(), "z");
    return mapPoints(covarianceMatrix.getSemidefiniteFactorization(), Factorization::unwhiten, z);
  }

  /**
   * Returns Σ⁻¹ b, with the pseudo-inverse for a semidefinite Σ.
   *
   * @param b the right-hand side
   * @return the solution
   */
  public double[] solve(double[] b) {
    Arguments.requireLength(b, dimension(), "b");
    return covarianceMatrix.getFactorization().solveCopy(b);
  }

  /**
   * Returns {@link #solve(double[])} of each point.
   *
   * @param b the points
   * @return the results, in the same shape
   */
  public Points solve(Points b) {
    Arguments.requirePoints(b, dimension(), "b");
    return mapPoints(covarianceMatrix.getFactorization(), Factorization::solve, b);
  }

  /**
   * Returns Σ x.
   *
   * @param x a vector
   * @return the product
   */
  public double[] multiply(double[] x) {
    Arguments.requireLength(x, dimension(), "x");
    return covarianceMatrix.multiplyCopy(x);
  }

  /**
   * Returns {@link #multiply(double[])} of each point.
   *
   * @param x the points
   * @return the results, in the same shape
   */
  public Points multiply(Points x) {
    Arguments.requirePoints(x, dimension(), "x");
    return mapPoints(covarianceMatrix, CovarianceMatrix::multiply, x);
  }

  private static <T extends Operator> Points mapPoints(T operator, PartMap<T> map, Points points) {
    Points results = points.allocateSameShape();
    PanelLoop.mapRows(
        (x, offset, width) -> map.apply(operator, x, offset, width),
        operator.getCost(),
        operator.getMaxPanelCount(),
        points.toView(),
        null,
        results.toView());
    return results;
  }

  /**
   * Returns Σ + σ² I. Diagonal, block, low-rank, banded, Toeplitz and Kronecker structures are
   * kept; other results are dense.
   *
   * @param variance σ²
   * @return the sum
   */
  public Covariance plusDiagonal(double variance) {
    return plus(isotropic(dimension(), variance));
  }

  /**
   * Returns Σ + diag(variances). Diagonal, block, low-rank and banded structures are kept; other
   * results are dense.
   *
   * @param variances one per coordinate
   * @return the sum
   */
  public Covariance plusDiagonal(double[] variances) {
    return plus(diagonal(Arguments.requireLength(variances, dimension(), "variances")));
  }

  /**
   * Returns the sum of two covariances. It is structured when one is diagonal, as for {@link
   * #plusDiagonal(double[])}, and when both are low rank, banded, Toeplitz, or blocks of the same
   * sizes; other results are dense.
   *
   * @param other a covariance of the same dimension
   * @return the sum
   */
  public Covariance plus(Covariance other) {
    Arguments.requireDimension(
        Arguments.requireNonNull(other, "other").dimension(), dimension(), "other");
    return withStructure(
        covarianceMatrix.plus(other.covarianceMatrix), meanError.orElse(other.meanError));
  }

  /**
   * Returns Σ scaled, in the same structure.
   *
   * @param factor what every entry is multiplied by
   * @return the product
   */
  public Covariance times(double factor) {
    return new Covariance(covarianceMatrix.scaleCopy(factor), meanError);
  }

  /**
   * Returns Σ + v vᵀ. A diagonal or low-rank Σ gives a low-rank result, until its rank makes a
   * dense factor cheaper. Any other result is a dense factor, which takes O(n²) when Σ already is
   * or has one.
   *
   * @param v a vector
   * @return the sum
   */
  public Covariance plusOuter(double[] v) {
    return withStructure(
        RankOneUpdates.addOuterProduct(
            covarianceMatrix, Arguments.requireLength(v, dimension(), "v")),
        meanError);
  }

  /**
   * Returns Σ − v vᵀ as a dense factor, which takes O(n²) when Σ already is or has one.
   *
   * @param v a vector
   * @return the difference
   * @throws NotPositiveDefiniteException unless Σ and the difference are positive definite
   */
  public Covariance minusOuter(double[] v) {
    return new Covariance(
        RankOneUpdates.subtractOuterProduct(
            covarianceMatrix, Arguments.requireLength(v, dimension(), "v")));
  }

  /**
   * Returns the structure and its defining numbers as plain data: for JSON, or to read W, the bands
   * or the blocks back.
   *
   * @return parameters from which {@link #fromParameters} builds an equal covariance
   */
  public CovarianceParameters toParameters() {
    return CovarianceParameters.fromCovariance(this);
  }

  /**
   * Returns the covariance that {@code parameters} describe. It has the structure, the rank and the
   * draws of the one whose {@link #toParameters} returned them.
   *
   * @param parameters a kind with its named numbers and its parts
   * @return the covariance
   * @throws IllegalArgumentException if the kind is unknown, or a name or a shape does not match it
   */
  public static Covariance fromParameters(CovarianceParameters parameters) {
    return Arguments.requireNonNull(parameters, "parameters").createCovariance();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Covariance that && covarianceMatrix.equals(that.covarianceMatrix);
  }

  @Override
  public int hashCode() {
    return covarianceMatrix.hashCode();
  }

  @Override
  public String toString() {
    return "Covariance[" + covarianceMatrix + "]";
  }

  /** Returns the same node while any stream refers to it, so that each stream stores it once. */
  synchronized SerialForm.Node getSerialNode() {
    SerialForm.Node node = serialNode == null ? null : serialNode.get();
    if (node == null) {
      node = SerialForm.Node.fromCovariance(this);
      serialNode = new WeakReference<>(node);
    }
    return node;
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    return SerialContent.fromCovariance(this);
  }

  /**
   * Refuses a stream that bypasses the versioned form.
   *
   * @param in the stream
   * @throws InvalidObjectException always
   */
  @Serial
  private void readObject(ObjectInputStream in) throws InvalidObjectException {
    throw SerialForm.createBypassException();
  }
}
