package io.github.covary.bench.timing;

import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.rank.Median;
import org.jspecify.annotations.Nullable;

/**
 * The samples of one implementation on one case.
 *
 * @param nanosByFork for each worker process, the mean time per call in each round
 * @param allocatedBytes the heap allocation per call on all threads; null if not measured
 * @param variantIndex the variant that the first worker ran
 * @param isScreenedOut whether the samples are from screening, and not from interleaved rounds
 * @param hasWarmupTimedOut whether a JVM was measured before it reached steady state
 */
public record Measurement(
    List<List<Double>> nanosByFork,
    @Nullable Double allocatedBytes,
    int variantIndex,
    boolean isScreenedOut,
    boolean hasWarmupTimedOut) {

  /** The rounds of a single fork. */
  public static Measurement fromNanos(List<Double> nanos) {
    return new Measurement(List.of(nanos), null, 0, false, false);
  }

  static Measurement fromTrials(List<Trial> forks) {
    double allocatedBytes =
        computeMedian(
            forks.stream()
                .flatMap(fork -> fork.getSamples().stream())
                .map(Worker.Sample::bytesPerCall));
    return new Measurement(
        forks.stream()
            .map(fork -> fork.getSamples().stream().map(Worker.Sample::nanosPerCall).toList())
            .toList(),
        Double.isNaN(allocatedBytes) ? null : Double.valueOf(allocatedBytes),
        forks.getFirst().getVariantIndex(),
        forks.stream().allMatch(Trial::isScreenedOut),
        forks.stream().anyMatch(Trial::hasWarmupTimedOut));
  }

  public double getMedianNanos() {
    return computeMedian(streamNanos());
  }

  /** The slowest sample's time over the fastest's. */
  public double getRoundSpread() {
    return computeSpread(streamNanos());
  }

  /** The slowest fork's median over the fastest's, or NaN for a single fork. */
  public double getForkSpread() {
    return nanosByFork.size() < 2
        ? Double.NaN
        : computeSpread(nanosByFork.stream().map(nanos -> computeMedian(nanos.stream())));
  }

  private Stream<Double> streamNanos() {
    return nanosByFork.stream().flatMap(List::stream);
  }

  private static double computeMedian(Stream<Double> values) {
    return new Median().evaluate(values.mapToDouble(Double::doubleValue).toArray());
  }

  private static double computeSpread(Stream<Double> values) {
    var statistics = values.mapToDouble(Double::doubleValue).summaryStatistics();
    return statistics.getMax() / statistics.getMin();
  }
}
