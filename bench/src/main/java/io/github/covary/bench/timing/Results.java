package io.github.covary.bench.timing;

import io.github.covary.bench.workload.BenchmarkCase;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Measurements by case and implementation. A missing measurement reads as NaN. */
public final class Results {
  private final Map<BenchmarkCase, Map<Implementation, Measurement>> measurements =
      new LinkedHashMap<>();

  public void put(
      BenchmarkCase benchmarkCase, Implementation implementation, Measurement measurement) {
    measurements
        .computeIfAbsent(benchmarkCase, _ -> new EnumMap<>(Implementation.class))
        .put(implementation, measurement);
  }

  /** Replaces the measurements of every case that newerResults has. */
  public void putAll(Results newerResults) {
    measurements.putAll(newerResults.measurements);
  }

  /** The cases with a measurement, in execution order. */
  public List<BenchmarkCase> listCases() {
    return List.copyOf(measurements.keySet());
  }

  public List<Implementation> listImplementations() {
    return measurements.values().stream()
        .flatMap(row -> row.keySet().stream())
        .distinct()
        .sorted()
        .toList();
  }

  public Optional<Measurement> findMeasurement(
      BenchmarkCase benchmarkCase, Implementation implementation) {
    return Optional.ofNullable(
        measurements.getOrDefault(benchmarkCase, Map.of()).get(implementation));
  }

  public double getNanos(BenchmarkCase benchmarkCase, Implementation implementation) {
    return findMeasurement(benchmarkCase, implementation)
        .map(Measurement::getMedianNanos)
        .orElse(Double.NaN);
  }

  public double getAllocatedBytes(BenchmarkCase benchmarkCase, Implementation implementation) {
    return findMeasurement(benchmarkCase, implementation)
        .map(Measurement::allocatedBytes)
        .orElse(Double.NaN);
  }

  public double getGflops(BenchmarkCase benchmarkCase, Implementation implementation) {
    return benchmarkCase.estimateCost().flops() / getNanos(benchmarkCase, implementation);
  }

  public Optional<Implementation> findFastestPeer(BenchmarkCase benchmarkCase, PeerGroup group) {
    return group.getMembers().stream()
        .filter(peer -> findMeasurement(benchmarkCase, peer).isPresent())
        .min(Comparator.comparingDouble(peer -> getNanos(benchmarkCase, peer)));
  }

  /** The time of reference over the time of implementation. */
  public double getSpeedup(
      BenchmarkCase benchmarkCase, Implementation implementation, Implementation reference) {
    return getNanos(benchmarkCase, reference) / getNanos(benchmarkCase, implementation);
  }

  /** The time of the fastest member of group over the time of implementation. */
  public double getSpeedup(
      BenchmarkCase benchmarkCase, Implementation implementation, PeerGroup group) {
    return findFastestPeer(benchmarkCase, group)
        .map(peer -> getSpeedup(benchmarkCase, implementation, peer))
        .orElse(Double.NaN);
  }
}
