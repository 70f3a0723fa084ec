package io.github.covary.bench.workload;

import io.github.covary.Covariance;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;

/** The kinds of covariance: the factory and the cost model of each. */
public enum Structure {
  DENSE("dense"),
  CHOLESKY("cholesky"),
  PRECISION("precision"),
  SEMIDEFINITE("semidefinite"),
  DIAGONAL("diagonal"),
  ISOTROPIC("isotropic"),
  BLOCKS("blocks"),
  BANDED("banded", 3),
  BANDED_100("banded100", 100),
  BANDED_600("banded600", 600),
  BANDED_PRECISION("bandedPrecision", 3),
  BANDED_PRECISION_100("bandedPrecision100", 100),
  BANDED_PRECISION_600("bandedPrecision600", 600),
  TOEPLITZ("toeplitz"),
  LOW_RANK("lowRank"),
  KRONECKER("kronecker"),
  NOISY_KRONECKER("noisyKronecker");

  /** productFlops is the cost of applying the factor to one vector. */
  record Counts(double factorFlops, double productFlops, double storedDoubleCount) {}

  private static final int BLOCK_SIZE = 10;

  private static final int MAX_RANK = 20;

  /** Flops per n³ of a symmetric eigendecomposition with its vectors. */
  private static final double EIGEN_FLOPS_PER_CUBE = 9;

  private final String id;

  /** The number of bands below the diagonal, for a banded matrix. */
  private final int bandwidth;

  Structure(String id) {
    this(id, 0);
  }

  Structure(String id, int bandwidth) {
    this.id = id;
    this.bandwidth = bandwidth;
  }

  /** Returns every structure, but of the bands that differ only in width, the narrowest. */
  public static List<Structure> listDistinctKinds() {
    return Arrays.stream(values()).filter(kind -> kind.bandwidth <= BANDED.bandwidth).toList();
  }

  static Structure getById(String id) {
    return Arrays.stream(values())
        .filter(structure -> structure.id.equals(id))
        .findFirst()
        .orElseThrow(() ->
            new IllegalArgumentException(
                "unknown structure '" + id + "'; choose from " + Arrays.toString(values())));
  }

  /** Whether it is defined by all n² entries of a matrix. */
  public boolean isFull() {
    return this == DENSE || this == CHOLESKY || this == PRECISION || this == SEMIDEFINITE;
  }

  /** Generates the inputs now, and returns the public factory call on them. */
  Supplier<Covariance> createFactory(Inputs inputs, String operandName, int n) {
    return switch (this) {
      case DENSE -> createDenseFactory(inputs, operandName + "_matrix", n);
      case CHOLESKY -> {
        double[][] lower = createDenseFactory(inputs, operandName + "_matrix", n).get().cholesky();
        yield () -> Covariance.fromCholesky(lower);
      }
      case PRECISION -> {
        double[][] precision =
            Inputs.splitRows(inputs.getPositiveDefinite(operandName + "_matrix", 1, n), n);
        yield () -> Covariance.fromPrecision(precision);
      }
      case SEMIDEFINITE -> createSemidefiniteFactory(inputs, operandName, n);
      case DIAGONAL -> {
        double[] variances = inputs.getUniform(operandName + "_diagonal", 1, 2, n);
        yield () -> Covariance.diagonal(variances);
      }
      case ISOTROPIC -> {
        double variance = inputs.getUniform(operandName + "_noise", 1, 2, 1)[0];
        yield () -> Covariance.isotropic(n, variance);
      }
      case BLOCKS -> createBlockFactory(inputs, operandName, n);
      case BANDED, BANDED_100, BANDED_600 -> {
        double[][] bands = createBands(inputs, operandName, n);
        yield () -> Covariance.banded(bands);
      }
      case BANDED_PRECISION, BANDED_PRECISION_100, BANDED_PRECISION_600 -> {
        double[][] bands = createBands(inputs, operandName, n);
        yield () -> Covariance.fromBandedPrecision(bands);
      }
      case TOEPLITZ -> {
        // No lag is negligible, and the rest of a row has a spectral radius below 2.
        double bound = 0.3 / Math.sqrt(n);
        double[] autocovariance =
            inputs.getUniform(operandName + "_autocovariance", -bound, bound, n);
        autocovariance[0] = 2;
        yield () -> Covariance.fromAutocovariance(autocovariance);
      }
      case LOW_RANK -> {
        double[][] w =
            Inputs.splitRows(
                inputs.getUniform(operandName + "_w", -1, 1, n, getRank(n)), getRank(n));
        double[] d = inputs.getUniform(operandName + "_diagonal", 1, 2, n);
        yield () -> Covariance.lowRankPlusDiagonal(w, d);
      }
      case KRONECKER -> {
        Supplier<Covariance> a =
            createDenseFactory(inputs, operandName + "_a", findOuterDimension(n));
        Supplier<Covariance> b =
            createDenseFactory(inputs, operandName + "_b", n / findOuterDimension(n));
        yield () -> Covariance.kronecker(a.get(), b.get());
      }
      case NOISY_KRONECKER -> {
        Supplier<Covariance> product = KRONECKER.createFactory(inputs, operandName, n);
        double noise = inputs.getUniform(operandName + "_noise", 1, 2, 1)[0];
        yield () -> product.get().plusDiagonal(noise);
      }
    };
  }

  Counts estimateCounts(int dimension) {
    double n = dimension;
    double k = getRank(dimension);
    double a = findOuterDimension(dimension);
    double b = n / a;
    double cubes = a * a * a + b * b * b;
    double bands = Math.min(n, bandwidth + 1);
    return switch (this) {
      case DENSE, CHOLESKY, PRECISION, SEMIDEFINITE -> new Counts(n * n * n / 3, n * n, n * n / 2);
      case DIAGONAL -> new Counts(n, n, n);
      case ISOTROPIC -> new Counts(1, n, 1);
      case BLOCKS ->
          new Counts(n * BLOCK_SIZE * BLOCK_SIZE / 3, n * BLOCK_SIZE, n * BLOCK_SIZE / 2);
      case BANDED,
          BANDED_100,
          BANDED_600,
          BANDED_PRECISION,
          BANDED_PRECISION_100,
          BANDED_PRECISION_600 ->
          new Counts(n * bands * bands, 2 * n * bands, n * bands);
      case TOEPLITZ -> new Counts(2 * n * n, n * n, n);
      case LOW_RANK -> new Counts(4 * n * k * k, 4 * n * k, n * (k + 1));
      case KRONECKER -> new Counts(cubes / 3, n * (a + b), (a * a + b * b) / 2);
      case NOISY_KRONECKER ->
          new Counts(EIGEN_FLOPS_PER_CUBE * cubes, 2 * n * (a + b), a * a + b * b + n);
    };
  }

  private static Supplier<Covariance> createDenseFactory(Inputs inputs, String name, int n) {
    double[] matrix = inputs.getPositiveDefinite(name, 1, n);
    return () -> Covariance.dense(n, matrix);
  }

  /** W Wᵀ of half rank. Both operands have the same W, so that divergences are finite. */
  private static Supplier<Covariance> createSemidefiniteFactory(
      Inputs inputs, String operandName, int n) {
    int rank = (n + 1) / 2;
    DMatrixRMaj w = DMatrixRMaj.wrap(n, rank, inputs.getUniform("support", -1, 1, n, rank));
    DMatrixRMaj product = CommonOps_DDRM.multOuter(w, new DMatrixRMaj(n, n));
    CommonOps_DDRM.scale(inputs.getUniform(operandName + "_scale", 1, 2, 1)[0], product);
    double[][] matrix = Inputs.splitRows(product.data, n);
    return () -> Covariance.semidefinite(matrix);
  }

  private static Supplier<Covariance> createBlockFactory(Inputs inputs, String operandName, int n) {
    List<Supplier<Covariance>> blocks = new ArrayList<>();
    double[] stackedBlocks =
        inputs.getPositiveDefinite(operandName + "_blocks", n / BLOCK_SIZE, BLOCK_SIZE);
    for (double[] block : Inputs.splitRows(stackedBlocks, BLOCK_SIZE * BLOCK_SIZE)) {
      blocks.add(() -> Covariance.dense(BLOCK_SIZE, block));
    }
    if (n % BLOCK_SIZE > 0) {
      blocks.add(createDenseFactory(inputs, operandName + "_last_block", n % BLOCK_SIZE));
    }
    return () ->
        Covariance.blockDiagonal(blocks.stream().map(Supplier::get).toArray(Covariance[]::new));
  }

  /** The input array has LAPACK's band layout, so that a peer need not reorder it. */
  private double[][] createBands(Inputs inputs, String operandName, int n) {
    int bandCount = Math.min(n, bandwidth + 1);
    double bound = 0.5 / Math.sqrt(bandwidth);
    double[] packed = inputs.getUniform(operandName + "_bands", -bound, bound, n, bandCount);
    double[] diagonal = inputs.getUniform(operandName + "_diagonal", 2, 3, n);
    double[][] bands = new double[bandCount][];
    Arrays.setAll(bands, k -> new double[n - k]);
    for (int j = 0; j < n; j++) {
      packed[j * bandCount] = diagonal[j];
      for (int k = 0; k < Math.min(bandCount, n - j); k++) {
        bands[k][j] = packed[j * bandCount + k];
      }
    }
    return bands;
  }

  private static int getRank(int n) {
    return Math.min(MAX_RANK, (n + 3) / 4);
  }

  /** The largest divisor of n up to its square root. */
  private static int findOuterDimension(int n) {
    int size = (int) Math.sqrt(n);
    while (n % size != 0) {
      size--;
    }
    return size;
  }

  @Override
  public String toString() {
    return id;
  }
}
