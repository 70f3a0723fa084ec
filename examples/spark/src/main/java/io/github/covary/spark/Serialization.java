package io.github.covary.spark;

import org.apache.spark.SparkConf;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.serializer.KryoSerializer;

/** The serializer that Spark uses for broadcasts and results. */
enum Serialization {
  JAVA,
  KRYO;

  SparkConf createConfiguration() {
    return switch (this) {
      case JAVA -> new SparkConf().set("spark.serializer", JavaSerializer.class.getName());
      case KRYO ->
          new SparkConf()
              .set("spark.serializer", KryoSerializer.class.getName())
              .set("spark.kryo.registrator", CovaryRegistrator.class.getName());
    };
  }
}
