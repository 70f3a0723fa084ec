package io.github.covary.internal.kernel;

import static io.github.covary.testkit.ChildJvm.VECTOR_MODULE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.Backend;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.testkit.ChildJvm;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A missing optional class neither throws nor changes a result's bits. */
class OptionalClassesTest {
  private static final String JAVA_BASE_ONLY = "--limit-modules=java.base";

  /** Computes results before and after the back end's selection, and prints their hash. */
  public static final class Job implements Supplier<String> {
    private static final int DIMENSION = 100;

    /** The selection starts after about 100 of these calls. */
    private static final int CALL_COUNT = 260;

    public static void main(String[] arguments) {
      System.out.println(new Job().get());
    }

    @Override
    public String get() {
      double[][] matrix = new double[DIMENSION][DIMENSION];
      for (int i = 0; i < DIMENSION; i++) {
        for (int j = 0; j < DIMENSION; j++) {
          matrix[i][j] = 1.0 / (1 + Math.abs(i - j));
        }
      }
      Gaussian gaussian = Gaussian.of(new double[DIMENSION], matrix);
      Points points = gaussian.sample(RandomKey.of(1), 768);
      double[] expected = gaussian.logProb(points);
      for (int call = 0; call < CALL_COUNT; call++) {
        if (!Arrays.equals(gaussian.logProb(points), expected)) {
          throw new AssertionError("call " + call + " changed the result");
        }
      }
      return "hash=" + Arrays.hashCode(expected) + " " + Backend.current();
    }
  }

  /** Prints whether multiply-add is fused. */
  public static final class FmaProbe {
    private FmaProbe() {}

    public static void main(String[] arguments) {
      System.out.println("fused=" + Backend.current().fused());
    }
  }

  /** Loads the library and the tests anew, and refuses one package, as JBoss Modules does. */
  private static final class HidingClassLoader extends URLClassLoader {
    private final String hiddenPackage;

    HidingClassLoader(String hiddenPackage) {
      super(
          new URL[] {getLocation(Gaussian.class), getLocation(Job.class)},
          getPlatformClassLoader());
      this.hiddenPackage = hiddenPackage;
    }

    private static URL getLocation(Class<?> type) {
      return type.getProtectionDomain().getCodeSource().getLocation();
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (name.startsWith(hiddenPackage + ".")) {
        throw new ClassNotFoundException(name);
      }
      return super.loadClass(name, resolve);
    }
  }

  private static final String EXPECTED_HASH = new Job().get().replaceFirst(" .*", " ");

  @ParameterizedTest
  @CsvSource({
    "com.sun.management, hides com.sun.management",
    "java.lang.management, C2 cannot be confirmed",
    "jdk.incubator.vector, the Vector API"
  })
  void hiddenPackageSelectsScalarKernelsWithSameBits(String hiddenPackage, String reason)
      throws Exception {
    try (HidingClassLoader loader = new HidingClassLoader(hiddenPackage)) {
      Supplier<?> job =
          (Supplier<?>) loader.loadClass(Job.class.getName()).getConstructor().newInstance();
      assertThat(job.get().toString()).startsWith(EXPECTED_HASH + "scalar").contains(reason);
    }
  }

  @Test
  void javaBaseAloneGivesSameBits() throws Exception {
    assertThat(ChildJvm.run(List.of(JAVA_BASE_ONLY), Job.class).requireSuccessOutput())
        .contains(EXPECTED_HASH + "scalar");
  }

  @Test
  void forcedSimdNeedsNoManagementModule() throws Exception {
    List<String> flags =
        List.of("--limit-modules=jdk.incubator.vector", VECTOR_MODULE, "-Dcovary.backend=simd");
    assertThat(ChildJvm.run(flags, Job.class).requireSuccessOutput())
        .contains(EXPECTED_HASH + "SIMD");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-Xint", "-Xcomp", "-XX:-TieredCompilation"})
  void fmaDetectionOnJavaBaseFollowsUseFmaInEveryExecutionMode(String mode) throws Exception {
    String compileOnlyFma = "-XX:CompileCommand=compileonly,*.Fma::*";
    assertThat(runFmaProbe(mode, compileOnlyFma)).contains("fused=" + Backend.current().fused());
    assertThat(runFmaProbe(mode, compileOnlyFma, "-XX:-UseFMA")).contains("fused=false");
  }

  private static String runFmaProbe(String... flags) throws Exception {
    List<String> allFlags = new ArrayList<>(List.of(flags));
    allFlags.add(JAVA_BASE_ONLY);
    return ChildJvm.run(allFlags, FmaProbe.class).requireSuccessOutput();
  }
}
