package io.github.covary.examples;

import static io.github.covary.examples.TrackingScene.SENSOR_COUNT;
import static io.github.covary.examples.TrackingScene.TARGETS_PER_SENSOR;
import static io.github.covary.examples.TrackingScene.TARGET_COUNT;

import io.github.covary.Gaussian;
import io.github.covary.GaussianBatch;
import io.github.covary.Points;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Tracks 10,000 targets through unlabelled detections, with misses and false alarms. */
public final class Tracking {
  static final Path PLOT_FILE = Path.of("target", "tracks.png");
  private static final int STEP_COUNT = 30;

  /** The squared Mahalanobis distance that contains 99.9% of a target's own detections. */
  private static final double GATE = Gaussian.standard(2).computeMahalanobisSquaredQuantile(0.999);

  private Tracking() {}

  static void main() throws IOException {
    var scene = new TrackingScene();
    var plot = new TrackingPlot();
    GaussianBatch tracks = scene.createInitialTracks();
    long updateCount = 0;
    for (int step = 0; step < STEP_COUNT; step++) {
      scene.moveTargets();
      List<Points> scans = scene.scanRegions();

      GaussianBatch predicted =
          tracks.transform(TrackingScene.TRANSITION).plus(TrackingScene.PROCESS_NOISE);
      GaussianBatch expected =
          predicted.transform(TrackingScene.POSITION).plus(TrackingScene.SENSOR_NOISE);
      Points measurements = Points.allocate(TARGET_COUNT, 2);
      boolean[] isObserved = associateDetections(expected, scans, measurements);
      tracks =
          predicted
              .observe(TrackingScene.POSITION, measurements, TrackingScene.SENSOR_NOISE, isObserved)
              .posterior();

      updateCount += IntStream.range(0, TARGET_COUNT).filter(i -> isObserved[i]).count();
      plot.addStep(
          scans.getFirst(), tracks.getMeans().sliceRows(0, TARGETS_PER_SENSOR), isObserved);
    }

    // For a consistent filter, these are chi-square with 4 degrees of freedom: median 3.357.
    double[] errors = tracks.mahalanobisSquared(scene.getStates());
    Arrays.sort(errors);
    double maxError = Gaussian.standard(4).computeMahalanobisSquaredQuantile(1 - 1e-6);
    Report.printValue("tracks", tracks.count());
    Report.printValue(
        "lost tracks", Arrays.stream(errors).filter(error -> error > maxError).count());
    Report.printNumbers(
        "fraction of steps with an update", (double) updateCount / STEP_COUNT / TARGET_COUNT);
    Report.printNumbers("median squared Mahalanobis error", errors[TARGET_COUNT / 2]);
    plot.writePng(PLOT_FILE);
    Report.printValue("plot", PLOT_FILE);
  }

  /** Gives each track the nearest detection in its gate, and returns which tracks have one. */
  private static boolean[] associateDetections(
      GaussianBatch expected, List<Points> scans, Points measurements) {
    boolean[] isObserved = new boolean[TARGET_COUNT];
    Points means = expected.getMeans();
    double[] covariances = expected.getCovariances();
    for (int sensor = 0; sensor < SENSOR_COUNT; sensor++) {
      // A track is compared only with the detections of its own sensor.
      int from = sensor * TARGETS_PER_SENSOR;
      int to = from + TARGETS_PER_SENSOR;
      Points scan = scans.get(sensor);
      double[] distances =
          GaussianBatch.fromArrays(
                  means.sliceRows(from, to), Arrays.copyOfRange(covariances, 4 * from, 4 * to))
              .computePairwiseMahalanobisSquared(scan)
              .data();
      for (int track = from; track < to; track++) {
        int nearest = findNearestInGate(distances, (track - from) * scan.count(), scan.count());
        if (nearest >= 0) {
          isObserved[track] = true;
          System.arraycopy(scan.point(nearest), 0, measurements.data(), 2 * track, 2);
        }
      }
    }
    return isObserved;
  }

  /** Returns −1 if no detection is in the gate. */
  private static int findNearestInGate(double[] distances, int offset, int detectionCount) {
    int nearest = -1;
    double minDistance = GATE;
    for (int j = 0; j < detectionCount; j++) {
      if (distances[offset + j] < minDistance) {
        minDistance = distances[offset + j];
        nearest = j;
      }
    }
    return nearest;
  }
}
