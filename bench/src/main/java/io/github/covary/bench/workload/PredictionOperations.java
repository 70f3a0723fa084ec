package io.github.covary.bench.workload;

import static io.github.covary.bench.workload.Operation.createOperation;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Gradient;
import io.github.covary.KlGradient;
import io.github.covary.Marginals;
import io.github.covary.Points;
import io.github.covary.Predictor;
import io.github.covary.RandomKey;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** Gaussian-process prediction, smoothing, and the gradients of variational inference. */
final class PredictionOperations {
  private static final RandomKey KEY = RandomKey.of(42);

  /** Draws per variational step. */
  private static final int DRAW_COUNT = 16;

  private PredictionOperations() {}

  static List<Operation> listStructuredOperations() {
    return List.of(
        createOperation(
            "createPredictor",
            Cost::estimateVectorProduct,
            Problem::getPoint,
            Gaussian::createPredictor),
        createOperation(
            "predictMarginals", Cost::estimateBatchProduct, PredictionOperations::prepareMarginals),
        createOperation(
            "predictJoint",
            PredictionOperations::estimateJoint,
            PredictionOperations::prepareJoint),
        createOperation(
            "predictLeaveOneOut",
            benchmarkCase ->
                Cost.estimateFactorization(benchmarkCase)
                    .plus(Cost.estimateVectorProduct(benchmarkCase).times(2)),
            problem ->
                Call.of(
                    createPredictor(problem)::predictLeaveOneOut,
                    PredictionOperations::readMarginals)),
        createOperation(
            "appendObservation", Cost::estimateVectorProduct, PredictionOperations::prepareAppend),
        createOperation(
                "smoothState",
                benchmarkCase -> Cost.estimateCubic(benchmarkCase, 15),
                PredictionOperations::prepareSmoothing)
            .withSquareOperand(),
        createOperation(
                "backpropagateSample",
                benchmarkCase ->
                    Cost.estimateMatrixCopy(benchmarkCase)
                        .plus(Cost.estimateBatchProduct(benchmarkCase)),
                Problem::getPoints,
                (p, gradients) -> p.backpropagateSample(KEY, gradients).cholesky())
            .withSquareOperand(),
        createOperation(
            "computeDirectionalDerivative",
            benchmarkCase -> Cost.estimateFactorization(benchmarkCase).times(2),
            problem -> {
              Gaussian p = problem.createGaussian("p");
              Covariance direction = problem.createCovarianceFactory("q").get();
              double[] x = problem.getPoint();
              return Call.ofDouble(
                  () -> p.parameterGradient(x).computeDirectionalDerivative(direction));
            }));
  }

  private static Predictor createPredictor(Problem problem) {
    return problem.createGaussian("p").createPredictor(problem.getPoint());
  }

  /** Its spectral norm is about 0.1, so that it explains less than any test prior's variance. */
  private static double[] getCrossCovariance(Problem problem) {
    int n = problem.getDimension();
    int m = problem.getPointCount();
    double bound = 0.2 / (Math.sqrt(n) + Math.sqrt(m));
    return problem.getInputs().getUniform("cross_covariance", -bound, bound, m, n);
  }

  private static double[] getTestMean(Problem problem) {
    return problem.getInputs().getUniform("test_mean", -2, 2, problem.getPointCount());
  }

  private static List<Object> readMarginals(Marginals marginals) {
    return List.of(marginals.mean(), marginals.variance());
  }

  private static Call prepareMarginals(Problem problem) {
    Predictor predictor = createPredictor(problem);
    Points cross = Points.wrap(getCrossCovariance(problem), problem.getDimension());
    double[] mean = getTestMean(problem);
    double[] variance = problem.getInputs().getUniform("test_variance", 1, 2, mean.length);
    return Call.of(
        () -> predictor.predictMarginals(cross, mean, variance),
        PredictionOperations::readMarginals);
  }

  private static Cost estimateJoint(BenchmarkCase benchmarkCase) {
    double m = benchmarkCase.pointCount();
    return Cost.estimateBatchProduct(benchmarkCase)
        .plus(new Cost(m * m * (benchmarkCase.dimension() + m / 3), m * m));
  }

  private static Call prepareJoint(Problem problem) {
    Predictor predictor = createPredictor(problem);
    Points cross = Points.wrap(getCrossCovariance(problem), problem.getDimension());
    double[] mean = getTestMean(problem);
    double[] matrix = problem.getInputs().getPositiveDefinite("test_matrix", 1, mean.length);
    return () -> {
      Gaussian posterior =
          predictor.predictJoint(cross, new Gaussian(mean, Covariance.dense(mean.length, matrix)));
      return List.of(posterior.mean(), posterior.covariance().logDeterminant());
    };
  }

  private static Call prepareAppend(Problem problem) {
    Predictor predictor = createPredictor(problem);
    double[] cross = Inputs.splitRows(getCrossCovariance(problem), problem.getDimension())[0];
    return () -> predictor.appendObservation(cross, 0, 2, 1);
  }

  private static Call prepareSmoothing(Problem problem) {
    double[][] f = Inputs.splitRows(problem.getTransitionMatrix(), problem.getDimension());
    Gaussian filtered = problem.createGaussian("p");
    Covariance processNoise = problem.createCovarianceFactory("q").get();
    Gaussian next = filtered.transform(f).plus(processNoise);
    return () -> {
      Gaussian smoothed = filtered.smoothState(f, processNoise, next);
      return List.of(smoothed.mean(), smoothed.covariance().logDeterminant());
    };
  }

  /**
   * The evidence lower bound of n inducing values u and a batch of m targets y ~ N(K Σp⁻¹ u, I),
   * with its gradients in the mean and the Cholesky factor of q. The prior p is factored anew, as
   * after a change of the kernel.
   */
  static Operation createVariationalStep() {
    return createOperation(
        "variationalStep",
        benchmarkCase ->
            Cost.estimateCubic(benchmarkCase, 4.0 / 3)
                .plusFlops(
                    DRAW_COUNT
                        * (6.0 * benchmarkCase.dimension() + 4.0 * benchmarkCase.pointCount())
                        * benchmarkCase.dimension()),
        PredictionOperations::prepareVariationalStep);
  }

  private static Call prepareVariationalStep(Problem problem) {
    int n = problem.getDimension();
    Inputs inputs = problem.getInputs();
    Supplier<Gaussian> prior = problem.createGaussianFactory("p");
    double[] mean = problem.getMean("q");
    double[][] lower = problem.createGaussian("q").covariance().cholesky();
    var likelihood =
        new Likelihood(
            Inputs.splitRows(getCrossCovariance(problem), n),
            inputs.getUniform("targets", -2, 2, problem.getPointCount()));
    // A peer needs the same normals for the same result, and so does not generate them.
    inputs.getOrGenerate(
        "normals",
        new int[] {DRAW_COUNT, n},
        _ -> Gaussian.standard(n).sample(KEY, DRAW_COUNT).data());
    return () -> {
      Gaussian p = prior.get();
      Gaussian q = new Gaussian(mean, Covariance.fromCholesky(lower));
      double[][] weights = p.covariance().solve(q.sample(KEY, DRAW_COUNT)).toRows();
      double[][] weightGradients = new double[DRAW_COUNT][n];
      double logLikelihood = likelihood.computeMean(weights, weightGradients);
      Gradient fit =
          q.backpropagateSample(KEY, p.covariance().solve(Points.copyOf(weightGradients)));
      KlGradient kl = q.klGradient(p);
      double[][] lowerGradient = fit.cholesky();
      double[][] klLowerGradient = kl.q().cholesky();
      for (int i = 0; i < n; i++) {
        addScaled(-1, klLowerGradient[i], lowerGradient[i]);
      }
      return List.of(
          logLikelihood - kl.value(), addScaled(-1, kl.q().mean(), fit.mean()), lowerGradient);
    };
  }

  /** The caller's own part of a step, −½ ‖y − K w‖², in loops that C2 vectorizes. */
  private static final class Likelihood {
    private final double[][] rows;
    private final double[][] columns;
    private final double[] y;

    Likelihood(double[][] rows, double[] y) {
      this.rows = rows;
      this.y = y;
      columns = new double[rows[0].length][y.length];
      for (int i = 0; i < y.length; i++) {
        for (int j = 0; j < columns.length; j++) {
          columns[j][i] = rows[i][j];
        }
      }
    }

    /** Returns the mean over the draws of w, and adds its gradient in each to {@code gradients}. */
    double computeMean(double[][] weights, double[][] gradients) {
      double[][] residuals = new double[weights.length][];
      Arrays.setAll(residuals, _ -> y.clone());
      addProduct(-1, weights, columns, residuals);
      addProduct(1.0 / weights.length, residuals, rows, gradients);
      double sum = 0;
      for (double[] residual : residuals) {
        for (double entry : residual) {
          sum -= 0.5 * entry * entry;
        }
      }
      return sum / weights.length;
    }

    /** c += factor a b. Four rows of b share each pass over a row of c. */
    private static void addProduct(double factor, double[][] a, double[][] b, double[][] c) {
      int k = 0;
      for (; k + 4 <= b.length; k += 4) {
        for (int i = 0; i < a.length; i++) {
          addFourRows(factor, a[i], b, k, c[i]);
        }
      }
      for (; k < b.length; k++) {
        for (int i = 0; i < a.length; i++) {
          addScaled(factor * a[i][k], b[k], c[i]);
        }
      }
    }

    private static void addFourRows(double factor, double[] a, double[][] b, int k, double[] sum) {
      double a0 = factor * a[k];
      double a1 = factor * a[k + 1];
      double a2 = factor * a[k + 2];
      double a3 = factor * a[k + 3];
      double[] b0 = b[k];
      double[] b1 = b[k + 1];
      double[] b2 = b[k + 2];
      double[] b3 = b[k + 3];
      for (int j = 0; j < sum.length; j++) {
        sum[j] += (a0 * b0[j] + a1 * b1[j]) + (a2 * b2[j] + a3 * b3[j]);
      }
    }
  }

  /** Adds factor x to {@code sum}, and returns that array. */
  private static double[] addScaled(double factor, double[] x, double[] sum) {
    for (int i = 0; i < sum.length; i++) {
      sum[i] += factor * x[i];
    }
    return sum;
  }
}
