package io.github.covary.internal.kernel.simd;

import io.github.covary.internal.kernel.KernelFamily;

/** The entry point of this package. Calling it loads the Vector API. */
public final class SimdKernels {
  private SimdKernels() {}

  public static int getLaneCount() {
    return Species.LANES;
  }

  /** Returns whether the family's SIMD kernels can run without boxing at this vector width. */
  public static boolean supports(KernelFamily family) {
    return switch (family) {
      case GEMM,
          TRSM,
          RANK_UPDATE,
          TRSV,
          TRMM,
          INTERLEAVED,
          SYMV,
          BAND,
          MIXTURE,
          VECTOR,
          ROTATION,
          RANDOM ->
          true;
      case PACKING, SPECIAL, SMALL_KALMAN -> Species.CAN_USE_MASKS;
    };
  }

  /** Returns the SIMD implementation of a family that this width {@link #supports}. */
  public static Object create(KernelFamily family) {
    return switch (family) {
      case GEMM -> new SimdGemmKernels();
      case TRSM -> new SimdTrsmKernels();
      case RANK_UPDATE -> new SimdRankUpdateKernels();
      case TRSV -> new SimdTrsvKernels();
      case TRMM -> new SimdTrmmKernels();
      case SPECIAL -> new SimdSpecialKernels();
      case INTERLEAVED -> new SimdInterleavedKernels();
      case SYMV -> new SimdSymvKernels();
      case BAND -> new SimdBandKernels();
      case MIXTURE -> new SimdMixtureKernels();
      case VECTOR -> new SimdVectorKernels();
      case PACKING -> new SimdPackingKernels();
      case ROTATION -> new SimdRotationKernels();
      case SMALL_KALMAN -> new SimdSmallKalmanKernels();
      case RANDOM -> new SimdRandomKernels();
    };
  }
}
