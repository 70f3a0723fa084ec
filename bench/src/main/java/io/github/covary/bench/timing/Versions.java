package io.github.covary.bench.timing;

import dev.ludovic.netlib.blas.BLAS;
import io.github.covary.Backend;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.rng.simple.RandomSource;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ojalgo.matrix.store.R064Store;

/** Identifies the code that a run measured. */
public final class Versions {
  private Versions() {}

  /** The checkout's commit, and whether the measured sources differ from it. */
  static String describeCommit() throws InterruptedException {
    String home = Settings.getHomeDirectory().toString();
    try {
      String commit =
          Commands.run(new ProcessBuilder("git", "-C", home, "rev-parse", "--short", "HEAD"));
      String changes =
          Commands.run(
              new ProcessBuilder("git", "-C", home, "status", "--porcelain", ".", "../src/main"));
      return commit + (changes.isEmpty() ? "" : " with uncommitted changes");
    } catch (IOException _) {
      return "unknown (not a git checkout)";
    }
  }

  static String describeBackend() {
    Backend backend = Backend.current();
    return (backend.vectorized() ? "SIMD, " + backend.lanes() + " lanes" : "scalar")
        + (backend.fused() ? ", FMA" : ", no FMA");
  }

  /** The names of the peer's jars, which Maven ends with their versions. */
  public static String describeJavaPeer(Implementation peer) {
    List<Class<?>> types =
        switch (peer) {
          case PLAIN_JAVA -> List.of();
          case EJML -> List.of(CommonOps_DDRM.class);
          case OJALGO -> List.of(R064Store.class);
          case COMMONS_MATH -> List.of(RealMatrix.class);
          case NETLIB -> List.of(RandomSource.class, BLAS.class);
          default -> throw new IllegalArgumentException(peer + " is not a pure-Java peer");
        };
    return types.isEmpty()
        ? "no library"
        : types.stream()
            .map(type -> Jvm.getCodeSource(type).toFile().getName().replace(".jar", ""))
            .collect(Collectors.joining(", "));
  }
}
