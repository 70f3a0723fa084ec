package io.github.covary.internal.batch;

import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.Parallel;
import io.github.covary.internal.runtime.RangeTask;
import io.github.covary.internal.runtime.Workspace;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Runs over a batch's panels, and throws for the first failing member at any thread count. */
final class MemberLoop implements RangeTask {
  /** The work on one panel. The loop releases the work arrays that it acquires. */
  @FunctionalInterface
  interface PanelTask {
    void processPanel(int index, Workspace workspace);
  }

  private final PanelTask task;
  private volatile int failedIndex = Integer.MAX_VALUE;
  private volatile @Nullable RuntimeException failure;

  private MemberLoop(PanelTask task) {
    this.task = task;
  }

  static int countPanels(int dimension, int memberCount) {
    return Math.ceilDiv(memberCount, MemberPanel.getWidth(dimension));
  }

  /** Runs {@code task} on each panel; {@code flops} is a member's work beyond being read. */
  static void runPanels(int dimension, int memberCount, double flops, PanelTask task) {
    MemberLoop loop = new MemberLoop(task);
    double readFlops = CostModel.COPIED_ENTRY * (dimension + 3.0) * (dimension + 3.0) / 2;
    Parallel.run(countPanels(dimension, memberCount), memberCount * (flops + readFlops), loop);
    RuntimeException firstFailure = loop.failure;
    if (firstFailure != null) {
      throw firstFailure;
    }
  }

  @Override
  public void run(int from, int to) {
    Workspace workspace = Workspace.getForCurrentThread();
    int acquiredCount = workspace.getAcquiredCount();
    for (int index = from; index < Math.min(to, failedIndex); index++) {
      try {
        task.processPanel(index, workspace);
      } catch (NotPositiveDefiniteException | IllegalArgumentException thrown) {
        recordFailure(index, thrown);
      }
      workspace.releaseAllAfter(acquiredCount);
    }
  }

  private synchronized void recordFailure(int index, RuntimeException thrown) {
    if (index < failedIndex) {
      failedIndex = index;
      failure = thrown;
    }
  }

  /** Runs the single route for the members in {@code lanes}, and names one that throws. */
  static void forEachLane(MemberPanel panel, int lanes, IntConsumer singleRoute) {
    for (int remaining = lanes & panel.getMemberLanes();
        remaining != 0;
        remaining &= remaining - 1) {
      int lane = Integer.numberOfTrailingZeros(remaining);
      try {
        singleRoute.accept(lane);
      } catch (NotPositiveDefiniteException cause) {
        var named =
            new NotPositiveDefiniteException(cause.index(), createMessage(panel, lane, cause));
        named.initCause(cause);
        throw named;
      } catch (IllegalArgumentException cause) {
        throw new IllegalArgumentException(createMessage(panel, lane, cause), cause);
      }
    }
  }

  private static String createMessage(MemberPanel panel, int lane, Exception cause) {
    return "member " + (panel.firstMember + lane) + ": " + cause.getMessage();
  }
}
