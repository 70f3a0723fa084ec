package io.github.covary.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.internal.kernel.cases.CaseOperands;
import io.github.covary.internal.kernel.cases.KernelCases;
import io.github.covary.internal.kernel.simd.SimdKernels;
import io.github.covary.testkit.ChildJvm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The SIMD kernels give the bits of the scalar ones, and write to no other entries. */
class KernelAgreementTest {
  private static final List<String> KERNEL_NAMES =
      Stream.of(KernelFamily.values())
          .flatMap(family -> listKernelNames(family).stream())
          .sorted()
          .toList();

  /** Every size to past the first split of the gemm depth, and both sides of the second. */
  private static final int[] SIZES =
      IntStream.concat(
              IntStream.rangeClosed(0, Kernels.K_BLOCK_SIZE + 2 * Kernels.TILE),
              IntStream.of(KernelCases.MAX_SIZE - 1, KernelCases.MAX_SIZE))
          .toArray();

  /** Their contracts require finite operands, or their cases contain non-finite entries already. */
  private static final Set<String> KERNELS_WITHOUT_INJECTION =
      Set.of(
          "trmmPanel",
          "trmvPanel",
          "trmmUnpack",
          "trmmUnpackSmall",
          "trmmRight",
          "applyMeasurementUpdate",
          "isFinite",
          "equalsTranspose");

  private static final int NON_FINITE_VARIANT_COUNT = 3;

  @Test
  void kernelsAgreeBeforeAndAfterC2CompilesThem() throws Exception {
    // Without tiers or background threads, every compilation is C2's and ends before the next call.
    List<String> flags = new ArrayList<>(List.of("-Xbatch", "-XX:-TieredCompilation"));
    flags.addAll(
        List.of(ChildJvm.VECTOR_MODULE, "-XX:CompileThreshold=1000", "-XX:+PrintCompilation"));
    KERNEL_NAMES.forEach(name -> flags.add("-XX:CompileCommand=dontinline,*.Simd*::" + name));
    String log = ChildJvm.run(flags, KernelAgreementTest.class, "16").requireSuccessOutput();
    assertThat(KERNEL_NAMES)
        .filteredOn(name ->
            log.lines()
                .noneMatch(
                    line -> line.contains("Kernels::" + name + " (") && !line.contains(".scalar.")))
        .as("kernels that were never compiled")
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 4, 8})
  void kernelsAgreeAtVectorWidth(int laneCount) throws Exception {
    List<String> flags = List.of(ChildJvm.VECTOR_MODULE, "-Dcovary.lanes=" + laneCount);
    assertThat(ChildJvm.run(flags, KernelAgreementTest.class, "1").requireSuccessOutput())
        .contains(laneCount + " lanes agree");
  }

  /** Takes the number of passes. The first and the last also use non-finite operands. */
  public static void main(String[] arguments) {
    int passCount = Integer.parseInt(arguments[0]);
    BackendSelection backend = BackendSelection.select("simd");
    for (int pass = 0; pass < passCount; pass++) {
      for (KernelFamily family : backend.simdFamilies()) {
        for (String name : listKernelNames(family)) {
          boolean injects =
              (pass == 0 || pass == passCount - 1) && !KERNELS_WITHOUT_INJECTION.contains(name);
          for (int n : SIZES) {
            for (int variant = -1; variant < (injects ? NON_FINITE_VARIANT_COUNT : 0); variant++) {
              requireEqualOutputs(family, name, n, variant);
            }
          }
        }
      }
    }
    System.out.println(backend.laneCount() + " lanes agree");
  }

  private static List<String> listKernelNames(KernelFamily family) {
    return family.createCases(family.createScalar()).listKernelNames();
  }

  /** Variant -1 has finite operands. */
  private static void requireEqualOutputs(KernelFamily family, String name, int n, int variant) {
    KernelCases scalar = family.createCases(family.createScalar());
    KernelCases simd = family.createCases(SimdKernels.create(family));
    if (variant >= 0) {
      CaseOperands.injectNonFinite(scalar, n, variant);
      CaseOperands.injectNonFinite(simd, n, variant);
    }
    int index =
        Arrays.mismatch(
            scalar.runCall(scalar.prepareCall(name, n)), simd.runCall(simd.prepareCall(name, n)));
    if (index >= 0) {
      throw new AssertionError(
          "%s differs at index %d for n = %d, variant %d".formatted(name, index, n, variant));
    }
    if (variant < 0 && n > 0 && CaseOperands.isOutputUnchanged(simd)) {
      throw new AssertionError(name + " wrote nothing at n = " + n);
    }
  }
}
