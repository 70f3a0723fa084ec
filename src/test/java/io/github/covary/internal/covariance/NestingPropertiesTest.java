package io.github.covary.internal.covariance;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertSameDistribution;
import static io.github.covary.testkit.SupportAssertions.assertHasDensityOnItsSupport;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.RandomKey;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.ExpectedBackend;
import io.github.covary.testkit.InputGenerator;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;
import net.jqwik.api.lifecycle.BeforeContainer;

@Tag("backend")
@PropertyDefaults(edgeCases = EdgeCasesMode.NONE)
class NestingPropertiesTest {
  record FixturePair(CovarianceFixture q, CovarianceFixture p) {}

  @BeforeContainer
  static void verifyBackend() {
    ExpectedBackend.verifySelection();
  }

  @Provide
  Arbitrary<FixturePair> generateNestedPairs() {
    return Combinators.combine(
            Arbitraries.longs(),
            Arbitraries.of(2, 4, 6, 8, 12, 18, 24, 36),
            Arbitraries.integers().between(1, 3))
        .as((seed, n, depth) -> {
          CovarianceFixtures fixtures = new CovarianceFixtures(seed);
          return new FixturePair(
              fixtures.createRandomNesting(n, depth), fixtures.createRandomNesting(n, depth));
        });
  }

  @Property(tries = 120, seed = "1")
  void everyNestedStructureSatisfiesContract(@ForAll("generateNestedPairs") FixturePair pair) {
    CovarianceContract.assertSatisfied(pair.q());
  }

  @Property(tries = 300, seed = "2")
  void divergenceMatchesOracle(@ForAll("generateNestedPairs") FixturePair pair) {
    assertClose(
        pair.q().createGaussian().klDivergence(pair.p().createGaussian()),
        pair.q().createOracle().klDivergence(pair.p().createOracle()));
  }

  @Property(tries = 300, seed = "3")
  void marginalAndConditionMatchOracle(
      @ForAll("generateNestedPairs") FixturePair pair, @ForAll long seed) {
    CovarianceFixture fixture = pair.q();
    InputGenerator inputs = new InputGenerator(seed);
    int n = fixture.getDimension();
    int[] indices = inputs.nextDistinctIndices(inputs.nextIntInclusive(1, n - 1), n);
    double[] values = inputs.nextNormals(indices.length);
    assertSameDistribution(
        fixture.createGaussian().marginal(indices), fixture.createOracle().marginal(indices));
    assertSameDistribution(
        fixture.createGaussian().condition(indices, values),
        fixture.createOracle().condition(indices, values));
  }

  @Property(tries = 150, seed = "4")
  void singularNestedStructureHasDensityOnItsSupport(@ForAll long seed) {
    CovarianceFixture fixture = new CovarianceFixtures(seed).createRandomSingularNesting(24, 3);
    assertHasDensityOnItsSupport(fixture.createGaussian(), fixture.createOracle());
    CovarianceContract.assertSatisfied(fixture.plusDiagonal(0.5));
  }

  @Property(tries = 300, seed = "5")
  void drawRemainsOnSupportAfterConditioningOnItsCoordinates(@ForAll long seed) {
    InputGenerator inputs = new InputGenerator(seed);
    Gaussian joint =
        new CovarianceFixtures(seed)
            .createRandomSingularNesting(24, inputs.nextIntInclusive(0, 2))
            .createGaussian();
    double[] x = joint.sample(RandomKey.of(seed));
    int[] observedIndices = inputs.nextDistinctIndices(inputs.nextIntInclusive(1, 23), 24);
    double[] values = selectEntries(x, observedIndices);
    Gaussian conditional = joint.condition(observedIndices, values);
    Gaussian posterior =
        joint
            .observe(observedIndices, values, Covariance.isotropic(observedIndices.length, 0))
            .posterior();
    int expectedRank =
        joint.covariance().rank() - joint.marginal(observedIndices).covariance().rank();

    assertThat(conditional.covariance().rank())
        .isEqualTo(expectedRank)
        .isEqualTo(posterior.covariance().rank());
    assertThat(conditional.logProb(selectEntries(x, complementIndices(24, observedIndices))))
        .isFinite();
    assertThat(posterior.logProb(x)).isFinite();
  }
}
