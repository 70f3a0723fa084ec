package io.github.covary;

import static io.github.covary.ReleasedFixture.KEY;
import static io.github.covary.testkit.Matrices.selectEntries;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;

/** Inputs and assertions shared by the tests of every storage format. */
final class SerializationCases {
  /** For {@code @MethodSource}: every structure, and the results of inference on each. */
  static final String GAUSSIANS = "io.github.covary.SerializationCases#createGaussians";

  private SerializationCases() {}

  static Stream<Named<List<Gaussian>>> createGaussians() {
    return Stream.concat(
        Stream.concat(
                CovarianceFixtures.createSmallFixtures().stream(),
                CovarianceFixtures.createSingularFixtures().stream())
            .map(fixture -> named(fixture.toString(), computeInferenceResults(fixture))),
        VersionTwoFixture.createGaussians().entrySet().stream()
            .map(entry -> named(entry.getKey(), List.of(entry.getValue()))));
  }

  private static List<Gaussian> computeInferenceResults(CovarianceFixture fixture) {
    Gaussian prior = fixture.createGaussian();
    InputGenerator inputs = new InputGenerator(1);
    return List.of(
        fixture.createGaussian(),
        prior.marginal(5, 1, 7, 2),
        prior.condition(new int[] {3}, selectEntries(prior.sample(KEY), 3)),
        prior.transform(inputs.nextNormals(15, 12)),
        prior
            .observe(new int[] {0, 4}, inputs.nextNormals(2), Covariance.isotropic(2, 1))
            .posterior(),
        Gaussian.fit(prior.sample(KEY, 5)));
  }

  static void assertIdenticalResults(Gaussian copy, Gaussian original) {
    Points draws = original.sample(KEY, 3);
    assertThat(copy).isEqualTo(original);
    assertThat(copy.covariance().rank()).isEqualTo(original.covariance().rank());
    assertThat(copy.sample(KEY, 3)).isEqualTo(draws);
    assertThat(copy.logProb(draws)).isEqualTo(original.logProb(draws));
  }
}
