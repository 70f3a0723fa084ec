package io.github.covary.internal.covariance;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.RandomKey;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.JavaSerialization;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The timeout stops a traversal of exponential cost, which would never finish. */
@Tag("backend")
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NestingDepthTest {
  private static final Covariance ONE = Covariance.isotropic(1, 1);
  private static final Covariance PAIR = Covariance.dense(new double[][] {{2, 1}, {1, 2}});

  private static Covariance nest(Covariance start, int count, UnaryOperator<Covariance> step) {
    Covariance nested = start;
    for (int i = 0; i < count; i++) {
      nested = step.apply(nested);
    }
    return nested;
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 1.01, 0.5, 2})
  void tenThousandScalarFactorsGiveTheRightLogDeterminant(double variance) throws Exception {
    Covariance scalar = Covariance.isotropic(1, variance);
    for (Covariance start : List.of(ONE, PAIR)) {
      double expected = start.logDeterminant() + 10_000 * start.dimension() * Math.log(variance);
      for (Covariance nested :
          List.of(
              nest(start, 10_000, c -> Covariance.kronecker(c, scalar)),
              nest(start, 10_000, c -> Covariance.kronecker(scalar, c)),
              nest(
                  start,
                  5_000,
                  c -> Covariance.kronecker(scalar, Covariance.kronecker(c, scalar))))) {
        assertClose(nested.logDeterminant(), expected);
        assertThat(JavaSerialization.deserialize(JavaSerialization.serialize(nested)))
            .isEqualTo(nested)
            .hasSameHashCodeAs(nested);
      }
    }
  }

  @Test
  void mergedScalarFactorsKeepSignsRankAndValidity() {
    Covariance negativeRoot = Covariance.fromCholesky(new double[][] {{-1}});
    Covariance negative = Covariance.isotropic(1, -1);
    double[] z = {1, 2};
    for (int count = 200; count <= 201; count++) {
      double sign = count % 2 == 0 ? 1 : -1;
      assertClose(
          nest(PAIR, count, c -> Covariance.kronecker(c, negativeRoot)).unwhiten(z),
          scale(sign, PAIR.unwhiten(z)));
      assertThat(nest(PAIR, count, c -> Covariance.kronecker(c, negative)).isPositiveDefinite())
          .isEqualTo(sign > 0);
    }
    Covariance zero = Covariance.semidefinite(new double[1][1]);
    assertThat(nest(PAIR, 200, c -> Covariance.kronecker(c, zero)).logDeterminant()).isZero();
    for (Covariance invalid :
        List.of(Covariance.isotropic(1, Double.NaN), Covariance.fromPrecision(new double[1][1]))) {
      assertThat(nest(PAIR, 200, c -> Covariance.kronecker(c, invalid)).logDeterminant()).isNaN();
    }
  }

  @Test
  void repeatedSquaringOfAScalarIsNotExponential() {
    Covariance first = nest(ONE, 1000, c -> Covariance.kronecker(c, c));
    assertThat(first)
        .isEqualTo(nest(ONE, 1000, c -> Covariance.kronecker(c, c)))
        .hasSameHashCodeAs(nest(ONE, 1000, c -> Covariance.kronecker(c, c)));
    assertThat(first.unwhiten(new double[] {3})).containsExactly(3);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> nest(ONE.times(2), 1000, c -> Covariance.kronecker(c, c)))
        .withMessageContaining("the limit is 128");
  }

  /** 2³⁰ leaves, in 60 distinct parts. */
  private static Covariance createSharedBlocks(double variance) {
    return nest(
        ONE.times(variance), 30, c -> Covariance.kronecker(Covariance.blockDiagonal(c, c), ONE));
  }

  @Test
  void equalsAndHashCodeVisitSharedPartsOnce() {
    assertThat(createSharedBlocks(1))
        .isEqualTo(createSharedBlocks(1))
        .hasSameHashCodeAs(createSharedBlocks(1))
        .isNotEqualTo(createSharedBlocks(2));
  }

  @Test
  void everyOperationWorksAtTheLimitOnASmallStack() throws Exception {
    List<UnaryOperator<Covariance>> steps =
        List.of(
            c -> Covariance.kronecker(c, ONE).plusDiagonal(0.5),
            c -> Covariance.kronecker(ONE, Covariance.blockDiagonal(c)),
            c -> Covariance.blockDiagonal(Covariance.kronecker(c, ONE), ONE));
    for (UnaryOperator<Covariance> step : steps) {
      Covariance deepest = nest(PAIR, 64, step);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> step.apply(deepest))
          .withMessageContaining("the limit is 128");
      FutureTask<Object> task =
          new FutureTask<>(() -> {
            assertMatchesDense(deepest);
            assertMatchesDense(deepest.times(1e280).times(1e-280).plusDiagonal(1));
            return JavaSerialization.deserialize(JavaSerialization.serialize(deepest));
          });
      Thread.ofPlatform().stackSize(512 << 10).start(task);
      assertThat(task.get()).isEqualTo(deepest).hasSameHashCodeAs(deepest);
      assertThat(deepest.times(-1).logDeterminant()).isNaN();
      assertThat(deepest.times(Double.NaN).logDeterminant()).isNaN();
    }
  }

  private static void assertMatchesDense(Covariance covariance) {
    int n = covariance.dimension();
    Gaussian actual = new Gaussian(new InputGenerator(1).nextNormals(n), covariance);
    Gaussian expected = actual.withCovariance(Covariance.dense(covariance.toMatrix()));
    double[] x = actual.sample(RandomKey.of(1));
    assertClose(actual.logProb(x), expected.logProb(x));
    assertClose(actual.variance(), expected.variance());
    assertClose(actual.marginal(n - 1, 0).entropy(), expected.marginal(n - 1, 0).entropy());
    assertClose(
        actual.klDivergence(actual.withCovariance(covariance.times(2))),
        0.5 * n * (Math.log(2) - 0.5));
  }

  @Test
  void storedDefinitionsAreExemptFromTheLimit() {
    CovarianceMatrix one = DiagonalCovariance.ofIsotropic(1, 1);
    CovarianceMatrix nested = DiagonalCovariance.ofIsotropic(2, 3);
    for (int i = 0; i < 100; i++) {
      List<CovarianceMatrix> parts = List.of(BlockDiagonalCovariance.of(List.of(nested)), one);
      nested = new CovarianceDescriptor("kronecker", 2, new double[0][], parts).createCovariance();
    }
    assertClose(nested.getFactorization().getLogDeterminant(), 2 * Math.log(3));
  }
}
