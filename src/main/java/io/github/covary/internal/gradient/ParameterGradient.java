package io.github.covary.internal.gradient;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseOperation;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.io.PointReader;
import io.github.covary.internal.io.PointWriter;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PanelMap;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.random.NormalSource;
import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.Workspace;
import io.github.covary.internal.sampling.Sampler;
import java.util.List;
import java.util.stream.IntStream;

/** A gradient with respect to a mean and a covariance; the latter is G = ±½ (T₀ − T₁ − T₂ …). */
public final class ParameterGradient {
  /** The gradients and normals of a sample, and the copies of them that a view of G takes. */
  private static final double SAMPLE_COPY_COUNT = 5;

  private final CovarianceMatrix covariance;

  /** The other argument of a divergence; otherwise the same. */
  private final CovarianceMatrix otherCovariance;

  private final Factorization factorization;
  private final double[] mean;
  private final List<GradientTerm> terms;
  private final double sign;

  /** The gradients of one divergence. */
  public record KlGradients(ParameterGradient q, ParameterGradient p) {}

  /** The lower half of a square matrix, TILE columns at a time. */
  @FunctionalInterface
  interface ColumnPanels {
    /** Sets a panel to the columns from {@code first} on, in the rows from {@code first} on. */
    void fillPanel(int first, double[] panel);
  }

  private ParameterGradient(Moments gaussian, Moments other, double[] mean, GradientTerm... terms) {
    this(1, gaussian, other, mean, terms);
  }

  private ParameterGradient(
      double sign, Moments gaussian, Moments other, double[] mean, GradientTerm... terms) {
    this.sign = sign;
    this.covariance = gaussian.covariance();
    this.otherCovariance = other.covariance();
    this.factorization = covariance.getFactorization();
    this.mean = mean;
    this.terms = List.of(terms);
  }

  /** With α = Σ⁻¹ (x − μ): α for the mean, and G = ½ (α αᵀ − Σ⁻¹). */
  public static ParameterGradient ofLogProb(Moments gaussian, double[] x) {
    Factorization factorization = gaussian.covariance().requirePositiveDefinite("covariance");
    double[] alpha = factorization.solveCopy(Vectors.subtract(x, gaussian.mean()));
    return new ParameterGradient(
        gaussian,
        gaussian,
        alpha,
        new OuterProductTerm(gaussian.covariance(), alpha),
        new InverseTerm(gaussian.covariance()));
  }

  /**
   * The mean of {@link #ofLogProb} over any x with the given moments, m and C. With α = Σ⁻¹ (m −
   * μ): α for the mean, and G = −½ (Σ⁻¹ − Σ⁻¹ C Σ⁻¹ − α αᵀ).
   */
  public static ParameterGradient ofMeanLogProb(Moments gaussian, Moments x) {
    Factorization factorization = gaussian.covariance().requirePositiveDefinite("covariance");
    double[] alpha = factorization.solveCopy(Vectors.subtract(x.mean(), gaussian.mean()));
    CongruenceTerm congruence = new CongruenceTerm(gaussian.covariance(), x.covariance());
    return new ParameterGradient(
        -1,
        gaussian,
        x,
        alpha,
        congruence.getInverse(),
        congruence,
        new OuterProductTerm(gaussian.covariance(), alpha));
  }

  /** With α = P⁻¹ (μq − μp): ½ (P⁻¹ − Q⁻¹) for q, and ½ (P⁻¹ − P⁻¹ Q P⁻¹ − α αᵀ) for p. */
  public static KlGradients ofKl(Moments q, Moments p) {
    q.covariance().requirePositiveDefinite("the covariance of this Gaussian, q,");
    Factorization factorizationP = p.covariance().requirePositiveDefinite("the covariance of p");
    double[] alpha = factorizationP.solveCopy(Vectors.subtract(q.mean(), p.mean()));
    CongruenceTerm congruence = new CongruenceTerm(p.covariance(), q.covariance());
    GradientTerm inverseP = congruence.getInverse();
    return new KlGradients(
        new ParameterGradient(q, p, alpha, inverseP, new InverseTerm(q.covariance())),
        new ParameterGradient(
            p,
            q,
            Vectors.scale(-1, alpha),
            inverseP,
            congruence,
            new OuterProductTerm(p.covariance(), alpha)));
  }

  /**
   * The pullback of one gradient per draw through the draws μ + R z, for the source's normals z.
   */
  public static ParameterGradient ofSample(
      Moments gaussian, NormalSource source, PointReader drawGradients) {
    gaussian.covariance().requirePositiveDefinite("covariance");
    int n = gaussian.mean().length;
    int count = drawGradients.getRowCount();
    String advice = "backpropagate fewer draws per call, or raise -Xmx";
    int length = AllocationLimits.requireArrayLength((long) count * n, count, n, advice);
    AllocationLimits.requirePeak(
        "backpropagateSample",
        count + " draws",
        SAMPLE_COPY_COUNT * length,
        drawGradients.getHeapLength(),
        advice);
    double[] gradients = new double[length];
    double[] buffer = new double[n];
    double[] sum = new double[n];
    for (int i = 0; i < count; i++) {
      System.arraycopy(
          drawGradients.readRow(i, buffer), drawGradients.getOffset(i), gradients, i * n, n);
      Kernels.getVector().axpy(1, gradients, i * n, sum, 0, sum, 0, n);
    }
    double[] normals =
        Sampler.sampleBatch(new double[n], DiagonalCovariance.ofIsotropic(n, 1), source, count);
    return new ParameterGradient(
        gaussian, gaussian, sum, new SamplePullback(gaussian.covariance(), gradients, normals));
  }

  /** The gradient with respect to each point instead: −Σ⁻¹ (x − μ). */
  public static void computePointGradients(Moments gaussian, PointReader points, PointWriter out) {
    Factorization factorization = gaussian.covariance().requirePositiveDefinite("covariance");
    PanelMap gradient =
        (x, offset, width) -> {
          PanelOperations.negate(x, offset, factorization.getDimension() * width);
          factorization.solve(x, offset, width);
        };
    PanelLoop.mapRows(
        gradient,
        factorization.getCost().plusFlops(factorization.getCost().flops()),
        factorization.getMaxPanelCount(),
        points,
        gaussian.mean(),
        out);
  }

  private double getWeight(int term) {
    return sign * (term == 0 ? 0.5 : -0.5);
  }

  public int getDimension() {
    return mean.length;
  }

  public double[] getMeanGradient() {
    return mean.clone();
  }

  public double[][] computeCovarianceGradient() {
    DenseOperation.GRADIENT_COVARIANCE.requireHeap(covariance, otherCovariance);
    SymmetricMatrix sum = terms.get(0).toMatrix().scaleCopy(getWeight(0));
    for (int t = 1; t < terms.size(); t++) {
      sum.addScaled(getWeight(t), terms.get(t).toMatrix());
    }
    return sum.toRows();
  }

  public double[] computeVarianceGradient() {
    double[] sum = new double[getDimension()];
    for (int t = 0; t < terms.size(); t++) {
      sum = Vectors.addScaled(sum, getWeight(t), terms.get(t).computeDiagonal());
    }
    return sum;
  }

  /** Returns tr(G direction). */
  public double computeDirectionalDerivative(CovarianceMatrix direction) {
    double sum = 0;
    for (int t = 0; t < terms.size(); t++) {
      sum += getWeight(t) * TermTraces.computeTrace(terms.get(t), direction);
    }
    return sum;
  }

  public void multiply(PointReader in, PointWriter out) {
    PanelLoop.mapRows(
        (x, offset, width) -> sumTerms(0, true, x, offset, width),
        factorization.getCost().plusFlops(estimateFlops()),
        in,
        null,
        out);
  }

  private double estimateFlops() {
    return terms.stream().mapToDouble(term -> term.getCost().flops()).sum();
  }

  private boolean isPrecisionTerm(int term) {
    return terms.get(term) instanceof InverseTerm inverse
        && inverse.getCovariance().getFactorization().equals(factorization);
  }

  /** Sets the rows from {@code first} on to those of G x, for an x that is zero before them. */
  private void sumTerms(
      int first, boolean includesPrecisionTerm, double[] x, int offset, int width) {
    int start = first * width;
    int length = getDimension() * width;
    Workspace workspace = Workspace.getForCurrentThread();
    double[] sum = PanelOperations.acquireZeros(workspace, length - start);
    double[] product = workspace.acquire(length);
    for (int t = 0; t < terms.size(); t++) {
      if (includesPrecisionTerm || !isPrecisionTerm(t)) {
        System.arraycopy(x, offset, product, 0, length);
        terms.get(t).multiplyTrailing(first, product, width);
        Kernels.getVector().axpy(getWeight(t), product, start, sum, 0, sum, 0, length - start);
      }
    }
    System.arraycopy(sum, 0, x, offset + start, length - start);
    workspace.release();
    workspace.release();
  }

  /** The lower half of 2 G L. */
  public double[][] computeCholeskyGradient() {
    DenseOperation.GRADIENT_CHOLESKY.requireHeap(covariance, otherCovariance);
    int n = getDimension();
    return terms.getFirst() instanceof SamplePullback sample
            && factorization.getDenseTriangle() != null
        ? collectLowerHalf(sample.createRootGradient(), (double) n * n * sample.getDrawCount())
        : collectLowerHalf(createFactorProduct(), n * estimateFlops() / 3);
  }

  private double[][] collectLowerHalf(ColumnPanels columns, double flops) {
    int n = getDimension();
    double[][] rows = new double[n][n];
    Parallel.run(
        Math.ceilDiv(n, TILE),
        flops,
        (from, to) -> {
          Workspace workspace = Workspace.getForCurrentThread();
          double[] panel = workspace.acquire(n * TILE);
          for (int first = from * TILE; first < to * TILE; first += TILE) {
            columns.fillPanel(first, panel);
            for (int i = first; i < n; i++) {
              System.arraycopy(panel, i * TILE, rows[i], first, Math.min(TILE, i - first + 1));
            }
          }
          workspace.release();
        });
    return rows;
  }

  /**
   * Returns the columns of 2 G L, on and below the diagonal only. There, Σ⁻¹ L = L⁻ᵀ is diagonal.
   */
  private ColumnPanels createFactorProduct() {
    TriangularMatrix lower = factorization.toLowerFactor();
    double precisionWeight =
        IntStream.range(0, terms.size())
            .filter(this::isPrecisionTerm)
            .mapToDouble(this::getWeight)
            .sum();
    return (first, panel) -> {
      lower.getMatrix().copyColumnPanel(first / TILE, panel);
      sumTerms(first, false, panel, 0, TILE);
      for (int i = first; i < Math.min(first + TILE, getDimension()); i++) {
        panel[i * TILE + i - first] += precisionWeight / lower.getDiagonalEntry(i);
      }
      int length = (getDimension() - first) * TILE;
      Kernels.getVector().scal(2, panel, first * TILE, panel, first * TILE, length);
    };
  }
}
