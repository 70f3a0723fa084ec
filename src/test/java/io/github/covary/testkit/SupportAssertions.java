package io.github.covary.testkit;

import static io.github.covary.testkit.Matrices.*;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static io.github.covary.testkit.NumericAssertions.assertMoments;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.Gaussian;
import io.github.covary.RandomKey;

/** Compares a Gaussian of any rank with its dense reference, restricted to the support. */
public final class SupportAssertions {
  private SupportAssertions() {}

  public static void assertHasDensityOnItsSupport(Gaussian actual, Oracle expected) {
    int n = actual.dimension();
    RangeBasis support = new RangeBasis(expected.covariance());
    Oracle restricted = support.restrictOracle(expected);
    double[][] draws = actual.sample(RandomKey.of(1), 20).toRows();

    assertMoments(actual, expected);
    assertThat(actual.covariance().rank()).isEqualTo(support.getRank());
    assertThat(actual.covariance().isPositiveDefinite()).isEqualTo(support.getRank() == n);
    assertClose(new double[] {actual.entropy()}, new double[] {restricted.entropy()}, 1e-9);
    double[] expectedLogProbs =
        createVector(20, i -> restricted.logProb(support.computeCoordinates(draws[i])));
    assertClose(actual.logProb(draws), expectedLogProbs, 1e-9);
    assertClose(createVector(20, i -> actual.logProb(draws[i])), expectedLogProbs, 1e-9);

    double[] offset = subtract(draws[0], expected.mean());
    assertClose(support.projectVector(offset), offset);
    if (support.getRank() < n) {
      double[] direction = new InputGenerator(-1).nextNormals(n);
      double[] offSupportPoint =
          add(draws[0], scale(1e-3, subtract(direction, support.projectVector(direction))));
      assertThat(actual.logProb(offSupportPoint)).isEqualTo(Double.NEGATIVE_INFINITY);
    }
  }
}
