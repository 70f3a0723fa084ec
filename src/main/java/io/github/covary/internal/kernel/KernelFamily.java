package io.github.covary.internal.kernel;

import io.github.covary.internal.kernel.cases.BandCases;
import io.github.covary.internal.kernel.cases.GemmCases;
import io.github.covary.internal.kernel.cases.InterleavedCases;
import io.github.covary.internal.kernel.cases.KernelCases;
import io.github.covary.internal.kernel.cases.MixtureCases;
import io.github.covary.internal.kernel.cases.PackingCases;
import io.github.covary.internal.kernel.cases.RandomCases;
import io.github.covary.internal.kernel.cases.RankUpdateCases;
import io.github.covary.internal.kernel.cases.RotationCases;
import io.github.covary.internal.kernel.cases.SmallKalmanCases;
import io.github.covary.internal.kernel.cases.SpecialCases;
import io.github.covary.internal.kernel.cases.SymvCases;
import io.github.covary.internal.kernel.cases.TrmmCases;
import io.github.covary.internal.kernel.cases.TrsmCases;
import io.github.covary.internal.kernel.cases.TrsvCases;
import io.github.covary.internal.kernel.cases.VectorCases;
import io.github.covary.internal.kernel.scalar.ScalarBandKernels;
import io.github.covary.internal.kernel.scalar.ScalarGemmKernels;
import io.github.covary.internal.kernel.scalar.ScalarInterleavedKernels;
import io.github.covary.internal.kernel.scalar.ScalarMixtureKernels;
import io.github.covary.internal.kernel.scalar.ScalarPackingKernels;
import io.github.covary.internal.kernel.scalar.ScalarRandomKernels;
import io.github.covary.internal.kernel.scalar.ScalarRankUpdateKernels;
import io.github.covary.internal.kernel.scalar.ScalarRotationKernels;
import io.github.covary.internal.kernel.scalar.ScalarSmallKalmanKernels;
import io.github.covary.internal.kernel.scalar.ScalarSpecialKernels;
import io.github.covary.internal.kernel.scalar.ScalarSymvKernels;
import io.github.covary.internal.kernel.scalar.ScalarTrmmKernels;
import io.github.covary.internal.kernel.scalar.ScalarTrsmKernels;
import io.github.covary.internal.kernel.scalar.ScalarTrsvKernels;
import io.github.covary.internal.kernel.scalar.ScalarVectorKernels;
import org.jspecify.annotations.Nullable;

/**
 * The unit in which kernels are loaded and switched from scalar to SIMD. Implementations are typed
 * as {@code Object} here, because the bytecode verifier would otherwise load every interface.
 */
public enum KernelFamily {
  GEMM,
  TRSM,
  RANK_UPDATE,
  TRSV,
  TRMM,
  SPECIAL,
  INTERLEAVED,
  SYMV,
  BAND,
  MIXTURE,
  VECTOR,
  PACKING,
  ROTATION,
  SMALL_KALMAN,
  RANDOM;

  Object createScalar() {
    return switch (this) {
      case GEMM -> new ScalarGemmKernels();
      case TRSM -> new ScalarTrsmKernels();
      case RANK_UPDATE -> new ScalarRankUpdateKernels();
      case TRSV -> new ScalarTrsvKernels();
      case TRMM -> new ScalarTrmmKernels();
      case SPECIAL -> new ScalarSpecialKernels();
      case INTERLEAVED -> new ScalarInterleavedKernels();
      case SYMV -> new ScalarSymvKernels();
      case BAND -> new ScalarBandKernels();
      case MIXTURE -> new ScalarMixtureKernels();
      case VECTOR -> new ScalarVectorKernels();
      case PACKING -> new ScalarPackingKernels();
      case ROTATION -> new ScalarRotationKernels();
      case SMALL_KALMAN -> new ScalarSmallKalmanKernels();
      case RANDOM -> new ScalarRandomKernels();
    };
  }

  /** Returns the cases that call {@code implementation}, which implements this family. */
  KernelCases createCases(Object implementation) {
    return switch (this) {
      case GEMM -> new GemmCases((GemmKernels) implementation);
      case TRSM -> new TrsmCases((TrsmKernels) implementation);
      case RANK_UPDATE -> new RankUpdateCases((RankUpdateKernels) implementation);
      case TRSV -> new TrsvCases((TrsvKernels) implementation);
      case TRMM -> new TrmmCases((TrmmKernels) implementation);
      case SPECIAL -> new SpecialCases((SpecialKernels) implementation);
      case INTERLEAVED -> new InterleavedCases((InterleavedKernels) implementation);
      case SYMV -> new SymvCases((SymvKernels) implementation);
      case BAND -> new BandCases((BandKernels) implementation);
      case MIXTURE -> new MixtureCases((MixtureKernels) implementation);
      case VECTOR -> new VectorCases((VectorKernels) implementation);
      case PACKING -> new PackingCases((PackingKernels) implementation);
      case ROTATION -> new RotationCases((RotationKernels) implementation);
      case SMALL_KALMAN -> new SmallKalmanCases((SmallKalmanKernels) implementation);
      case RANDOM -> new RandomCases((RandomKernels) implementation);
    };
  }

  /** Makes {@link Kernels} return {@code implementation}, or ask {@link KernelSelector} if null. */
  void install(@Nullable Object implementation) {
    switch (this) {
      case GEMM -> Kernels.gemm = (GemmKernels) implementation;
      case TRSM -> Kernels.trsm = (TrsmKernels) implementation;
      case RANK_UPDATE -> Kernels.rankUpdate = (RankUpdateKernels) implementation;
      case TRSV -> Kernels.trsv = (TrsvKernels) implementation;
      case TRMM -> Kernels.trmm = (TrmmKernels) implementation;
      case SPECIAL -> Kernels.special = (SpecialKernels) implementation;
      case INTERLEAVED -> Kernels.interleaved = (InterleavedKernels) implementation;
      case SYMV -> Kernels.symv = (SymvKernels) implementation;
      case BAND -> Kernels.band = (BandKernels) implementation;
      case MIXTURE -> Kernels.mixture = (MixtureKernels) implementation;
      case VECTOR -> Kernels.vector = (VectorKernels) implementation;
      case PACKING -> Kernels.packing = (PackingKernels) implementation;
      case ROTATION -> Kernels.rotation = (RotationKernels) implementation;
      case SMALL_KALMAN -> Kernels.smallKalman = (SmallKalmanKernels) implementation;
      case RANDOM -> Kernels.random = (RandomKernels) implementation;
    }
  }
}
