package io.github.covary.testkit;

import static io.github.covary.testkit.Matrices.createFilledVector;
import static io.github.covary.testkit.Matrices.createVector;

import java.util.Arrays;

/** The bands of the precision matrices of common Markov models. */
public final class MarkovPrecisions {
  private MarkovPrecisions() {}

  /** Returns Dᵀ D + ridge I, where each row of D applies the {@code stencil} at one index. */
  public static double[][] createDifferencePenalty(int n, double ridge, double... stencil) {
    double[][] bands = new double[stencil.length][];
    Arrays.setAll(bands, k -> new double[n - k]);
    for (int start = 0; start + stencil.length <= n; start++) {
      for (int i = 0; i < stencil.length; i++) {
        for (int j = 0; j <= i; j++) {
          bands[i - j][start + j] += stencil[i] * stencil[j];
        }
      }
    }
    Arrays.setAll(bands[0], i -> bands[0][i] + ridge);
    return bands;
  }

  /** Returns {@code diagonal} I minus the adjacency matrix of a row-major square lattice. */
  public static double[][] createLattice(int side, double diagonal) {
    int n = side * side;
    double[][] bands = new double[side + 1][];
    Arrays.setAll(bands, k -> createFilledVector(n - k, k == 0 ? diagonal : k == side ? -1 : 0));
    bands[1] = createVector(n - 1, i -> (i + 1) % side == 0 ? 0 : -1);
    return bands;
  }

  /** Returns a variance of {@link #createLattice}, from its sine eigenvectors. */
  public static double computeLatticeVariance(int side, double diagonal, int index) {
    double angle = Math.PI / (side + 1);
    int row = index / side + 1;
    int column = index % side + 1;
    double variance = 0;
    for (int a = 1; a <= side; a++) {
      for (int b = 1; b <= side; b++) {
        double entry = 2 * Math.sin(angle * a * row) * Math.sin(angle * b * column) / (side + 1);
        variance += entry * entry / (diagonal - 2 * Math.cos(angle * a) - 2 * Math.cos(angle * b));
      }
    }
    return variance;
  }
}
