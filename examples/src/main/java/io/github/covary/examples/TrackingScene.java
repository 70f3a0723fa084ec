package io.github.covary.examples;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.GaussianBatch;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Simulates targets with the state (x, y, vx, vy), in metres and seconds. Each sensor has its own
 * region and coordinates, and scans its targets once a second.
 */
final class TrackingScene {
  static final int SENSOR_COUNT = 100;
  static final int TARGETS_PER_SENSOR = 100;
  static final int TARGET_COUNT = SENSOR_COUNT * TARGETS_PER_SENSOR;

  static final double[][] TRANSITION = {{1, 0, 1, 0}, {0, 1, 0, 1}, {0, 0, 1, 0}, {0, 0, 0, 1}};
  static final double[][] POSITION = {{1, 0, 0, 0}, {0, 1, 0, 0}};
  static final Covariance SENSOR_NOISE = Covariance.isotropic(2, 10 * 10);

  /** A random acceleration of 8 m/s² per axis drives all four coordinates, so the rank is 2. */
  static final Covariance PROCESS_NOISE =
      Gaussian.standard(2).transform(new double[][] {{4, 0}, {0, 4}, {8, 0}, {0, 8}}).covariance();

  private static final double REGION_WIDTH = 20_000;
  private static final double VELOCITY_STDDEV = 60;
  private static final double DETECTION_PROBABILITY = 0.9;
  private static final int FALSE_ALARMS_PER_SCAN = 10;

  private final Random random = new Random(1);
  private final double[][] states = new double[TARGET_COUNT][];

  TrackingScene() {
    for (int i = 0; i < TARGET_COUNT; i++) {
      states[i] =
          new double[] {
            random.nextDouble(REGION_WIDTH), random.nextDouble(REGION_WIDTH),
            random.nextGaussian(0, VELOCITY_STDDEV), random.nextGaussian(0, VELOCITY_STDDEV)
          };
    }
  }

  Points getStates() {
    return Points.copyOf(states);
  }

  /** Returns a track per target, whose error has the covariance that it states. */
  GaussianBatch createInitialTracks() {
    Covariance error = Covariance.diagonal(new double[] {100, 100, 400, 400});
    return GaussianBatch.fromGaussians(
        IntStream.range(0, TARGET_COUNT)
            .mapToObj(i -> new Gaussian(addNoise(states[i], error), error))
            .toList());
  }

  void moveTargets() {
    for (int i = 0; i < TARGET_COUNT; i++) {
      double[] s = states[i];
      states[i] = addNoise(new double[] {s[0] + s[2], s[1] + s[3], s[2], s[3]}, PROCESS_NOISE);
    }
  }

  /** Returns each sensor's detections and false alarms, in random order. */
  List<Points> scanRegions() {
    return IntStream.range(0, SENSOR_COUNT).mapToObj(this::scanRegion).toList();
  }

  private Points scanRegion(int sensor) {
    List<double[]> detections = new ArrayList<>();
    for (int i = sensor * TARGETS_PER_SENSOR; i < (sensor + 1) * TARGETS_PER_SENSOR; i++) {
      if (random.nextDouble() < DETECTION_PROBABILITY) {
        detections.add(addNoise(new double[] {states[i][0], states[i][1]}, SENSOR_NOISE));
      }
    }
    for (int i = 0; i < FALSE_ALARMS_PER_SCAN; i++) {
      detections.add(
          new double[] {random.nextDouble(REGION_WIDTH), random.nextDouble(REGION_WIDTH)});
    }
    Collections.shuffle(detections, random);
    return Points.copyOf(detections.toArray(double[][]::new));
  }

  private double[] addNoise(double[] value, Covariance noise) {
    return new Gaussian(value, noise).sample(RandomKey.from(random));
  }
}
