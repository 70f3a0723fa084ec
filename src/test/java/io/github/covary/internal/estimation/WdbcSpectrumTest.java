package io.github.covary.internal.estimation;

import static io.github.covary.testkit.Matrices.selectEntries;
import static io.github.covary.testkit.SpectralCases.assertRelativelyClose;

import io.github.covary.Gaussian;
import io.github.covary.Points;
import org.junit.jupiter.api.Test;

/** Compares with mpmath at 60 digits, on fits whose condition numbers reach 2e12. */
class WdbcSpectrumTest {
  private final Points data = Wdbc.selectAll();

  @Test
  void principalVariancesKeepTheirDigits() {
    double[] eigenvalues =
        Gaussian.fit(data).covariance().computeEigendecomposition().eigenvalues();
    assertRelativelyClose(
        selectEntries(eigenvalues, 0, 1, 15, 29),
        new double[] {443002.670866901, 7297.25278562232, 6.39144050549451e-4, 7.00763522753472e-7},
        1e-11);
  }

  @Test
  void wassersteinDistancesMatchForFullAndSingularFits() {
    Gaussian malignant = Gaussian.fit(data, Wdbc.createClassIndicator(0));
    Gaussian benign = Gaussian.fit(data, Wdbc.createClassIndicator(1));
    Gaussian rankNine = Gaussian.fit(data.sliceRows(0, 10));
    Gaussian rankNineteen = Gaussian.fit(data.sliceRows(10, 30));
    assertRelativelyClose(
        new double[] {
          malignant.computeWassersteinDistance(benign),
          rankNine.computeWassersteinDistance(rankNineteen)
        },
        new double[] {1124.75153834438, 112.419608577686},
        1e-12);
  }
}
