package io.github.covary.internal.covariance;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.KlGradient;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.testkit.InputGenerator;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A noisy Kronecker product whose large factor keeps its structure. */
@Tag("backend")
class StructuredShiftedKroneckerTest {
  private static final RandomKey KEY = RandomKey.of(8);
  private static final List<BinaryOperator<Covariance>> ORDERS =
      List.of(Covariance::kronecker, (a, b) -> Covariance.kronecker(b, a));

  private final InputGenerator inputs = new InputGenerator(3);

  enum FactorKind {
    BANDED,
    LOW_RANK,
    BLOCKS;

    Covariance create(InputGenerator inputs, int n) {
      return switch (this) {
        case BANDED -> Covariance.banded(inputs.nextBands(n, 2));
        case LOW_RANK ->
            Covariance.lowRankPlusDiagonal(inputs.nextNormals(n, 2), inputs.nextPositiveVector(n));
        case BLOCKS ->
            Covariance.blockDiagonal(
                Stream.generate(() -> Covariance.dense(inputs.nextPositiveDefiniteMatrix(5)))
                    .limit(n / 5)
                    .toArray(Covariance[]::new));
      };
    }
  }

  private Gaussian addNoise(Covariance product) {
    return new Gaussian(
        inputs.nextNormals(product.dimension()),
        product.plusDiagonal(inputs.nextPositiveVector(1)[0]));
  }

  private static Gaussian toDense(Gaussian gaussian) {
    return Gaussian.of(gaussian.mean(), gaussian.covarianceMatrix());
  }

  private Covariance createDense(int n) {
    return Covariance.dense(inputs.nextPositiveDefiniteMatrix(n));
  }

  @ParameterizedTest
  @EnumSource
  void everyOperationMatchesDense(FactorKind kind) {
    for (BinaryOperator<Covariance> order : ORDERS) {
      Covariance singular = Covariance.semidefinite(computeOuterProduct(inputs.nextNormals(2)));
      Gaussian q = addNoise(order.apply(kind.create(inputs, 515), singular));
      Gaussian p = addNoise(order.apply(kind.create(inputs, 515), createDense(2)));
      assertMatchesDense(q, p);
    }
  }

  @Test
  void middleFactorAndMismatchedProductsMatchDense() {
    Covariance band = FactorKind.BANDED.create(inputs, 515);
    Gaussian middle =
        addNoise(Covariance.kronecker(Covariance.kronecker(createDense(2), band), createDense(2)));
    Gaussian reassociated =
        addNoise(Covariance.kronecker(createDense(2), Covariance.kronecker(band, createDense(2))));
    Gaussian first = addNoise(Covariance.kronecker(band, createDense(4)));
    Gaussian dense = toDense(middle);

    assertClose(middle.logProb(first.mean()), dense.logProb(first.mean()));
    assertClose(reassociated.klDivergence(middle), toDense(reassociated).klDivergence(dense));
    assertClose(first.klDivergence(middle), toDense(first).klDivergence(dense));
  }

  private void assertMatchesDense(Gaussian q, Gaussian p) {
    Gaussian denseQ = toDense(q);
    Gaussian denseP = toDense(p);
    Points z = inputs.nextPoints(19, q.dimension());
    Points x = q.covariance().unwhiten(z);
    double[] first = inputs.nextNormals(q.dimension());

    assertClose(q.logProb(x), denseQ.logProb(x));
    assertClose(q.covariance().whiten(x).data(), z.data());
    assertClose(q.gradLogProb(x).data(), denseQ.gradLogProb(x).data());
    assertClose(
        denseQ.mahalanobisSquared(add(q.mean(), q.covariance().unwhiten(first))),
        dot(first, first));
    assertClose(p.klDivergence(q), denseP.klDivergence(denseQ));
    KlGradient actual = q.klGradient(p);
    KlGradient expected = denseQ.klGradient(denseP);
    assertClose(actual.value(), expected.value());
    assertClose(actual.q().variance(), expected.q().variance());
    assertClose(actual.p().multiply(first), expected.p().multiply(first));
  }

  /** The factor alone would take 80 GB as a matrix. */
  @ParameterizedTest
  @EnumSource
  void longFactorStaysStructured(FactorKind kind) {
    for (BinaryOperator<Covariance> order : ORDERS) {
      Covariance singular = Covariance.semidefinite(computeOuterProduct(inputs.nextNormals(3)));
      Gaussian q = addNoise(order.apply(kind.create(inputs, 100_000), singular));
      int n = q.dimension();
      double[] x = q.sample(KEY);

      assertThat(q.logProb(x)).isCloseTo(-q.entropy(), within(5 * Math.sqrt(n / 2.0)));
      assertClose(q.covariance().multiply(q.gradLogProb(x)), subtract(q.mean(), x), 1e-8);
      assertThat(q.klDivergence(q.withCovariance(q.covariance().times(2))))
          .isCloseTo(0.5 * n * (Math.log(2) - 0.5), within(1e-9 * n));
      double[] unit = createVector(n, i -> i == 4 ? 1 : 0);
      assertClose(
          q.parameterGradient(q.mean()).variance()[4], -0.5 * q.covariance().solve(unit)[4]);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 513})
  void validityDoesNotDependOnTheRoute(int n) {
    Covariance band = Covariance.banded(createFilledVector(n, 2), createFilledVector(n - 1, 0.5));
    Covariance indefinite = Covariance.dense(new double[][] {{1, 2}, {2, 1}});
    Covariance singular = Covariance.semidefinite(new double[][] {{1, 1}, {1, 1}});

    assertThat(Covariance.kronecker(band, indefinite).plusDiagonal(2).logDeterminant()).isNaN();
    assertThat(Covariance.kronecker(band, indefinite).plusDiagonal(4).isPositiveDefinite())
        .isTrue();
    assertThat(
            Covariance.kronecker(band, Covariance.isotropic(2, 1))
                .plusDiagonal(-0.5)
                .isPositiveDefinite())
        .isTrue();
    Covariance belowRounding = Covariance.kronecker(band, singular).plusDiagonal(1e-30);
    assertThat(belowRounding.logDeterminant()).isNaN();
    double[] draw = belowRounding.unwhiten(inputs.nextNormals(2 * n));
    assertClose(draw[0], draw[1]);
  }
}
