package io.github.covary.spark;

import io.github.covary.Gaussian;
import io.github.covary.Parallelism;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;

/** Partitions one stream of draws over a cluster. */
final class ShardedDraws {
  private ShardedDraws() {}

  /** The {@code count} draws from {@code firstDraw} on, in order, one batch per partition. */
  static JavaRDD<Points> sampleShards(
      JavaSparkContext spark,
      Gaussian gaussian,
      RandomKey key,
      long firstDraw,
      long count,
      int shardCount) {
    Broadcast<Gaussian> sharedGaussian = spark.broadcast(gaussian);
    Broadcast<RandomKey> sharedKey = spark.broadcast(key);
    return spark
        .parallelize(IntStream.range(0, shardCount).boxed().toList(), shardCount)
        .map(shard -> {
          long from = count * shard / shardCount;
          long to = count * (shard + 1) / shardCount;
          Gaussian local = sharedGaussian.value();
          Points batch = Points.allocate(Math.toIntExact(to - from), local.dimension());
          // Spark already runs one task on each core.
          Parallelism.sequential()
              .run(() -> local.sampleInto(sharedKey.value(), firstDraw + from, batch));
          return batch;
        });
  }
}
