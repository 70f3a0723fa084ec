package io.github.covary.bench.workload;

import java.util.List;

/** Lower bounds on a call's flop count and on the number of doubles that it reads or writes. */
public record Cost(double flops, double doubleCount) {
  /** The time to generate a standard normal or a key, in flops at peak throughput. */
  public static final double RANDOM_VALUE_FLOPS = 50;

  public double getByteCount() {
    return doubleCount * Double.BYTES;
  }

  /** Copying the covariance's parameters. */
  static Cost estimateStorage(BenchmarkCase benchmarkCase) {
    return new Cost(
        0, benchmarkCase.structure().estimateCounts(benchmarkCase.dimension()).storedDoubleCount());
  }

  static Cost estimateFactorization(BenchmarkCase benchmarkCase) {
    return estimateStorage(benchmarkCase)
        .plusFlops(
            benchmarkCase.structure().estimateCounts(benchmarkCase.dimension()).factorFlops());
  }

  /** Factoring a result that is dense if the case has one of densifiedStructures. */
  static Cost estimateResultFactorization(
      BenchmarkCase benchmarkCase, Structure... densifiedStructures) {
    return estimateFactorization(
        List.of(densifiedStructures).contains(benchmarkCase.structure())
            ? benchmarkCase.withStructure(Structure.DENSE)
            : benchmarkCase);
  }

  /** Applying the factor, or its inverse, to one vector. */
  static Cost estimateVectorProduct(BenchmarkCase benchmarkCase) {
    return estimateVectorProducts(benchmarkCase, 1);
  }

  static Cost estimateBatchProduct(BenchmarkCase benchmarkCase) {
    return estimateVectorProducts(benchmarkCase, benchmarkCase.pointCount());
  }

  static Cost estimateVectorProducts(BenchmarkCase benchmarkCase, double count) {
    Structure.Counts counts = benchmarkCase.structure().estimateCounts(benchmarkCase.dimension());
    return new Cost(
        count * counts.productFlops(),
        count * benchmarkCase.dimension() + counts.storedDoubleCount());
  }

  static Cost estimateVectorCopy(BenchmarkCase benchmarkCase) {
    return new Cost(0, benchmarkCase.dimension());
  }

  static Cost estimateBatchCopy(BenchmarkCase benchmarkCase) {
    return estimateVectorCopy(benchmarkCase).times(benchmarkCase.pointCount());
  }

  static Cost estimateMatrixCopy(BenchmarkCase benchmarkCase) {
    return estimateVectorCopy(benchmarkCase).times(benchmarkCase.dimension());
  }

  /** Writing an n × n matrix, with coefficient × n³ flops. */
  static Cost estimateCubic(BenchmarkCase benchmarkCase, double coefficient) {
    return estimateMatrixCopy(benchmarkCase)
        .plusFlops(coefficient * Math.pow(benchmarkCase.dimension(), 3));
  }

  Cost plus(Cost other) {
    return new Cost(flops + other.flops, doubleCount + other.doubleCount);
  }

  Cost plusFlops(double extraFlops) {
    return new Cost(flops + extraFlops, doubleCount);
  }

  Cost times(double count) {
    return new Cost(count * flops, count * doubleCount);
  }
}
