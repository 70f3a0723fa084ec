package io.github.covary.spark;

import io.github.covary.Gaussian;
import io.github.covary.MomentAccumulator;
import io.github.covary.Parallelism;
import io.github.covary.Points;
import org.apache.spark.api.java.JavaRDD;

/** Fits a Gaussian to partitioned data. Only O(n²) numbers leave each partition. */
final class DistributedFit {
  private DistributedFit() {}

  static Gaussian fitGaussian(JavaRDD<Points> batches, int dimension) {
    return batches
        .treeAggregate(
            new MomentAccumulator(dimension),
            // Spark already runs one task on each core.
            (moments, batch) -> Parallelism.sequential().call(() -> moments.addPoints(batch)),
            MomentAccumulator::mergeFrom)
        .toGaussian();
  }
}
