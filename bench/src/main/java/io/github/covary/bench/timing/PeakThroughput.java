package io.github.covary.bench.timing;

import com.google.gson.Gson;
import io.github.covary.Backend;
import io.github.covary.bench.workload.Call;
import java.util.stream.IntStream;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorSpecies;

/** The throughput of vector FMAs and of memory copies that this JDK reaches on this machine. */
public record PeakThroughput(double oneCoreGflops, double allCoreGflops, double copyBytesPerNano) {
  private static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_PREFERRED;
  private static final boolean FUSED = Backend.current().fused();

  /** Enough independent sums to hide the latency of two FMA units, within 16 registers. */
  private static final int CHAIN_COUNT = 10;

  private static final int ITERATION_COUNT = 4096;
  private static final int CALLS_PER_CORE = 256;
  private static final int COPIED_DOUBLES = 1 << 22;
  private static final double WARMUP_SECONDS = 0.15;
  private static final double SAMPLE_SECONDS = 0.05;
  private static final int SAMPLE_COUNT = 5;

  /** Runs as a {@link Worker} whose handshake is the result, in JSON. */
  static void main() {
    int coreCount = Runtime.getRuntime().availableProcessors();
    double flops = 2.0 * CHAIN_COUNT * ITERATION_COUNT * SPECIES.length();
    double[] sums = new double[CHAIN_COUNT * SPECIES.length()];
    double oneCoreGflops = flops / measureMinNanos(() -> runFmaChains(sums));
    Call parallelCall =
        () -> IntStream.range(0, coreCount).parallel().mapToDouble(_ -> runFmaBatches()).sum();
    double allCoreGflops = flops * CALLS_PER_CORE * coreCount / measureMinNanos(parallelCall);
    double[] source = new double[COPIED_DOUBLES];
    double[] destination = new double[COPIED_DOUBLES];
    Call copy =
        () -> {
          System.arraycopy(source, 0, destination, 0, source.length);
          return destination;
        };
    IO.println(
        "ok "
            + new Gson()
                .toJson(
                    new PeakThroughput(
                        oneCoreGflops,
                        allCoreGflops,
                        (double) Double.BYTES * source.length / measureMinNanos(copy))));
  }

  private static double measureMinNanos(Call call) {
    SteadyState.warmUp(call, WARMUP_SECONDS);
    return IntStream.range(0, SAMPLE_COUNT)
        .mapToDouble(_ -> InProcessTimer.measure(call, SAMPLE_SECONDS).nanosPerCall())
        .min()
        .orElseThrow();
  }

  private static double runFmaBatches() {
    double[] sums = new double[CHAIN_COUNT * SPECIES.length()];
    for (int i = 0; i < CALLS_PER_CORE; i++) {
      runFmaChains(sums);
    }
    return sums[0];
  }

  /** Each chain starts from its own part of the array, or the JIT would merge them. */
  private static double[] runFmaChains(double[] sums) {
    int lanes = SPECIES.length();
    DoubleVector x = DoubleVector.broadcast(SPECIES, 1e-3);
    DoubleVector s0 = DoubleVector.fromArray(SPECIES, sums, 0);
    DoubleVector s1 = DoubleVector.fromArray(SPECIES, sums, lanes);
    DoubleVector s2 = DoubleVector.fromArray(SPECIES, sums, 2 * lanes);
    DoubleVector s3 = DoubleVector.fromArray(SPECIES, sums, 3 * lanes);
    DoubleVector s4 = DoubleVector.fromArray(SPECIES, sums, 4 * lanes);
    DoubleVector s5 = DoubleVector.fromArray(SPECIES, sums, 5 * lanes);
    DoubleVector s6 = DoubleVector.fromArray(SPECIES, sums, 6 * lanes);
    DoubleVector s7 = DoubleVector.fromArray(SPECIES, sums, 7 * lanes);
    DoubleVector s8 = DoubleVector.fromArray(SPECIES, sums, 8 * lanes);
    DoubleVector s9 = DoubleVector.fromArray(SPECIES, sums, 9 * lanes);
    for (int i = 0; i < ITERATION_COUNT; i++) {
      s0 = multiplyAdd(x, s0);
      s1 = multiplyAdd(x, s1);
      s2 = multiplyAdd(x, s2);
      s3 = multiplyAdd(x, s3);
      s4 = multiplyAdd(x, s4);
      s5 = multiplyAdd(x, s5);
      s6 = multiplyAdd(x, s6);
      s7 = multiplyAdd(x, s7);
      s8 = multiplyAdd(x, s8);
      s9 = multiplyAdd(x, s9);
    }
    s0.add(s1).add(s2).add(s3).add(s4).add(s5).add(s6).add(s7).add(s8).add(s9).intoArray(sums, 0);
    return sums;
  }

  private static DoubleVector multiplyAdd(DoubleVector x, DoubleVector sum) {
    return FUSED ? x.fma(x, sum) : sum.mul(x).add(x);
  }
}
