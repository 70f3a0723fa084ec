package io.github.covary.reference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.github.covary.Backend;
import io.github.covary.Gaussian;
import io.github.covary.RandomKey;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/**
 * Compares correlated results bit for bit with those of release 0.1.0. A change of summation order
 * passes every test that has a tolerance, and fails here.
 */
@Tag("backend")
class GoldenBitsTest {
  /** Four full panels and a partial one. */
  private static final int POINT_COUNT = 70;

  record ResultBits(int drawHash, int logProbHash, double klDivergence) {}

  @BeforeAll
  static void requireFusedMultiplyAdd() {
    assumeTrue(Backend.current().fused(), "the golden bits were computed with fused multiply-add");
  }

  @ParameterizedTest(name = "{0}, n = {1}")
  @CsvFileSource(resources = "golden-bits.csv", numLinesToSkip = 1)
  void resultsMatchReleasedBits(
      String structure, int n, int drawHash, int logProbHash, double klDivergence) {
    assertThat(computeResultBits(structure, n))
        .isEqualTo(new ResultBits(drawHash, logProbHash, klDivergence));
  }

  static ResultBits computeResultBits(String structure, int n) {
    var fixtures = new CovarianceFixtures(n);
    Gaussian q = createFixture(fixtures, structure, n).createGaussian();
    Gaussian p = createFixture(fixtures, structure, n).createGaussian();
    return new ResultBits(
        Arrays.hashCode(q.sample(RandomKey.of(42), POINT_COUNT).data()),
        Arrays.hashCode(q.logProb(new InputGenerator(0).nextPoints(POINT_COUNT, n))),
        q.klDivergence(p));
  }

  private static CovarianceFixture createFixture(
      CovarianceFixtures fixtures, String structure, int n) {
    return switch (structure) {
      case "dense" -> fixtures.createDense(n);
      case "fromCholesky" -> fixtures.createCholesky(n);
      case "fromPrecision" -> fixtures.createPrecision(n);
      case "lowRankPlusDiagonal" -> fixtures.createLowRank(n, 3);
      case "banded" -> fixtures.createBanded(n, 2);
      case "blockDiagonal" ->
          CovarianceFixtures.createBlockDiagonal(
              fixtures.createDense(5), fixtures.createDense(n - 5));
      case "kronecker" ->
          CovarianceFixtures.createKronecker(fixtures.createDense(5), fixtures.createDense(n / 5));
      default -> throw new IllegalArgumentException("unknown structure " + structure);
    };
  }
}
