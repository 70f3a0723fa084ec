package io.github.covary.bench.workload;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One operation at dimension n on m points. The syntax is [structure.]operation:n[:m]. */
public record BenchmarkCase(
    Structure structure, Operation operation, int dimension, int pointCount) {
  private static final Pattern SYNTAX =
      Pattern.compile("(?:(\\w+)\\.)?(\\w+):([1-9]\\d{0,8})(?::([1-9]\\d{0,8}))?");

  /** Above this flop count, one call of a pure-Java peer takes 0.2 s or more. */
  private static final double EXPENSIVE_FLOPS = 2e9;

  private static final int MIN_WARMUP_POINT_COUNT = 128;

  public static BenchmarkCase parse(String text) {
    Matcher matcher = SYNTAX.matcher(text);
    if (!matcher.matches()) {
      throw new IllegalArgumentException(
          "expected [structure.]operation:n[:m] with positive sizes, but got '" + text + "'");
    }
    return new BenchmarkCase(
        matcher.group(1) == null ? Structure.DENSE : Structure.getById(matcher.group(1)),
        Operations.getByName(matcher.group(2)),
        Integer.parseInt(matcher.group(3)),
        matcher.group(4) == null ? 1 : Integer.parseInt(matcher.group(4)));
  }

  /** Parses cases separated by white space. */
  public static List<BenchmarkCase> parseAll(String text) {
    return Arrays.stream(text.strip().split("\\s+")).map(BenchmarkCase::parse).toList();
  }

  public static BenchmarkCase createDense(String operation, int dimension, int pointCount) {
    return new BenchmarkCase(
        Structure.DENSE, Operations.getByName(operation), dimension, pointCount);
  }

  BenchmarkCase withStructure(Structure other) {
    return new BenchmarkCase(other, operation, dimension, pointCount);
  }

  public Cost estimateCost() {
    return operation.cost().apply(this);
  }

  public boolean isExpensive() {
    return estimateCost().flops() > EXPENSIVE_FLOPS;
  }

  /** A smaller case on the same blocked code paths, to warm up and check a slow implementation. */
  public BenchmarkCase createWarmupCase() {
    BenchmarkCase smallerCase =
        pointCount >= 2 * MIN_WARMUP_POINT_COUNT && !operation.name().equals("fit")
            ? new BenchmarkCase(structure, operation, dimension, pointCount / 2)
            : new BenchmarkCase(
                structure, operation, Math.max(1, dimension / 2), (pointCount + 1) / 2);
    return smallerCase.estimateCost().flops() > EXPENSIVE_FLOPS / 4
        ? smallerCase.createWarmupCase()
        : smallerCase;
  }

  @Override
  public String toString() {
    String prefix = structure == Structure.DENSE ? "" : structure + ".";
    return prefix + operation.name() + ":" + dimension + (pointCount == 1 ? "" : ":" + pointCount);
  }
}
