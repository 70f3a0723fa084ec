package io.github.covary.internal.kernel;

import org.jspecify.annotations.Nullable;

/** The block sizes of the kernels, and the active implementation of each family. */
public final class Kernels {
  /** Doubles per panel row: two AVX-512 vectors. It is the same on every CPU and back end. */
  public static final int TILE = 16;

  /** The largest dimension for which a column of a tile stays in two vector registers. */
  public static final int HALF_TILE = TILE / 2;

  /** The gemm depth (KC in BLIS) at which both operands stay in L1 across register tiles. */
  public static final int K_BLOCK_SIZE = 96;

  // Null until first use, so that a cold start loads only the families that it calls, and during
  // the
  // warm-up. They are not volatile: kernels are stateless, and a stale implementation gives the
  // same bits.
  static @Nullable GemmKernels gemm;
  static @Nullable TrsmKernels trsm;
  static @Nullable RankUpdateKernels rankUpdate;
  static @Nullable TrsvKernels trsv;
  static @Nullable TrmmKernels trmm;
  static @Nullable SpecialKernels special;
  static @Nullable InterleavedKernels interleaved;
  static @Nullable SymvKernels symv;
  static @Nullable BandKernels band;
  static @Nullable MixtureKernels mixture;
  static @Nullable VectorKernels vector;
  static @Nullable PackingKernels packing;
  static @Nullable RotationKernels rotation;
  static @Nullable SmallKalmanKernels smallKalman;
  static @Nullable RandomKernels random;

  private Kernels() {}

  public static GemmKernels getGemm() {
    GemmKernels kernels = gemm;
    return kernels != null ? kernels : (GemmKernels) KernelSelector.resolve(KernelFamily.GEMM);
  }

  public static TrsmKernels getTrsm() {
    TrsmKernels kernels = trsm;
    return kernels != null ? kernels : (TrsmKernels) KernelSelector.resolve(KernelFamily.TRSM);
  }

  public static RankUpdateKernels getRankUpdate() {
    RankUpdateKernels kernels = rankUpdate;
    return kernels != null
        ? kernels
        : (RankUpdateKernels) KernelSelector.resolve(KernelFamily.RANK_UPDATE);
  }

  public static TrsvKernels getTrsv() {
    TrsvKernels kernels = trsv;
    return kernels != null ? kernels : (TrsvKernels) KernelSelector.resolve(KernelFamily.TRSV);
  }

  public static TrmmKernels getTrmm() {
    TrmmKernels kernels = trmm;
    return kernels != null ? kernels : (TrmmKernels) KernelSelector.resolve(KernelFamily.TRMM);
  }

  public static SpecialKernels getSpecial() {
    SpecialKernels kernels = special;
    return kernels != null
        ? kernels
        : (SpecialKernels) KernelSelector.resolve(KernelFamily.SPECIAL);
  }

  public static InterleavedKernels getInterleaved() {
    InterleavedKernels kernels = interleaved;
    return kernels != null
        ? kernels
        : (InterleavedKernels) KernelSelector.resolve(KernelFamily.INTERLEAVED);
  }

  public static SymvKernels getSymv() {
    SymvKernels kernels = symv;
    return kernels != null ? kernels : (SymvKernels) KernelSelector.resolve(KernelFamily.SYMV);
  }

  public static BandKernels getBand() {
    BandKernels kernels = band;
    return kernels != null ? kernels : (BandKernels) KernelSelector.resolve(KernelFamily.BAND);
  }

  public static MixtureKernels getMixture() {
    MixtureKernels kernels = mixture;
    return kernels != null
        ? kernels
        : (MixtureKernels) KernelSelector.resolve(KernelFamily.MIXTURE);
  }

  public static VectorKernels getVector() {
    VectorKernels kernels = vector;
    return kernels != null ? kernels : (VectorKernels) KernelSelector.resolve(KernelFamily.VECTOR);
  }

  public static PackingKernels getPacking() {
    PackingKernels kernels = packing;
    return kernels != null
        ? kernels
        : (PackingKernels) KernelSelector.resolve(KernelFamily.PACKING);
  }

  public static RotationKernels getRotation() {
    RotationKernels kernels = rotation;
    return kernels != null
        ? kernels
        : (RotationKernels) KernelSelector.resolve(KernelFamily.ROTATION);
  }

  public static SmallKalmanKernels getSmallKalman() {
    SmallKalmanKernels kernels = smallKalman;
    return kernels != null
        ? kernels
        : (SmallKalmanKernels) KernelSelector.resolve(KernelFamily.SMALL_KALMAN);
  }

  public static RandomKernels getRandom() {
    RandomKernels kernels = random;
    return kernels != null ? kernels : (RandomKernels) KernelSelector.resolve(KernelFamily.RANDOM);
  }
}
