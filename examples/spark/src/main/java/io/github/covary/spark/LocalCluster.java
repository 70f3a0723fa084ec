package io.github.covary.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.spark.api.java.JavaSparkContext;

/** Starts Spark on loopback, with two executor processes of one core each. */
final class LocalCluster {
  private static final String LOOPBACK = "127.0.0.1";

  private LocalCluster() {}

  static JavaSparkContext start(Serialization serialization) throws IOException {
    String home = System.getenv("SPARK_HOME");
    // Without SPARK_LOCAL_IP, the master and the workers would listen on every interface.
    if (home == null || !LOOPBACK.equals(System.getenv("SPARK_LOCAL_IP"))) {
      throw new IllegalStateException(
          "Run this through Maven, which sets SPARK_HOME and SPARK_LOCAL_IP=" + LOOPBACK);
    }
    // The launcher requires this directory, but the executors use the driver's class path.
    Files.createDirectories(Path.of(home, "jars"));
    return new JavaSparkContext(
        serialization
            .createConfiguration()
            .setAppName("covary")
            .setMaster("local-cluster[2,1,1024]")
            .set("spark.ui.enabled", "false")
            .set("spark.master.rest.enabled", "false")
            .set("spark.driver.host", LOOPBACK)
            .set("spark.executor.extraClassPath", System.getProperty("java.class.path"))
            .set("spark.executor.extraJavaOptions", "--add-modules=jdk.incubator.vector")
            // Delay the first job until both executors have registered.
            .set("spark.cores.max", "2")
            .set("spark.scheduler.minRegisteredResourcesRatio", "1")
            .set("spark.scheduler.maxRegisteredResourcesWaitingTime", "120s"));
  }
}
