package io.github.covary;

import static io.github.covary.testkit.Matrices.*;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Named.named;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.Collections;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each case lists substrings of the message: the parameter name, expected and actual values. */
class InvalidArgumentsTest {
  private static final Gaussian GAUSSIAN_3D = Gaussian.standard(3);
  private static final Gaussian GAUSSIAN_5D = Gaussian.standard(5);
  private static final Covariance COVARIANCE_3D = GAUSSIAN_3D.covariance();
  private static final RandomKey KEY = RandomKey.of(1);
  private static final double[] VECTOR_3D = createFilledVector(3, 1);
  private static final double[] VECTOR_5D = createFilledVector(5, 1);
  private static final Points POINTS_5D = Points.allocate(2, 5);
  private static final double[][] RAGGED = {VECTOR_3D, VECTOR_5D, VECTOR_3D};
  private static final double[][] RECTANGULAR = {VECTOR_5D, VECTOR_5D, VECTOR_5D};
  private static final double[][] ASYMMETRIC = {{4, 0.25}, {0.75, 4}};

  static Stream<Arguments> createMalformedMatrixCases() {
    return Stream.of(
        createCase("matrix 3 5", () -> Covariance.dense(RAGGED)),
        createCase("matrix 3 5", () -> Covariance.dense(RECTANGULAR)),
        createCase("matrix", () -> Covariance.dense(new double[0][])),
        createCase("rowMajor 9 5", () -> Covariance.dense(3, VECTOR_5D)),
        createCase("rowMajor", () -> Covariance.dense(65_536, new double[0])),
        createCase("lower 3 5", () -> Covariance.fromCholesky(RECTANGULAR)),
        createCase("precision 3 5", () -> Covariance.fromPrecision(RAGGED)),
        createCase("matrix 3 5", () -> Covariance.semidefinite(RECTANGULAR)),
        createCase("w 3 5", () -> Covariance.lowRankPlusDiagonal(RAGGED, VECTOR_3D)),
        createCase("3 5", () -> Covariance.lowRankPlusDiagonal(RECTANGULAR, VECTOR_5D)),
        createCase("bands 4 3", () -> Covariance.banded(VECTOR_5D, VECTOR_3D)),
        createCase("bands", () -> Covariance.banded()),
        createCase("blocks", () -> Covariance.blockDiagonal()),
        createCase("variances", () -> Covariance.diagonal(new double[0])),
        createCase("dimension -2", () -> Covariance.isotropic(-2, 1)),
        createCase("dimension 0", () -> Gaussian.standard(0)),
        createCase("mean", () -> new Gaussian(new double[0], COVARIANCE_3D)),
        createCase("rows 3 5", () -> Points.copyOf(RAGGED)),
        createCase("rowMajor 3 5", () -> Points.wrap(VECTOR_5D, 3)),
        createCase("dimension 0", () -> Points.wrap(VECTOR_5D, 0)),
        createCase("0.25 0.75", () -> Covariance.dense(ASYMMETRIC)),
        createCase("0.25 0.75", () -> Covariance.dense(2, flatten(ASYMMETRIC))),
        createCase("0.25 0.75", () -> Covariance.fromPrecision(ASYMMETRIC)),
        createCase("0.25 0.75", () -> Covariance.semidefinite(ASYMMETRIC)),
        createCase("lower [0][1] 0.25", () -> Covariance.fromCholesky(ASYMMETRIC)));
  }

  static Stream<Arguments> createDimensionMismatchCases() {
    return Stream.<ThrowingCallable>of(
            () -> new Gaussian(VECTOR_5D, COVARIANCE_3D),
            () -> GAUSSIAN_3D.withMean(VECTOR_5D),
            () -> GAUSSIAN_3D.withCovariance(GAUSSIAN_5D.covariance()),
            () -> GAUSSIAN_3D.logProb(VECTOR_5D),
            () -> GAUSSIAN_3D.logProb(RAGGED),
            () -> GAUSSIAN_3D.logProb(POINTS_5D),
            () -> GAUSSIAN_3D.logProbInto(POINTS_5D, new double[2]),
            () -> GAUSSIAN_3D.logProbInto(Points.allocate(5, 3), new double[3]),
            () -> GAUSSIAN_3D.mahalanobisSquared(VECTOR_5D),
            () -> GAUSSIAN_3D.mahalanobisSquared(POINTS_5D),
            () -> GAUSSIAN_3D.klDivergence(GAUSSIAN_5D),
            () -> GAUSSIAN_3D.crossEntropy(GAUSSIAN_5D),
            () -> GAUSSIAN_3D.klGradient(GAUSSIAN_5D),
            () -> GAUSSIAN_3D.sampleInto(KEY, 0, POINTS_5D),
            () -> GAUSSIAN_3D.transform(RECTANGULAR),
            () -> GAUSSIAN_3D.transform(createIdentity(3), VECTOR_5D),
            () -> GAUSSIAN_3D.plus(GAUSSIAN_5D),
            () -> GAUSSIAN_3D.plus(GAUSSIAN_5D.covariance()),
            () -> GAUSSIAN_3D.observe(RECTANGULAR, VECTOR_3D, COVARIANCE_3D),
            () -> GAUSSIAN_3D.observe(createIdentity(3), VECTOR_5D, COVARIANCE_3D),
            () -> GAUSSIAN_3D.observe(createIdentity(3), VECTOR_3D, GAUSSIAN_5D.covariance()),
            () -> GAUSSIAN_3D.observe(new int[] {0, 1, 2}, VECTOR_5D, COVARIANCE_3D),
            () -> GAUSSIAN_5D.condition(new int[] {0, 1, 2}, VECTOR_5D),
            () -> GAUSSIAN_3D.gradLogProb(VECTOR_5D),
            () -> GAUSSIAN_3D.gradLogProb(POINTS_5D),
            () -> GAUSSIAN_3D.parameterGradient(VECTOR_5D),
            () -> GAUSSIAN_3D.parameterGradient(VECTOR_3D).multiply(VECTOR_5D),
            () -> GAUSSIAN_3D.parameterGradient(VECTOR_3D).multiply(POINTS_5D),
            () -> Gaussian.fit(Points.allocate(3, 1), VECTOR_5D),
            () -> COVARIANCE_3D.whiten(VECTOR_5D),
            () -> COVARIANCE_3D.whiten(POINTS_5D),
            () -> COVARIANCE_3D.unwhiten(VECTOR_5D),
            () -> COVARIANCE_3D.unwhiten(POINTS_5D),
            () -> COVARIANCE_3D.solve(VECTOR_5D),
            () -> COVARIANCE_3D.solve(POINTS_5D),
            () -> COVARIANCE_3D.multiply(VECTOR_5D),
            () -> COVARIANCE_3D.multiply(POINTS_5D),
            () -> COVARIANCE_3D.plusDiagonal(VECTOR_5D),
            () -> COVARIANCE_3D.plusOuter(VECTOR_5D),
            () -> COVARIANCE_3D.minusOuter(VECTOR_5D),
            () -> COVARIANCE_3D.plus(GAUSSIAN_5D.covariance()))
        .map(call -> createCase("3 5", call));
  }

  static Stream<Arguments> createInvalidCountAndIndexCases() {
    return Stream.of(
        createCase("shape -4", () -> GAUSSIAN_3D.sample(KEY, 2, -4)),
        createCase("shape -4", () -> GAUSSIAN_3D.sample(KEY, 0, -4)),
        createCase("firstDraw -4", () -> GAUSSIAN_3D.sampleInto(KEY, -4, Points.allocate(1, 3))),
        createCase(
            "firstDraw", () -> GAUSSIAN_3D.sampleInto(KEY, Long.MAX_VALUE, Points.allocate(2, 3))),
        createCase("count -4", () -> Points.allocate(-4, 3)),
        createCase("count -4", () -> KEY.split(-4)),
        createCase("index 7", () -> POINTS_5D.point(7)),
        createCase("index 7", () -> GAUSSIAN_3D.sample(KEY, 9, 2).point(0, 7)),
        createCase("index", () -> POINTS_5D.point(0, 0)),
        createCase("indices", () -> GAUSSIAN_3D.marginal()),
        createCase("indices 7", () -> GAUSSIAN_3D.marginal(0, 7)),
        createCase("indices -1", () -> GAUSSIAN_3D.marginal(-1)),
        createCase("indices 2", () -> GAUSSIAN_3D.marginal(2, 0, 2)),
        createCase("indices 7", () -> GAUSSIAN_3D.condition(new int[] {7}, new double[1])),
        createCase("indices 2", () -> GAUSSIAN_3D.condition(new int[] {2, 2}, new double[2])),
        createCase("indices", () -> GAUSSIAN_3D.condition(new int[] {0, 1, 2}, VECTOR_3D)),
        createCase(
            "indices 7", () -> GAUSSIAN_3D.observe(new int[] {0, 1, 7}, VECTOR_3D, COVARIANCE_3D)),
        createCase("data", () -> Gaussian.fit(Points.allocate(0, 3))));
  }

  static Stream<Arguments> createArraySizeOverflowCases() {
    Covariance oversized = Covariance.isotropic(2_000_000, 1);
    return Stream.of(
        createCase("sampleInto", () -> GAUSSIAN_3D.sample(KEY, 1_000_000_000)),
        createCase("sampleInto", () -> GAUSSIAN_3D.sample(KEY, 65_536, 65_536)),
        createCase("sampleInto", () -> GAUSSIAN_3D.sample(KEY, 65_536, 65_536, 65_536, 65_536)),
        createCase("", () -> Points.allocate(65_536, 65_536)),
        createCase("structure", oversized::toMatrix),
        createCase("structure", oversized::cholesky),
        createCase("dimension", () -> Covariance.kronecker(oversized, oversized)),
        createCase(
            "dimension",
            () ->
                Covariance.blockDiagonal(
                    Collections.nCopies(1100, oversized).toArray(Covariance[]::new))));
  }

  @ParameterizedTest
  @MethodSource({
    "createMalformedMatrixCases",
    "createDimensionMismatchCases",
    "createInvalidCountAndIndexCases",
    "createArraySizeOverflowCases"
  })
  void invalidArgumentThrowsWithDescriptiveMessage(
      ThrowingCallable call, String[] expectedSubstrings) {
    assertThatIllegalArgumentException()
        .isThrownBy(call)
        .withMessageContainingAll(expectedSubstrings);
  }

  private static Arguments createCase(String expectedSubstrings, ThrowingCallable call) {
    return arguments(named("call", call), expectedSubstrings.split(" ", -1));
  }
}
