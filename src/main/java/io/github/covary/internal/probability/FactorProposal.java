package io.github.covary.internal.probability;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.decomposition.Cholesky;
import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.decomposition.Triangularization;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.special.SpecialFunctions;
import java.util.Arrays;
import java.util.List;

/**
 * Draws the factors of a box that has only noisy rows. Many rows concentrate the factors, so a tilt
 * alone would waste most points. With a standard normal t, z = center + S (t + c t³), entry by
 * entry in the parentheses.
 */
final class FactorProposal implements Proposal {
  /** A uniform, a quantile and a logarithm, in the units of the cost model. */
  private static final double FLOPS_PER_FACTOR = 250;

  /**
   * The c for one factor. Any c > 0 bounds the weights of a log-concave target, and this one covers
   * the skew of a one-sided box. It falls with more factors, since each pays for it in variance.
   */
  private static final double CUBIC_COEFFICIENT = 0.08;

  /** The fraction of c that suits a nearly normal target. */
  private static final double LIGHT_TAIL_RATIO = 0.125;

  /** A round can widen each axis about threefold. */
  private static final int MAX_ADAPTATION_COUNT = 12;

  /** A smaller change of the log-volume is the noise of the trial points. */
  private static final double MIN_LOG_GROWTH = 0.2;

  /** Keeps an adapted proposal from collapsing when a few weights dominate. */
  private static final double RETAINED_SCALE = 0.3;

  /** An axis is scaled by where the log-density has fallen by this: 2 σ for a normal. */
  private static final double PROBE_DROP = 2;

  /** Probes lie at 2ˡ times this many of the Laplace approximation's standard deviations. */
  private static final double MIN_PROBE_DISTANCE = 0x1p-4;

  private final Constraints noisy;
  private final double[] center;
  private final PackedMatrix scale;
  private final double logDeterminant;
  private final double cubicCoefficient;

  /** {@code scale} is triangular. */
  private FactorProposal(
      Constraints noisy, double[] center, PackedMatrix scale, double cubicCoefficient) {
    this.noisy = noisy;
    this.center = center;
    this.scale = scale;
    this.cubicCoefficient = cubicCoefficient;
    double sum = 0;
    for (double entry : scale.getDiagonal()) {
      sum += SpecialFunctions.log(Math.abs(entry));
    }
    logDeterminant = sum;
  }

  /** Starts from the Laplace approximation, and fits each axis to the target on both sides. */
  static FactorProposal fromMode(Constraints noisy, MinimaxTilt tilt) {
    PackedMatrix axes = computeAxes(tilt.factorizeHessian());
    int factorCount = axes.getRowCount();
    double[] center = tilt.getPoint();
    double[] axisScales = new double[factorCount];
    try (PointBlock block = new PointBlock(factorCount)) {
      for (int j = 0; j < factorCount; j++) {
        double[] axis = axes.getRow(j);
        double forward = findDropDistance(noisy, tilt, axis, block);
        double backward = findDropDistance(noisy, tilt, Vectors.scale(-1, axis), block);
        axisScales[j] = (forward + backward) / 4;
        center = Vectors.addScaled(center, (forward - backward) / 4, axis);
      }
    }
    return createHeavyTailed(noisy, center, axes.scaleRows(axisScales).transpose());
  }

  /** Returns two proposals with about the factors' moments: for a skewed and a normal target. */
  static List<Proposal> createFromSites(Constraints noisy, SiteApproximation sites) {
    PackedMatrix scale = computeAxes(sites.factorizePrecision()).transpose();
    FactorProposal heavy = createHeavyTailed(noisy, sites.getMean(), scale);
    return List.of(
        heavy,
        new FactorProposal(noisy, heavy.center, scale, LIGHT_TAIL_RATIO * heavy.cubicCoefficient));
  }

  private static FactorProposal createHeavyTailed(
      Constraints noisy, double[] center, PackedMatrix scale) {
    return new FactorProposal(noisy, center, scale, CUBIC_COEFFICIENT / Math.sqrt(center.length));
  }

  /**
   * Moves to the weighted moments of trial points until the volume stops growing. Rows with little
   * noise bound the factors by a polytope, whose size no local approximation shows.
   */
  FactorProposal adaptToTrialPoints(IntegrationSettings trialSettings) {
    FactorProposal current = this;
    double growth = Double.POSITIVE_INFINITY;
    for (int round = 0; round < MAX_ADAPTATION_COUNT && growth > MIN_LOG_GROWTH; round++) {
      IntegrationSettings settings = trialSettings.deriveForBlock(round, Double.POSITIVE_INFINITY);
      MomentIntegrator moments = new MomentIntegrator(current, settings);
      SymmetricMatrix retained = Gram.computeProduct(current.scale.scaleCopy(RETAINED_SCALE));
      CholeskyResult<TriangularMatrix> cholesky =
          Cholesky.factorize(moments.computeCovariance().plus(retained));
      if (cholesky.findFailureIndex() >= 0) {
        break;
      }
      FactorProposal next =
          createHeavyTailed(noisy, moments.computeMean(), cholesky.getFactor().getMatrix());
      growth = Math.abs(next.logDeterminant - current.logDeterminant);
      current = next;
    }
    return current;
  }

  /**
   * Returns a normal proposal with the least curvature that the target has anywhere. A row has its
   * least where its interval is centered, and none if it is one-sided.
   */
  static Envelope createEnvelope(Constraints noisy, MinimaxTilt tilt) {
    double[] curvatures =
        Arrays.stream(noisy.widths())
            .map(width -> 1 - TruncatedNormal.fromInterval(-width / 2, width / 2, width).variance())
            .toArray();
    double[] gradient = tilt.computeGradient();
    TriangularMatrix lower =
        Triangularization.computeLowerFactor(
            PackedMatrix.createIdentity(gradient.length), noisy.computeCurvatureRoot(curvatures));
    double[] step = gradient.clone();
    MinimaxTilt.solveInPlace(lower, step);
    FactorProposal proposal =
        new FactorProposal(
            noisy, Vectors.add(tilt.getPoint(), step), computeAxes(lower).transpose(), 0);
    return new Envelope(
        proposal, tilt.getObjective() + Norms.dot(gradient, step) / 2 + proposal.logDeterminant);
  }

  /** Returns the rows of −L⁻¹, which are conjugate directions of unit curvature under L Lᵀ. */
  private static PackedMatrix computeAxes(TriangularMatrix lower) {
    int size = lower.getSize();
    return PackedMatrix.createIdentity(size)
        .mapRows(lower::solveTransposedNegated, (double) size * size);
  }

  /** Returns how many times {@code axis} lowers the log-density from the mode by PROBE_DROP. */
  private static double findDropDistance(
      Constraints noisy, MinimaxTilt tilt, double[] axis, PointBlock block) {
    block.resetLanes(TILE);
    for (int j = 0; j < axis.length; j++) {
      for (int l = 0; l < TILE; l++) {
        block.variables[j * TILE + l] =
            tilt.getPoint()[j] + Math.scalb(MIN_PROBE_DISTANCE, l) * axis[j];
      }
    }
    addLogTarget(noisy, block);
    double previousRoot = 0;
    double previousDistance = 0;
    for (int l = 0; l < TILE; l++) {
      // For a normal target, the square root of the drop is linear in the distance.
      double root = Math.sqrt(Math.max(0, tilt.getObjective() - block.logWeights[l]) / PROBE_DROP);
      double distance = Math.scalb(MIN_PROBE_DISTANCE, l);
      if (root >= 1) {
        return previousDistance
            + (distance - previousDistance) * (1 - previousRoot) / (root - previousRoot);
      }
      previousRoot = root;
      previousDistance = distance;
    }
    return previousDistance;
  }

  /** Adds −‖z‖² / 2 and the log-probability of the rows to each log-weight. */
  private static void addLogTarget(Constraints noisy, PointBlock block) {
    for (int j = 0; j < noisy.matrix().getColumnCount(); j++) {
      for (int l = 0; l < block.getLaneCount(); l++) {
        double z = block.getVariable(j, l);
        block.logWeights[l] -= z * z / 2;
      }
    }
    NoisyRows.addLogProbabilities(noisy, block);
  }

  @Override
  public int getVariableCount() {
    return center.length;
  }

  @Override
  public double estimateFlops() {
    return center.length * (FLOPS_PER_FACTOR + 2 * center.length) + NoisyRows.estimateFlops(noisy);
  }

  @Override
  public void generatePoints(UniformSource uniforms, PointBlock block) {
    int laneCount = block.getLaneCount();
    double[] values = block.offsets;
    double[] slopes = block.products;
    Arrays.fill(block.logWeights, logDeterminant);
    for (int j = 0; j < center.length; j++) {
      uniforms.fillVariable(j, values);
      SpecialFunctions.computeQuantile(values, 0, values, 0, laneCount);
      for (int l = 0; l < laneCount; l++) {
        slopes[l] = 1 + 3 * cubicCoefficient * values[l] * values[l];
      }
      SpecialFunctions.log(slopes, 0, slopes, 0, laneCount);
      for (int l = 0; l < laneCount; l++) {
        double square = values[l] * values[l];
        block.logWeights[l] += square / 2 + slopes[l];
        values[l] *= 1 + cubicCoefficient * square;
      }
      block.setVariable(j, values);
    }
    for (int p = 0; p < block.getPanelCount(); p++) {
      int offset = block.getPanelOffset(p);
      scale.multiply(false, center.length, block.variables, offset, TILE);
      for (int i = 0; i < center.length * TILE; i++) {
        block.variables[offset + i] += center[i / TILE];
      }
    }
    addLogTarget(noisy, block);
  }
}
