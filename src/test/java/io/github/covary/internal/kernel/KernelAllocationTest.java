package io.github.covary.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.internal.kernel.cases.KernelCases;
import io.github.covary.internal.kernel.simd.SimdKernels;
import io.github.covary.testkit.ChildJvm;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Once compiled, no SIMD kernel boxes a vector, even after another library has put its own species
 * in the Vector API's shared type profiles.
 */
class KernelAllocationTest {
  private static final String CONTROL_NAME = "boxVector";

  /** The CPU's full width, and two lanes as on NEON. */
  @ParameterizedTest
  @ValueSource(ints = {64, 16})
  void compiledKernelsAllocateNothing(int maxVectorBytes) throws Exception {
    // Without background threads, every compilation ends before the next call.
    List<String> flags =
        List.of(
            ChildJvm.VECTOR_MODULE,
            "-Xbatch",
            "-XX:CompileThresholdScaling=0.1",
            "-XX:MaxVectorSize=" + maxVectorBytes);
    assertThat(ChildJvm.run(flags, Child.class).requireSuccessOutput())
        .contains("allocating: [" + CONTROL_NAME + "]");
  }

  static final class Child {
    private static final int FOREIGN_CALL_COUNT = 3_000;

    /** Enough rounds without allocation for C2 to also compile, and inline into, the callers. */
    private static final int STEADY_ROUND_COUNT = 60;

    private static final int MAX_ROUND_COUNT = 1_000;
    private static final int[] SIZES =
        IntStream.concat(
                IntStream.rangeClosed(0, 4 * Kernels.TILE), IntStream.of(KernelCases.MAX_SIZE))
            .toArray();

    private static final Object[] ESCAPED = new Object[1];

    private Child() {}

    public static void main(String[] arguments) {
      for (int i = 0; i < FOREIGN_CALL_COUNT; i++) {
        runForeignKernel(DoubleVector.SPECIES_MAX, LongVector.SPECIES_MAX);
        runForeignKernel(DoubleVector.SPECIES_64, LongVector.SPECIES_64);
      }
      BackendSelection backend = BackendSelection.select("simd");
      List<String> allocating = new ArrayList<>();
      for (KernelFamily family : backend.simdFamilies()) {
        KernelCases cases = family.createCases(SimdKernels.create(family));
        for (String name : cases.listKernelNames()) {
          if (allocatesInSteadyState(cases, n -> cases.prepareCall(name, n))) {
            allocating.add(name);
          }
        }
      }
      if (allocatesInSteadyState(
          KernelFamily.VECTOR.createCases(KernelFamily.VECTOR.createScalar()),
          n -> () -> boxVector(n))) {
        allocating.add(CONTROL_NAME);
      }
      System.out.println(backend.laneCount() + " lanes, allocating: " + allocating);
    }

    /** The positive control: it shows that the measurement detects one boxed vector per call. */
    static void boxVector(double value) {
      ESCAPED[0] = DoubleVector.broadcast(DoubleVector.SPECIES_PREFERRED, value);
    }

    /** Uses every vector operation that the kernels use. */
    private static void runForeignKernel(VectorSpecies<Double> doubles, VectorSpecies<Long> longs) {
      double[] x = new double[doubles.length()];
      DoubleVector v = DoubleVector.fromArray(doubles, x, 0);
      v = v.fma(DoubleVector.broadcast(doubles, 2), DoubleVector.zero(doubles));
      v = v.mul(v).mul(2).add(v).add(1).sub(v).sub(1).neg().abs();
      v.blend(v, v.eq(v)).intoArray(x, 0);
      long[] words = new long[longs.length()];
      LongVector w = LongVector.fromArray(longs, words, 0).add(LongVector.broadcast(longs, 1));
      w = w.add(1).or(1).or(v.reinterpretAsLongs()).lanewise(VectorOperators.XOR, w);
      w = w.lanewise(VectorOperators.ROL, 3).lanewise(VectorOperators.LSHL, 1);
      w.lanewise(VectorOperators.LSHR, 1).intoArray(words, 0);
      x[0] = v.eq(0).allTrue() ? v.lane(0) : w.reinterpretAsDoubles().lane(0);
      ESCAPED[0] = x;
    }

    private static boolean allocatesInSteadyState(
        KernelCases cases, IntFunction<Runnable> callBySize) {
      Runnable[] calls = IntStream.of(SIZES).mapToObj(callBySize).toArray(Runnable[]::new);
      int steadyRoundCount = 0;
      for (int round = 0;
          round < MAX_ROUND_COUNT && steadyRoundCount < STEADY_ROUND_COUNT;
          round++) {
        long bytesBefore = AllocationCounter.readBytes();
        for (Runnable call : calls) {
          cases.runCall(call);
        }
        steadyRoundCount = AllocationCounter.readBytes() != bytesBefore ? 0 : steadyRoundCount + 1;
      }
      return steadyRoundCount < STEADY_ROUND_COUNT;
    }
  }
}
