package io.github.covary.internal.batch;

import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.MeanError;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.runtime.AllocationLimits;
import io.github.covary.internal.runtime.Lazy;
import io.github.covary.internal.runtime.Workspace;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The immutable members of a batch. After {@link #transform} or {@link #plus} they are a {@link
 * Prediction} that runs on first use, so that a filter step reads and allocates the batch once.
 */
public final class Members {
  static final String SIZE_ADVICE = "use several smaller batches, or raise -Xmx";

  private final int dimension;
  private final int count;
  private final Lazy<MemberPanel[]> panels;

  /** The prediction that defines these members, which holds no other prediction. */
  private final @Nullable Prediction prediction;

  Members(int dimension, int count, MemberPanel[] panels) {
    this.dimension = dimension;
    this.count = count;
    this.panels = Lazy.of(() -> panels);
    prediction = null;
  }

  private Members(int count, Prediction prediction) {
    dimension = prediction.getDimension();
    this.count = count;
    this.prediction = prediction;
    panels =
        Lazy.of(() ->
            createPanels(dimension, count, prediction.estimateFlops(), prediction::fillPanel));
    requireHeap(dimension, count);
  }

  /** Packs {@code count} Gaussians of one dimension. */
  public static Members fromMoments(int dimension, int count, IntFunction<Moments> members) {
    return new Members(
        dimension,
        count,
        createPanels(
            dimension,
            count,
            0,
            (panel, _) ->
                MemberLoop.forEachLane(
                    panel,
                    -1,
                    lane -> panel.setMember(lane, members.apply(panel.firstMember + lane)))));
  }

  /** Each task allocates the panels that it fills, so they are zeroed in parallel and in cache. */
  static MemberPanel[] createPanels(
      int dimension, int count, double flops, BiConsumer<MemberPanel, Workspace> filler) {
    requireHeap(dimension, count);
    MemberPanel[] panels = new MemberPanel[MemberLoop.countPanels(dimension, count)];
    MemberLoop.runPanels(
        dimension,
        count,
        flops,
        (index, workspace) -> {
          panels[index] = MemberPanel.allocate(dimension, count, index);
          filler.accept(panels[index], workspace);
        });
    return panels;
  }

  /** A member without a lane may be structured, so only its mean is certain to be allocated. */
  private static void requireHeap(int dimension, int count) {
    long length =
        (long) dimension + (MemberPanel.hasLanes(dimension) ? Triangles.countRows(dimension) : 0);
    AllocationLimits.requireHeapCapacity(count * length, count, length, SIZE_ADVICE);
  }

  public int getDimension() {
    return dimension;
  }

  public int getCount() {
    return count;
  }

  public Moments getMember(int index) {
    int width = MemberPanel.getWidth(dimension);
    return getPanels()[index / width].getMember(index % width);
  }

  MemberPanel[] getPanels() {
    return panels.get();
  }

  /** Runs {@code task} on each panel; {@code flops} is its work on one member. */
  void forEachPanel(double flops, BiConsumer<MemberPanel, Workspace> task) {
    MemberPanel[] stored = getPanels();
    MemberLoop.runPanels(
        dimension, count, flops, (index, workspace) -> task.accept(stored[index], workspace));
  }

  /** Returns the work that {@link #readPanel} does for one member. */
  double estimateReadFlops() {
    return prediction == null || panels.isComputed() ? 0 : prediction.estimateFlops();
  }

  /** Returns a panel with the bits of {@link #getPanels}, but stores no pending prediction. */
  MemberPanel readPanel(int firstMember, Workspace workspace) {
    int index = firstMember / MemberPanel.getWidth(dimension);
    if (prediction == null || panels.isComputed()) {
      return getPanels()[index];
    }
    MemberPanel panel = MemberPanel.acquire(dimension, count, index, workspace);
    prediction.fillPanel(panel, workspace);
    return panel;
  }

  /** Returns A x for each member x, or throws for a member that is indefinite. */
  public Members transform(double[][] a) {
    Members source = computePrediction();
    source.requireSemidefinite();
    return new Members(count, Prediction.fromTransform(source, a));
  }

  /** Returns each member plus independent noise. */
  public Members plus(CovarianceMatrix noise, MeanError noiseError) {
    return new Members(
        count,
        prediction != null && !prediction.hasNoise()
            ? prediction.withNoise(noise, noiseError)
            : Prediction.fromNoise(computePrediction(), noise, noiseError));
  }

  /** Returns the same members without their source, which keeps a chain from retaining it. */
  private Members computePrediction() {
    return prediction == null ? this : new Members(dimension, count, getPanels());
  }

  private void requireSemidefinite() {
    for (MemberPanel candidate : getPanels()) {
      if (candidate.factorLanes != candidate.getMemberLanes()) {
        forEachPanel(
            LaneFactors.estimateFlops(dimension),
            (panel, workspace) ->
                MemberLoop.forEachLane(
                    panel,
                    ~LaneFactors.fromPanel(panel, workspace).lanes(),
                    lane -> panel.getMember(lane).covariance().requireSemidefinite("covariance")));
        return;
      }
    }
  }
}
