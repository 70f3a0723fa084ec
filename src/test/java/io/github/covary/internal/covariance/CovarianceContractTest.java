package io.github.covary.internal.covariance;

import static io.github.covary.testkit.CovarianceFixtures.createBlockDiagonal;
import static io.github.covary.testkit.CovarianceFixtures.createKronecker;
import static io.github.covary.testkit.Matrices.computeCholesky;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertSameDistribution;

import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Matrices;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("backend")
class CovarianceContractTest {
  static List<CovarianceFixture> createEdgeCaseFixtures() {
    CovarianceFixtures fixtures = new CovarianceFixtures(20);
    return List.of(
        fixtures.createLowRank(5, 5),
        fixtures.createLowRank(5, 20),
        fixtures.createLowRank(40, 16),
        fixtures.createLowRank(70, 33),
        fixtures.createLowRank(300, 2),
        fixtures.createBanded(20, 0),
        fixtures.createBanded(20, 19),
        fixtures.createBanded(70, 17),
        fixtures.createPrecision(67),
        fixtures.createGram(130, 400),
        createKronecker(fixtures.createDense(130), fixtures.createDense(2)).plusDiagonal(0.1),
        createKronecker(
                fixtures.createIsotropic(40).plusOuter(Matrices.createFilledVector(40, 1)),
                fixtures.createDense(2))
            .plusDiagonal(0.1),
        fixtures.createSemidefinite(67, 67),
        createBlockDiagonal(
            IntStream.range(0, 40)
                .mapToObj(i -> fixtures.createDense(1 + i % 3))
                .toArray(CovarianceFixture[]::new)),
        createBlockDiagonal(
            fixtures.createDense(17), fixtures.createBanded(16, 1), fixtures.createCholesky(33)),
        createKronecker(fixtures.createDense(1), fixtures.createDense(33)),
        createKronecker(fixtures.createDense(33), fixtures.createDense(1)),
        createKronecker(fixtures.createDense(17), fixtures.createDense(18)),
        createKronecker(fixtures.createDense(33), fixtures.createBanded(3, 1)).plusDiagonal(0.1),
        createKronecker(fixtures.createIsotropic(4), fixtures.createDiagonal(5)).plusDiagonal(0.1),
        createKronecker(fixtures.createSemidefinite(5, 2), fixtures.createSemidefinite(4, 1))
            .plusDiagonal(0.5),
        createKronecker(
                createKronecker(fixtures.createDense(2), fixtures.createDense(3)),
                fixtures.createDense(4))
            .plusDiagonal(0.5),
        createKronecker(
            fixtures.createDense(2),
            createKronecker(fixtures.createDense(3), fixtures.createDense(4)).plusDiagonal(0.5)),
        fixtures.createSemidefinite(20, 3).plusDiagonal(0.5));
  }

  @ParameterizedTest
  @MethodSource({
    CovarianceFixtures.SCALARS,
    CovarianceFixtures.TWO_SIZES,
    "createEdgeCaseFixtures"
  })
  void everyOperationMatchesDenseReference(CovarianceFixture fixture) {
    CovarianceContract.assertSatisfied(fixture);
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SCALARS, CovarianceFixtures.SMALL})
  void derivedCovarianceMatchesDenseReference(CovarianceFixture fixture) {
    InputGenerator inputs = new InputGenerator(1);
    int n = fixture.getDimension();
    CovarianceContract.assertSatisfied(fixture.times(0.3));
    CovarianceContract.assertSatisfied(fixture.plusDiagonal(0.3));
    CovarianceContract.assertSatisfied(fixture.plusDiagonal(inputs.nextPositiveVector(n)));
    CovarianceContract.assertSatisfied(fixture.plusOuter(inputs.nextNormals(n)));
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void sumOfEveryPairOfStructuresMatchesDenseReference(CovarianceFixture fixture) {
    for (CovarianceFixture other : new CovarianceFixtures(21).createEveryStructure(3, 4)) {
      CovarianceFixture sum = fixture.plus(other);
      assertSameDistribution(sum.createGaussian(), sum.createOracle());
    }
  }

  static List<CovarianceFixture> createTriangularFactorFixtures() {
    CovarianceFixtures fixtures = new CovarianceFixtures(22);
    return List.of(
        fixtures.createDense(20),
        fixtures.createCholesky(20),
        fixtures.createDiagonal(20),
        fixtures.createIsotropic(20),
        fixtures.createBanded(20, 3));
  }

  @ParameterizedTest
  @MethodSource("createTriangularFactorFixtures")
  void unwhitenAppliesCholeskyFactor(CovarianceFixture fixture) {
    assertClose(
        CovarianceContract.computeFactorMatrix(fixture.createCovariance()),
        computeCholesky(fixture.getExpectedMatrix()));
  }
}
