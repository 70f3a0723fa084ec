package io.github.covary;

import static io.github.covary.testkit.Matrices.flatten;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Compares a batch's results with those of the single Gaussians, within a tolerance. */
record BatchAssertions(double tolerance) {
  static final RandomKey KEY = RandomKey.of(17);

  static <T> List<T> createList(int count, IntFunction<T> element) {
    return IntStream.range(0, count).mapToObj(element).toList();
  }

  /** Returns draw i of member i. */
  static Points sampleSingles(List<Gaussian> singles) {
    Points draws = Points.allocate(singles.size(), singles.getFirst().dimension());
    for (int i = 0; i < singles.size(); i++) {
      singles.get(i).sampleInto(KEY, i, draws.sliceRows(i, i + 1));
    }
    return draws;
  }

  /** Numbers that are not finite must be equal. */
  private void assertClose(String name, int index, double actual, double expected, double scale) {
    if (Double.compare(actual, expected) != 0
        && !(Double.isFinite(expected) && Math.abs(actual - expected) <= tolerance * scale)) {
      throw new AssertionError(
          "%s[%d] is %s, expected %s".formatted(name, index, actual, expected));
    }
  }

  void assertScores(String name, double[] actual, int count, IntToDoubleFunction single) {
    assertThat(actual).hasSize(count);
    for (int i = 0; i < count; i++) {
      double expected = single.applyAsDouble(i);
      assertClose(name, i, actual[i], expected, 1 + Math.abs(expected));
    }
  }

  /** Compares the methods that accept any member. */
  void assertSameScores(GaussianBatch batch, List<Gaussian> singles, Points points) {
    int count = singles.size();
    assertScores(
        "logProb", batch.logProb(points), count, i -> singles.get(i).logProb(points.point(i)));
    assertScores(
        "mahalanobisSquared",
        batch.mahalanobisSquared(points),
        count,
        i -> singles.get(i).mahalanobisSquared(points.point(i)));
    assertScores("entropy", batch.entropy(), count, i -> singles.get(i).entropy());
  }

  /** Compares the moments on the correlation scale, the ranks, and the scores of own draws. */
  void assertSameMembers(GaussianBatch batch, List<Gaussian> singles) {
    assertThat(batch.count()).isEqualTo(singles.size());
    int n = batch.dimension();
    double[] covariances = batch.getCovariances();
    Points means = batch.getMeans();
    for (int i = 0; i < singles.size(); i++) {
      Gaussian single = singles.get(i);
      double[] stddev = single.stddev();
      double[] expected = flatten(single.covarianceMatrix());
      assertPoint("means", i, means.point(i), single.mean(), stddev);
      for (int k = 0; k < n * n; k++) {
        assertClose(
            "covariances",
            i,
            covariances[i * n * n + k],
            expected[k],
            stddev[k / n] * stddev[k % n]);
      }
      assertThat(batch.getGaussian(i).covariance().rank()).isEqualTo(single.covariance().rank());
    }
    assertSameScores(batch, singles, sampleSingles(singles));
  }

  void assertSameDraws(GaussianBatch batch, List<Gaussian> singles) {
    Points actual = batch.sample(KEY);
    Points expected = sampleSingles(singles);
    for (int i = 0; i < singles.size(); i++) {
      assertPoint("sample", i, actual.point(i), expected.point(i), singles.get(i).stddev());
    }
  }

  private void assertPoint(
      String name, int index, double[] actual, double[] expected, double[] stddev) {
    assertThat(actual).hasSameSizeAs(expected);
    for (int j = 0; j < expected.length; j++) {
      assertClose(name, index, actual[j], expected[j], stddev[j] + Math.abs(expected[j]));
    }
  }

  /** Returns the single posteriors. */
  List<Gaussian> assertSameUpdate(BatchUpdate update, IntFunction<Update> single) {
    List<Update> updates = createList(update.posterior().count(), single);
    assertScores(
        "logEvidence", update.logEvidence(), updates.size(), i -> updates.get(i).logEvidence());
    List<Gaussian> posteriors = updates.stream().map(Update::posterior).toList();
    assertSameMembers(update.posterior(), posteriors);
    return posteriors;
  }

  /** Packs the members' moments, which makes every covariance dense. */
  static GaussianBatch packArrays(List<Gaussian> singles) {
    return GaussianBatch.fromArrays(
        Points.copyOf(singles.stream().map(Gaussian::mean).toArray(double[][]::new)),
        singles.stream()
            .flatMapToDouble(single -> Arrays.stream(flatten(single.covarianceMatrix())))
            .toArray());
  }
}
