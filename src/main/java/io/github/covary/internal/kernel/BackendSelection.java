package io.github.covary.internal.kernel;

import io.github.covary.internal.kernel.simd.SimdKernels;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/**
 * The back end of this JVM.
 *
 * @param simdFamilies the families that run on the Vector API; all others are scalar
 * @param laneCount doubles per vector, or 1 for the scalar back end
 * @param reason why this back end was selected
 */
public record BackendSelection(Set<KernelFamily> simdFamilies, int laneCount, String reason) {
  static final String PROPERTY = "covary.backend";
  private static final String VECTOR_MODULE = "jdk.incubator.vector";
  private static final int MIN_VECTOR_BYTES = 16;
  private static final int C2_TIER = 4;

  /** Selects the back end for a value of {@link #PROPERTY}. */
  static BackendSelection select(String request) {
    return switch (request) {
      case "auto" -> selectAutomatically();
      case "scalar" -> createScalar("-D" + PROPERTY + "=scalar asks for it");
      case "simd" -> requireSimd();
      default ->
          throw new IllegalStateException(
              "-D" + PROPERTY + " must be auto, simd or scalar, but is '" + request + "'");
    };
  }

  private static BackendSelection requireSimd() {
    BackendSelection selection = tryLoadSimd("-D" + PROPERTY + "=simd asks for it");
    if (selection.laneCount == 1) {
      throw new IllegalStateException("-D" + PROPERTY + "=simd cannot run: " + selection.reason);
    }
    return selection;
  }

  private static BackendSelection selectAutomatically() {
    Optional<String> disabledReason = findSimdDisabledReason();
    if (disabledReason.isPresent()) {
      return createScalar(disabledReason.get());
    }
    BackendSelection selection = tryLoadSimd("the Vector API is present and C2 compiles it");
    if (Fma.FUSED && !hasVectorModule()) {
      System.getLogger("io.github.covary")
          .log(
              System.Logger.Level.WARNING,
              "Covary runs on its slower scalar kernels: " + selection.reason);
    }
    return selection;
  }

  /** Unless C2 compiles it, vector code is 30 to 1000 times slower than scalar code. */
  static Optional<String> findSimdDisabledReason() {
    Optional<String> maxTier = VmFlags.read("TieredStopAtLevel");
    if (maxTier.isEmpty()) {
      return Optional.of(
          "C2 cannot be confirmed: the VM is not HotSpot, jdk.management is absent, or the class"
              + " loader hides com.sun.management; -Dcovary.backend=simd skips this check");
    }
    if (VmFlags.isOn("UseJVMCICompiler")) {
      return Optional.of("the JIT is Graal, not C2");
    }
    boolean stopsBeforeC2 =
        VmFlags.isOn("TieredCompilation") && Integer.parseInt(maxTier.get()) < C2_TIER;
    if (!VmFlags.isOn("UseCompiler")
        || stopsBeforeC2
        || VmFlags.isOn("NeverActAsServerClassMachine")
        || VmFlags.read("CompilationMode").orElse("").equals("quick-only")) {
      return Optional.of("the C2 compiler is off");
    }
    if (Integer.parseInt(VmFlags.read("MaxVectorSize").orElse("0")) < MIN_VECTOR_BYTES) {
      return Optional.of("vectors are narrower than 128 bits");
    }
    return Optional.empty();
  }

  /** Returns the SIMD back end with {@code reason}, or the scalar one if SIMD cannot run. */
  private static BackendSelection tryLoadSimd(String reason) {
    if (!Fma.FUSED) {
      return createScalar("the vector kernels need fused multiply-add, which is off or missing");
    }
    if (!hasVectorModule()) {
      return createScalar(
          "the Vector API is absent; start the JVM with --add-modules " + VECTOR_MODULE);
    }
    try {
      int laneCount = SimdKernels.getLaneCount();
      return laneCount < 2
          ? createScalar("vectors are narrower than 128 bits")
          : new BackendSelection(findSimdFamilies(), laneCount, reason);
    } catch (LinkageError failure) {
      // A class loader can hide a module that the boot layer contains.
      return createScalar("the Vector API failed to start: " + failure);
    }
  }

  private static Set<KernelFamily> findSimdFamilies() {
    Set<KernelFamily> families = EnumSet.noneOf(KernelFamily.class);
    for (KernelFamily family : KernelFamily.values()) {
      if (SimdKernels.supports(family)) {
        families.add(family);
      }
    }
    // Without AVX2, SIMD code on longs is several times slower than scalar code (JDK 25).
    if (VmFlags.read("UseAVX").orElse("").equals("1")) {
      families.remove(KernelFamily.RANDOM);
      families.remove(KernelFamily.SPECIAL);
    }
    return families;
  }

  private static boolean hasVectorModule() {
    return ModuleLayer.boot().findModule(VECTOR_MODULE).isPresent();
  }

  private static BackendSelection createScalar(String reason) {
    return new BackendSelection(Set.of(), 1, reason);
  }
}
