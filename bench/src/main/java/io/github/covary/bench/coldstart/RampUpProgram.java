package io.github.covary.bench.coldstart;

import io.github.covary.Backend;
import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import java.util.Arrays;
import java.util.function.DoubleSupplier;

/** Repeats one call from the start of a JVM, and prints the nanoseconds of each. */
public final class RampUpProgram {
  private static final int MAX_CALL_COUNT = 1 << 18;

  private RampUpProgram() {}

  /**
   * Takes the case, the seconds to run, and whether to call {@code Backend.warmUp()}. The first
   * number printed is the time of that call.
   */
  public static void main(String[] arguments) {
    long warmUpStart = System.nanoTime();
    if (Boolean.parseBoolean(arguments[2])) {
      Backend.warmUp();
    }
    long[] nanos = new long[MAX_CALL_COUNT];
    nanos[0] = System.nanoTime() - warmUpStart;
    DoubleSupplier call = prepareCall(arguments[0]);
    long now = System.nanoTime();
    long end = now + (long) (1e9 * Double.parseDouble(arguments[1]));
    int count = 1;
    for (; now < end && count < nanos.length; count++) {
      if (!Double.isFinite(call.getAsDouble())) {
        throw new IllegalStateException("call " + count + " gave a non-finite result");
      }
      nanos[count] = System.nanoTime() - now;
      now += nanos[count];
    }
    System.out.println(Arrays.toString(Arrays.copyOf(nanos, count)));
  }

  private static DoubleSupplier prepareCall(String caseName) {
    String[] words = caseName.split(":", -1);
    int n = Integer.parseInt(words[1]);
    int m = words.length > 2 ? Integer.parseInt(words[2]) : 1;
    double[][] matrix = ColdStartWorkload.createCovariance(n);
    Gaussian gaussian = Gaussian.of(new double[n], matrix);
    return switch (words[0]) {
      case "factor" -> () -> Covariance.dense(matrix).logDeterminant();
      case "sample" -> () -> gaussian.sample(RandomKey.of(1), m).data()[0];
      case "logProb" -> {
        Points points = Points.wrap(ColdStartWorkload.createConstantVector(n * m, 1), n);
        yield () -> gaussian.logProb(points)[0];
      }
      case "tracks" -> prepareFilterStep(gaussian, m);
      default -> throw new IllegalArgumentException("unknown operation in " + caseName);
    };
  }

  /** One predict and one update of each of trackCount constant-velocity tracks. */
  private static DoubleSupplier prepareFilterStep(Gaussian prior, int trackCount) {
    int n = prior.dimension();
    double[][] transition = Covariance.isotropic(n, 1).toMatrix();
    double[][] h = Arrays.copyOf(Covariance.isotropic(n, 1).toMatrix(), n / 2);
    for (int i = 0; i < n / 2; i++) {
      transition[i][n / 2 + i] = 1;
    }
    Covariance processNoise = Covariance.isotropic(n, 0.1);
    Covariance noise = Covariance.isotropic(n / 2, 1);
    double[] y = ColdStartWorkload.createConstantVector(n / 2, 1);
    Gaussian[] tracks = new Gaussian[trackCount];
    Arrays.fill(tracks, prior);
    return () -> {
      for (int i = 0; i < trackCount; i++) {
        tracks[i] =
            tracks[i].transform(transition).plus(processNoise).observe(h, y, noise).posterior();
      }
      return tracks[0].mean()[0];
    };
  }
}
