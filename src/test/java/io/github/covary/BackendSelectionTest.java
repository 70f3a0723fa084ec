package io.github.covary;

import static io.github.covary.testkit.ChildJvm.VECTOR_MODULE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.testkit.ChildJvm;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackendSelectionTest {
  private static final String WARNING = "slower scalar kernels";

  /** Needs only the library, so that it starts quickly. */
  public static final class Probe {
    private Probe() {}

    public static void main(String[] arguments) {
      for (int i = 0; i < 2; i++) {
        Gaussian gaussian = Gaussian.of(new double[2], new double[][] {{2, 1}, {1, 2}});
        System.out.println(gaussian.entropy());
        Backend backend = Backend.current();
        System.out.println(
            "vectorized="
                + backend.vectorized()
                + " lanes="
                + backend.lanes()
                + " "
                + backend.reason());
      }
    }
  }

  /** Evaluates one density. */
  public static final class ColdStart {
    private static final int DIMENSION = 20;

    private ColdStart() {}

    public static void main(String[] arguments) {
      double[][] identity = new double[DIMENSION][DIMENSION];
      for (int i = 0; i < DIMENSION; i++) {
        identity[i][i] = 1;
      }
      System.out.println(Gaussian.of(identity[0], identity).logProb(identity[1]));
    }
  }

  @Test
  void missingModuleFlagIsLoggedOnce() throws Exception {
    assertThat(runProbe().requireSuccessOutput())
        .contains("vectorized=false lanes=1")
        .containsOnlyOnce(WARNING)
        .containsPattern(WARNING + ".*--add-modules.jdk.incubator.vector");
  }

  @ParameterizedTest
  @CsvSource({
    "-Xint, C2",
    "-XX:TieredStopAtLevel=1, C2",
    "-Dcovary.backend=scalar, covary.backend"
  })
  void otherScalarReasonIsReportedWithoutWarning(String flag, String reason) throws Exception {
    assertThat(runProbe(flag).requireSuccessOutput())
        .containsPattern("vectorized=false lanes=1 .*" + reason)
        .doesNotContain(WARNING);
  }

  @Test
  void moduleFlagAloneEnablesSimd() throws Exception {
    assertThat(runProbe(VECTOR_MODULE).requireSuccessOutput())
        .contains("vectorized=true")
        .doesNotContain(WARNING);
  }

  @ParameterizedTest
  @CsvSource({"simd, --add-modules", "fast, 'auto, simd or scalar'"})
  void invalidRequestThrowsWithRemedy(String request, String remedy) throws Exception {
    assertThat(runProbe("-Dcovary.backend=" + request).requireFailureOutput())
        .contains("IllegalStateException", request, remedy)
        .doesNotContain("ExceptionInInitializerError");
  }

  @Test
  void conformancePassesOnJavaBaseAndFailsOnUnexpectedBackend() throws Exception {
    List<String> flags = List.of("--limit-modules=java.base");
    assertThat(ChildJvm.run(flags, Conformance.class, "scalar", "lanes=1").requireSuccessOutput())
        .contains("checks pass");
    assertThat(ChildJvm.run(flags, Conformance.class, "simd").requireFailureOutput())
        .contains("expected [simd]");
  }

  @Test
  void coldStartLoadsOnlyScalarKernelsOfFamiliesInUse() throws Exception {
    List<String> flags = List.of(VECTOR_MODULE, "-Xlog:class+load");
    assertThat(ChildJvm.run(flags, ColdStart.class).requireSuccessOutput())
        .contains("ScalarTrsmKernels")
        .doesNotContain(
            "RotationKernels",
            "SmallKalmanKernels",
            "RandomKernels",
            "BackendSelection ",
            ".kernel.simd.",
            "jdk.incubator.vector.",
            "ManagementFactory");
  }

  private static ChildJvm runProbe(String... flags) throws Exception {
    return ChildJvm.run(List.of(flags), Probe.class);
  }
}
