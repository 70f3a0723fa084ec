package io.github.covary.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.Backend;
import io.github.covary.Gaussian;
import io.github.covary.Parallelism;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.testkit.ChildJvm;
import io.github.covary.testkit.InputGenerator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * No call runs an uncompiled SIMD kernel. Such a kernel allocates every vector, so these tests
 * count bytes, and need no clock.
 */
class SimdSwitchTest {
  private static final int DIMENSION = 150;

  /** A compiled job allocates under 1 MB. An uncompiled tile kernel allocates 20 MB or more. */
  private static final long MAX_JOB_BYTES = 4 << 20;

  @Test
  void firstCallsAfterWarmUpRunCompiledKernels() throws Exception {
    assertThat(runChild("auto", "warmUp")).isLessThan(MAX_JOB_BYTES);
  }

  /** The positive control. */
  @Test
  void forcedSimdWithoutWarmUpRunsUncompiledKernels() throws Exception {
    assertThat(runChild("simd", "none")).isGreaterThan(MAX_JOB_BYTES);
  }

  @ParameterizedTest
  @ValueSource(strings = {"pool", "sequential", "virtual"})
  void steadyWorkSwitchesToCompiledKernels(String mode) throws Exception {
    assertThat(runChild("auto", mode)).isLessThan(MAX_JOB_BYTES);
  }

  private static long runChild(String backend, String mode) throws Exception {
    List<String> flags = List.of(ChildJvm.VECTOR_MODULE, "-Dcovary.backend=" + backend);
    String output = ChildJvm.run(flags, SimdSwitchTest.class, mode).requireSuccessOutput();
    return Long.parseLong(output.lines().toList().getLast());
  }

  /** Prints the bytes that the first job on the SIMD kernels allocates. */
  public static void main(String[] arguments) throws InterruptedException {
    Gaussian gaussian =
        Gaussian.of(
            new double[DIMENSION], new InputGenerator(1).nextPositiveDefiniteMatrix(DIMENSION));
    Points points = Points.allocate(200, DIMENSION);
    Runnable job =
        () -> {
          gaussian.sampleInto(RandomKey.of(1), 0, points);
          gaussian.logProb(points);
        };
    job.run();
    switch (arguments[0]) {
      case "warmUp" -> Backend.warmUp();
      case "pool" -> repeatUntilSwitched(job);
      case "sequential" -> repeatUntilSwitched(() -> Parallelism.sequential().run(job));
      case "virtual" -> Thread.startVirtualThread(() -> repeatUntilSwitched(job)).join();
      default -> {}
    }
    assertThat(hasSwitched()).isTrue();

    Gaussian other =
        Gaussian.of(
            new double[DIMENSION - 7],
            new InputGenerator(2).nextPositiveDefiniteMatrix(DIMENSION - 7));
    Points otherPoints = Points.allocate(333, DIMENSION - 7);
    var _ = other.entropy();
    long bytesBefore = AllocationCounter.readBytes();
    Parallelism.sequential()
        .run(() -> {
          other.sampleInto(RandomKey.of(2), 0, otherPoints);
          other.logProb(otherPoints);
        });
    System.out.println(AllocationCounter.readBytes() - bytesBefore);
  }

  private static void repeatUntilSwitched(Runnable job) {
    while (!hasSwitched()) {
      job.run();
    }
  }

  /** Reads the fields, because a getter would advance the warm-up. */
  private static boolean hasSwitched() {
    return Stream.of(
            Kernels.gemm,
            Kernels.trsm,
            Kernels.trmm,
            Kernels.vector,
            Kernels.packing,
            Kernels.random)
        .allMatch(
            kernels -> kernels != null && kernels.getClass().getSimpleName().startsWith("Simd"));
  }
}
