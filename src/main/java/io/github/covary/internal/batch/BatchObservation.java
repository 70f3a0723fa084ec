package io.github.covary.internal.batch;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.conditioning.Measurements;
import io.github.covary.internal.conditioning.Posterior;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.density.Density;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.io.PointReader;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.InterleavedKernels;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Observes y = H x + noise for each member x, by Carlson's update in the lanes. */
public final class BatchObservation {
  /** Carlson's update takes 4 n² flops per measurement, at about a third of gemm's rate. */
  private static final double FLOPS_PER_ENTRY = 12;

  private final Members prior;
  private final RowMajorView h;
  private final PointReader y;
  private final CovarianceMatrix noise;
  private final boolean @Nullable [] isObserved;
  private final double[] logEvidence;

  /** Null if no member can be updated in the lanes. */
  private final @Nullable LaneOperands operands;

  /**
   * Throws if the noise is indefinite.
   *
   * @param isObserved null if every member is
   */
  public BatchObservation(
      Members prior,
      RowMajorView h,
      PointReader y,
      CovarianceMatrix noise,
      boolean @Nullable [] isObserved) {
    this.prior = prior;
    this.h = h;
    this.y = y;
    this.noise = noise;
    this.isObserved = isObserved;
    logEvidence = new double[prior.getCount()];
    int[] kept = Measurements.findInformative(new double[h.getRowCount()], noise);
    Factorization root =
        kept != null && kept.length == 0
            ? null
            : (kept == null ? noise : noise.selectMarginal(kept)).requireSemidefinite("noise");
    operands =
        root != null && root.isPositiveDefinite() && MemberPanel.hasLanes(prior.getDimension())
            ? new LaneOperands(kept, root)
            : null;
  }

  /** Returns the posteriors, and sets {@link #getLogEvidence}. */
  public Members computePosterior() {
    int n = prior.getDimension();
    double flops = prior.estimateReadFlops() + FLOPS_PER_ENTRY * n * n * h.getRowCount();
    return new Members(
        n,
        prior.getCount(),
        y.callWithAccess(() -> Members.createPanels(n, prior.getCount(), flops, this::fillPanel)));
  }

  public double[] getLogEvidence() {
    return logEvidence;
  }

  private void fillPanel(MemberPanel out, Workspace workspace) {
    MemberPanel panel = prior.readPanel(out.firstMember, workspace);
    int observedLanes = out.getMemberLanes();
    for (int l = 0; isObserved != null && l < out.memberCount; l++) {
      observedLanes ^= isObserved[out.firstMember + l] ? 0 : 1 << l;
    }
    int updatedLanes =
        operands == null ? 0 : operands.updateLanes(panel, observedLanes, out, workspace);
    out.factorLanes = updatedLanes;
    out.copyMembers(panel, out.getMemberLanes() & ~observedLanes);
    MemberLoop.forEachLane(
        out,
        observedLanes & ~updatedLanes,
        lane -> {
          double[] values = new double[y.getRowLength()];
          y.packPanel(out.firstMember + lane, 1, null, values, 1);
          Posterior posterior = Measurements.observe(panel.getMember(lane), h, values, noise);
          out.setMember(lane, posterior.moments());
          logEvidence[out.firstMember + lane] = posterior.logEvidence();
        });
  }

  /** The measurements of finite noise variance, in the layouts of the kernels. */
  private final class LaneOperands {
    private final int @Nullable [] kept;
    private final Factorization noiseRoot;
    private final double[] rowMajor;
    private final double[] whitenedRowMajor;
    private final double logNormalizer;

    LaneOperands(int @Nullable [] kept, Factorization noiseRoot) {
      this.kept = kept;
      this.noiseRoot = noiseRoot;
      PackedMatrix rows = PackedMatrix.of(kept == null ? h : h.selectRows(kept));
      rowMajor = rows.toRowMajor();
      whitenedRowMajor =
          noiseRoot.applyToRows(Factorization::whiten, rows.transpose()).transpose().toRowMajor();
      logNormalizer = Density.computeLogNormalizer(noiseRoot);
    }

    /** Returns the observed lanes with finite results, and sets their log-evidence. */
    int updateLanes(MemberPanel panel, int observedLanes, MemberPanel out, Workspace workspace) {
      LaneFactors factors = LaneFactors.fromPanel(panel, workspace);
      if ((factors.lanes() & observedLanes) == 0) {
        return 0;
      }
      int n = panel.dimension;
      InterleavedKernels kernels = Kernels.getInterleaved();
      double[] innovations = acquireInnovations(panel, workspace);
      double[] work = workspace.acquire((3 * n + 1) * TILE);
      double[] evidence = workspace.acquire(2 * TILE);
      Arrays.fill(evidence, 0, TILE, 0);
      Arrays.fill(evidence, TILE, 2 * TILE, 1);
      for (int i = 0; i < noiseRoot.getDimension(); i++) {
        double[] lower = i == 0 ? factors.lower() : out.triangles;
        kernels.applyObservation(
            whitenedRowMajor,
            i * n,
            n,
            innovations,
            i * TILE,
            lower,
            out.triangles,
            out.means,
            evidence,
            work);
      }
      Kernels.getVector().axpy(1, panel.means, 0, out.means, 0, out.means, 0, n * TILE);
      Kernels.getSpecial().log(evidence, TILE, evidence, TILE, TILE);
      int lanes =
          factors.lanes()
              & observedLanes
              & Lanes.findFinite(evidence, 2)
              & Lanes.findFinite(out.means, n);
      for (int l = 0; l < out.memberCount; l++) {
        logEvidence[out.firstMember + l] =
            Lanes.contains(lanes, l) ? logNormalizer - evidence[TILE + l] - 0.5 * evidence[l] : 0;
      }
      return lanes;
    }

    /** Returns the whitened y − H μ. */
    private double[] acquireInnovations(MemberPanel panel, Workspace workspace) {
      int n = panel.dimension;
      int rowCount = noiseRoot.getDimension();
      double[] values = workspace.acquire(y.getRowLength() * TILE);
      y.packPanel(panel.firstMember, panel.memberCount, null, values, TILE);
      if (kept != null) {
        PanelOperations.gatherRows(values, 0, kept, values, TILE);
      }
      double[] predicted = workspace.acquire(rowCount * TILE);
      Kernels.getInterleaved()
          .multiplyShared(rowMajor, 0, n, rowCount, panel.means, 0, n, predicted, 0);
      Kernels.getVector().axpy(-1, predicted, 0, values, 0, values, 0, rowCount * TILE);
      noiseRoot.whiten(values, 0, TILE);
      return values;
    }
  }
}
