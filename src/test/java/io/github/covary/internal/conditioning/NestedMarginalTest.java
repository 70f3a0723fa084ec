package io.github.covary.internal.conditioning;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.testkit.InputGenerator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Marginals of products and blocks keep eigenvalues that their entries round away, at any size. */
@Tag("backend")
class NestedMarginalTest {
  private static final Covariance NEARLY_SINGULAR =
      Covariance.fromCholesky(new double[][] {{1, 0}, {1, 1e-9}});
  private static final double LOG_DETERMINANT = 2 * Math.log(1e-9);

  private static Covariance selectMarginal(Covariance covariance, int... indices) {
    return new Gaussian(new double[covariance.dimension()], covariance)
        .marginal(indices)
        .covariance();
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 200_000, 1_500_000})
  void marginalKeepsSmallEigenvalues(int size) {
    Covariance identity = Covariance.isotropic(size, 1);
    Covariance product = Covariance.kronecker(identity, NEARLY_SINGULAR);
    Covariance swapped = Covariance.kronecker(NEARLY_SINGULAR, identity);
    Covariance blocks = Covariance.blockDiagonal(NEARLY_SINGULAR, identity, product);

    assertClose(selectMarginal(product, 0, 1).logDeterminant(), LOG_DETERMINANT);
    assertClose(selectMarginal(product, 1, 4, 0).logDeterminant(), LOG_DETERMINANT);
    assertClose(selectMarginal(product, 0, 2, 1, 3).logDeterminant(), 2 * LOG_DETERMINANT);
    assertClose(selectMarginal(swapped, size + 1, 2, 1).logDeterminant(), LOG_DETERMINANT);
    assertClose(
        selectMarginal(blocks, 0, size + 2, 3, 1, size + 3).logDeterminant(), 2 * LOG_DETERMINANT);
    assertClose(
        selectMarginal(Covariance.kronecker(Covariance.isotropic(2, 1), product), 1, 2 * size, 0)
            .logDeterminant(),
        LOG_DETERMINANT);
    assertClose(
        selectMarginal(product.plusDiagonal(1e-18), 1, 4, 0).logDeterminant(), Math.log(3e-18));
  }

  @Test
  void scatteredMarginalOfIllConditionedFactorsMatchesTheFullRoot() {
    InputGenerator inputs = new InputGenerator(4);
    double[][] lower = createMatrix(14, 14, (i, j) -> j > i ? 0 : j == 0 ? 1 : 1e-9 * (1 + j));
    Covariance product =
        Covariance.kronecker(
            Covariance.fromCholesky(lower),
            Covariance.dense(inputs.nextPositiveDefiniteMatrix(15)));
    int[] indices = inputs.nextDistinctIndices(40, 210);
    Covariance expected = selectMarginal(Covariance.fromCholesky(product.cholesky()), indices);
    Covariance actual = selectMarginal(product, indices);

    assertThat(actual.logDeterminant()).isCloseTo(expected.logDeterminant(), within(1e-4));
    assertClose(actual.toMatrix(), expected.toMatrix());
  }

  @Test
  void largeGridMarginalStaysAProduct() {
    InputGenerator inputs = new InputGenerator(5);
    Covariance band = Covariance.banded(inputs.nextBands(100_000, 1));
    Covariance outputs = Covariance.dense(inputs.nextPositiveDefiniteMatrix(3));
    int[] indices =
        IntStream.range(0, 100_000).map(i -> i / 2 * 3 + (i % 2 == 0 ? 2 : 0)).toArray();
    Covariance expected =
        Covariance.kronecker(
            selectMarginal(band, IntStream.range(0, 50_000).toArray()),
            selectMarginal(outputs, 2, 0));
    Covariance product = Covariance.kronecker(band, outputs);

    assertThat(selectMarginal(product, indices)).isEqualTo(expected);
    assertThat(selectMarginal(product.plusDiagonal(2), indices))
        .isEqualTo(expected.plusDiagonal(2));
  }
}
