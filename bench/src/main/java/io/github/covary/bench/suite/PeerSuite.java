package io.github.covary.bench.suite;

import static io.github.covary.bench.timing.Implementation.COVARY;
import static io.github.covary.bench.timing.Implementation.JAX;
import static io.github.covary.bench.timing.Implementation.MVTNORM;
import static io.github.covary.bench.timing.Implementation.SCIKIT_LEARN;
import static io.github.covary.bench.timing.Implementation.SCIPY;

import io.github.covary.bench.report.Report;
import io.github.covary.bench.timing.BenchmarkRunner;
import io.github.covary.bench.timing.Implementation;
import io.github.covary.bench.timing.Results;
import io.github.covary.bench.timing.Timing;
import io.github.covary.bench.workload.BenchmarkCase;
import java.io.IOException;
import java.util.List;

/** A suite of one table: Covary and its peers on a list of cases. */
record PeerSuite(String title, String caption, List<Implementation> implementations, String cases)
    implements SteadyStateSuite {
  private static final String BOX_CAPTION =
      "The time to a relative error of 1e-3. The box is [−1, 2]ⁿ, under an AR(1) correlation of 0.7. SciPy is omitted above n = 30.";

  static final PeerSuite SERIES =
      new PeerSuite(
          "Bands and series",
          "SciPy calls dpbtrf, dtbtrs, dpbtrs, dtbmv and solve_toeplitz.",
          List.of(COVARY, SCIPY),
          """
          banded100.factor:20000 banded100.whitenOne:20000 banded100.solveOne:20000
          banded100.solve:20000:32
          banded600.factor:20000 banded600.whitenOne:20000 banded600.solveOne:20000
          bandedPrecision.factor:50000 bandedPrecision.logProb:50000
          bandedPrecision100.factor:20000 bandedPrecision100.logProb:20000
          toeplitz.logProbFresh:500 toeplitz.logProbFresh:5000 toeplitz.solveOne:5000
          """);

  static final PeerSuite BOX =
      new PeerSuite(
          "Box probabilities",
          BOX_CAPTION,
          List.of(COVARY, MVTNORM, SCIPY),
          "estimateProbability:30 estimateProbability:25 estimateProbability:10 estimateProbability:5");

  /** A suite of its own, because one call of mvtnorm can take over a minute. */
  static final PeerSuite LARGE_BOX =
      new PeerSuite(
          "A box in 100 dimensions",
          BOX_CAPTION,
          List.of(COVARY, MVTNORM),
          "estimateProbability:100");

  static final PeerSuite CDF =
      new PeerSuite(
          "Normal cdfs",
          "`bivariateLogCdf` is against SciPy's `multivariate_normal.logcdf`. `bivariateLogCdfByUfunc` is the same call against Owen's T formula or SciPy's private ufunc, which have only absolute accuracy.",
          List.of(COVARY, SCIPY, JAX),
          """
          standardNormalCdf:1:1000 standardNormalLogCdf:1:1000 standardNormalQuantile:1:1000
          standardNormalCdf:1:1000000 standardNormalLogCdf:1:1000000
          standardNormalQuantile:1:1000000
          bivariateLogCdf:2:100 bivariateLogCdf:2:10000
          bivariateLogCdfByUfunc:2:100 bivariateLogCdfByUfunc:2:10000
          """);

  static final PeerSuite SOBOL =
      new PeerSuite(
          "Quasi-random draws and p-values",
          "`computeTailProbability` is the chi-square test, and `…OfFit` the F test.",
          List.of(COVARY, SCIPY),
          """
          sampleQuasiRandom:5:262144 sampleQuasiRandom:64:65536 sampleQuasiRandom:365:4096
          computeTailProbability:7:100000 computeTailProbabilityOfFit:7:100000
          """);

  /** Short calls come first: a long one runs too few times for the JIT to finish in its warm-up. */
  static final PeerSuite ESTIMATION =
      new PeerSuite(
          "Estimation",
          "Mixtures have 16 overlapping components. In both libraries, `refineFit` is one EM iteration from the same start, and a pass that scores the result.",
          List.of(COVARY, SCIKIT_LEARN),
          """
          mixtureLogProb:16:50000 refineFitDiagonal:16:50000 refineFit:128:10000 refineFit:16:200000
          fitLedoitWolf:16:200000 fitLedoitWolf:256:4000 fitLedoitWolf:2000:200
          addPoint:16:10000 addPoints:16:10000
          """);

  static final PeerSuite SPECTRAL =
      new PeerSuite(
          "Eigenvalues and the Wasserstein distance",
          "SciPy calls dsyevd for the eigendecomposition, and sqrtm of the covariances' product for the distance. It has no nearest correlation matrix.",
          List.of(COVARY, SCIPY),
          """
          computeEigendecomposition:500 computeEigendecomposition:2000
          computeNearestCorrelation:500 computeWassersteinDistance:2048
          """);

  @Override
  public String getTitle() {
    return title;
  }

  @Override
  public List<BenchmarkCase> listCases() {
    return BenchmarkCase.parseAll(cases);
  }

  @Override
  public void run(BenchmarkRunner runner, Report report) throws IOException, InterruptedException {
    Results results = runner.measure(listCases(), implementations, 1, Timing.DEFAULT);
    report.addTable("Time per call", caption, Tables.createPeerTable(results));
  }
}
