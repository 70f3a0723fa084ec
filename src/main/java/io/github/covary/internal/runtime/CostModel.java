package io.github.covary.internal.runtime;

/**
 * The time of each kind of step, as the number of flops that the gemm kernel performs in it. Costs
 * decide forking, task sizes and the switch to SIMD, and never a result.
 */
public final class CostModel {
  /** About 70 µs: below this, unparking a worker costs as much as it saves. */
  static final double MIN_FLOPS_TO_FORK = 3e6;

  /** About 10 µs: claiming a task then costs under 1%, and the load imbalance is small. */
  static final double FLOPS_PER_TASK = 1e6;

  /** The slowdown of a single vector against a panel, unless it fills the SIMD lanes. */
  static final double SINGLE_VECTOR_SLOWDOWN = 6;

  /** Generating one standard normal. */
  public static final double NORMAL = 120;

  /** Φ, log Φ or Φ⁻¹ of one entry of an array. */
  public static final double SPECIAL_FUNCTION = 150;

  /** One point of a batch of bivariate cdfs. */
  public static final double BIVARIATE_CDF = 3000;

  /** One node of an adaptive quadrature of normal probabilities. */
  public static final double QUADRATURE_NODE = 600;

  /** One chi-square or F tail probability. */
  public static final double TAIL_PROBABILITY = 4000;

  /** The density of one point of dimension 4 or less. */
  public static final double UNROLLED_POINT = 150;

  /** Reaching one diagonal block and starting its loops. */
  public static final double BLOCK_DISPATCH = 200;

  /** Applying a Givens rotation to two entries. */
  public static final double ROTATION = 14;

  /** One scalar division, in a loop of independent ones. */
  public static final double DIVISION = 80;

  /** One entry of a matrix-vector product that cannot fill the SIMD lanes. */
  public static final double GEMV_ENTRY = 16;

  /** Reading one entry of each of three arrays from beyond the L2 cache. */
  public static final double STREAMED_ENTRY = 25;

  /** Zeroing, copying or summing one entry, or moving it into and out of a panel. */
  public static final double COPIED_ENTRY = 30;

  /** Centring and weighting one entry of a data set. */
  public static final double CENTERED_ENTRY = 40;

  /** Allocating and packing one entry of a matrix. */
  public static final double PACKED_ENTRY = 50;

  /** Transposing one entry of a Kronecker grid into panels and back, along both axes. */
  public static final double TRANSPOSED_ENTRY = 60;

  /** Packing one entry of a symmetric matrix and comparing it with its mirror image. */
  public static final double SYMMETRIC_ENTRY = 100;

  /** The scalar kernels take about 0.2 s for this, so that a shorter job loads no vector code. */
  private static final double FLOPS_BEFORE_WARM_UP = 1e9;

  /** A data race on this count is harmless, because it only starts the warm-up. */
  private static double recordedFlops;

  private CostModel() {}

  /**
   * Counts work towards the switch from the scalar to the SIMD back end. {@link Parallel} counts
   * its own loops, so only a sequential algorithm calls this.
   */
  public static void recordFlops(double flops) {
    if (recordedFlops < FLOPS_BEFORE_WARM_UP) {
      recordedFlops += flops;
    }
    if (recordedFlops >= FLOPS_BEFORE_WARM_UP) {
      WarmUpScheduler.offerLoadSteps();
    }
  }

  /** Starts the switch to the SIMD back end, however little work there has been. */
  public static void startWarmUp() {
    recordFlops(FLOPS_BEFORE_WARM_UP);
  }
}
