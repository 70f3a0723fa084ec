package io.github.covary.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class MetropolisTest {
  /** Nodes per axis. The spacing, 0.0125, is well below the posterior's standard deviations. */
  private static final int NODE_COUNT = 160;

  @Test
  void chainRejectsInvalidProposalsAndMatchesQuadrature() throws Exception {
    var output = CapturedOutput.capture(Metropolis::main);

    assertThat(output.getText("invalid proposals")).matches("[1-9]\\d{3,4} of 105000");
    double[][] expected = integratePosteriorMoments(Metropolis.generateObservations().toRows());
    assertThat(output.getNumbers("posterior means")).containsExactly(expected[0], within(0.01));
    assertThat(output.getNumbers("posterior standard deviations"))
        .containsExactly(expected[1], within(0.01));
  }

  /** Returns {means, stddevs} by the midpoint rule over [-1, 1]³, without the library. */
  private static double[][] integratePosteriorMoments(double[][] rows) {
    double[][] scatter = new double[3][3];
    for (double[] row : rows) {
      for (int i = 0; i < 9; i++) {
        scatter[i / 3][i % 3] += row[i / 3] * row[i % 3];
      }
    }
    double normalizer = 0;
    double[] means = new double[3];
    double[] secondMoments = new double[3];
    for (int flatIndex = 0; flatIndex < NODE_COUNT * NODE_COUNT * NODE_COUNT; flatIndex++) {
      double[] r = {
        computeNode(flatIndex / NODE_COUNT / NODE_COUNT),
        computeNode(flatIndex / NODE_COUNT % NODE_COUNT),
        computeNode(flatIndex % NODE_COUNT)
      };
      double likelihood = computeLikelihood(r[0], r[1], r[2], scatter, rows.length);
      normalizer += likelihood;
      for (int i = 0; i < 3; i++) {
        means[i] += likelihood * r[i];
        secondMoments[i] += likelihood * r[i] * r[i];
      }
    }
    double[] stddevs = new double[3];
    for (int i = 0; i < 3; i++) {
      means[i] /= normalizer;
      stddevs[i] = Math.sqrt(secondMoments[i] / normalizer - means[i] * means[i]);
    }
    return new double[][] {means, stddevs};
  }

  private static double computeNode(int index) {
    return (2.0 * index + 1) / NODE_COUNT - 1;
  }

  /** |Σ|^(-count / 2) exp(-tr(Σ⁻¹ S) / 2) by cofactors, for Σ₀₁ = a, Σ₀₂ = b and Σ₁₂ = c. */
  private static double computeLikelihood(double a, double b, double c, double[][] s, int count) {
    double determinant = 1 + 2 * a * b * c - a * a - b * b - c * c;
    if (determinant <= 0) {
      return 0;
    }
    double diagonal = (1 - c * c) * s[0][0] + (1 - b * b) * s[1][1] + (1 - a * a) * s[2][2];
    double offDiagonal = (b * c - a) * s[0][1] + (a * c - b) * s[0][2] + (a * b - c) * s[1][2];
    double trace = (diagonal + 2 * offDiagonal) / determinant;
    return Math.exp(-(count * Math.log(determinant) + trace) / 2);
  }
}
