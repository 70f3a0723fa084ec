package io.github.covary.internal.probability;

import static io.github.covary.internal.probability.BoxCase.*;
import static io.github.covary.testkit.Matrices.*;
import static java.lang.Double.NEGATIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import io.github.covary.Covariance;
import io.github.covary.RandomKey;
import io.github.covary.StandardNormal;
import io.github.covary.testkit.ChildJvm;
import java.util.List;
import org.junit.jupiter.api.Test;

class LargeBoxTest {
  @Test
  void largeDenseAndFactorBoxesFitInHalfAGigabyte() throws Exception {
    ChildJvm child = ChildJvm.run(List.of(ChildJvm.VECTOR_MODULE, "-Xmx512m"), LargeBoxTest.class);
    assertThat(child.requireSuccessOutput()).contains("finished");
  }

  public static void main(String[] arguments) {
    BoxCase dense = createCube(createEquicorrelated(1000, 0.5), NEGATIVE_INFINITY, 0);
    assertThat(dense.estimateProbability(0.05, 1 << 14, 0).logProbability())
        .isCloseTo(-Math.log(1001), within(0.1));

    // Each of three independent groups loads on its own factor.
    int n = 100_002;
    Covariance covariance =
        Covariance.lowRankPlusDiagonal(
            createMatrix(n, 3, (i, j) -> i % 3 == j ? 1 : 0), createFilledVector(n, 1));
    BoxCase factors = createCube(covariance, NEGATIVE_INFINITY, 3);
    double expected =
        3 * computeLogExpectation(z -> n / 3.0 * StandardNormal.computeLogCdf(3 - z), -8, 2);
    assertThat(factors.estimateProbability(0.05, 256, 0).logProbability())
        .isCloseTo(expected, within(0.1));
    assertThat(factors.containsPoint(factors.truncateToBox().sample(RandomKey.of(1)))).isTrue();
    assertThatIllegalArgumentException().isThrownBy(factors.truncateToBox()::estimateMoments);
    System.out.println("finished");
  }
}
