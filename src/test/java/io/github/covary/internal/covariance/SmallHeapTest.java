package io.github.covary.internal.covariance;

import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.testkit.ChildJvm;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class SmallHeapTest {
  private static final RandomKey KEY = RandomKey.of(6);

  @Test
  void hugeStructuresAndBatchesFitInHalfAGigabyte() throws Exception {
    ChildJvm child = ChildJvm.run(List.of(ChildJvm.VECTOR_MODULE, "-Xmx512m"), SmallHeapTest.class);
    assertThat(child.requireSuccessOutput().lines())
        .containsAll(
            Arrays.stream(LargeCovarianceCase.values()).map(LargeCovarianceCase::name).toList());
  }

  public static void main(String[] arguments) {
    aBatchOfOverHalfTheHeapNeedsNoCopy();
    resultsPastTheHeapAreRefused();
    unlikeStructuresNeedNoSquareTemporary();
    for (LargeCovarianceCase largeCase : LargeCovarianceCase.values()) {
      System.out.println(largeCase);
      everyCoreOperationFinishes(largeCase);
    }
  }

  private static void aBatchOfOverHalfTheHeapNeedsNoCopy() {
    Gaussian gaussian = new CovarianceFixtures(1).createDense(36).createGaussian();
    Points batch = Points.allocate(1_000_000, 36);
    gaussian.sampleInto(KEY, 0, batch);
    assertThat(Arrays.stream(gaussian.logProb(batch)).average().orElseThrow())
        .isCloseTo(-gaussian.entropy(), within(5 * Math.sqrt(18 / 1e6)));
  }

  private static void resultsPastTheHeapAreRefused() {
    Gaussian gaussian = Gaussian.standard(10_000);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> gaussian.sample(KEY, 10_000))
        .withMessageContaining("sampleInto");
    assertThatIllegalArgumentException()
        .isThrownBy(gaussian::covarianceMatrix)
        .withMessageContaining("structure");
    assertThatIllegalArgumentException().isThrownBy(() -> Points.allocate(10_000, 10_000));
  }

  /** Even one triangle of an n × n temporary would fill the heap. */
  private static void unlikeStructuresNeedNoSquareTemporary() {
    int n = 12_000;
    double[] variances = new InputGenerator(1).nextPositiveVector(n);
    Gaussian q =
        new Gaussian(new double[n], Covariance.banded(new InputGenerator(2).nextBands(n, 1)));
    Gaussian p = q.withCovariance(Covariance.lowRankPlusDiagonal(new double[n][1], variances));
    assertClose(
        q.klDivergence(p), q.klDivergence(q.withCovariance(Covariance.diagonal(variances))));
  }

  private static void everyCoreOperationFinishes(LargeCovarianceCase largeCase) {
    Covariance covariance = largeCase.createAtFullDimension(new InputGenerator(1));
    int n = covariance.dimension();
    Gaussian q = new Gaussian(new double[n], covariance);
    Gaussian p = q.withCovariance(largeCase.createAtFullDimension(new InputGenerator(2)));
    Points draws = q.sample(KEY, 3);
    double[] x = q.sample(KEY);

    // At these sizes one draw estimates an expectation to within a percent or two.
    assertThat(q.logProb(x)).isCloseTo(-q.entropy(), within(5 * Math.sqrt(n / 2.0)));
    assertClose(q.logProb(draws)[0], q.logProb(x));
    assertThat(Arrays.stream(q.variance()).min().orElseThrow()).isPositive();
    double surprise = Arrays.stream(p.mahalanobisSquared(draws)).average().orElseThrow() / 2;
    double estimate = surprise - n / 2.0 + p.entropy() - q.entropy();
    assertThat(q.klDivergence(p)).isPositive().isCloseTo(estimate, within(0.3 * surprise));
    assertThatIllegalArgumentException().isThrownBy(q::covarianceMatrix);
  }
}
