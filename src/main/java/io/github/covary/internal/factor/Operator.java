package io.github.covary.internal.factor;

import io.github.covary.internal.matrix.PanelGroup;
import io.github.covary.internal.runtime.CostModel;
import io.github.covary.internal.runtime.OperatorCost;

/**
 * An object whose methods are linear maps on panels, all of about the same cost; see {@link
 * PanelMap}.
 */
public interface Operator {
  OperatorCost getCost();

  /** Returns how many panels the maps accept as one {@link PanelGroup}. */
  default int getMaxPanelCount() {
    return 1;
  }

  /** Returns a copy of one vector for a map to overwrite, and counts the work of that map. */
  default double[] copyOperand(double[] x) {
    CostModel.recordFlops(getCost().getSingleVectorFlops());
    return x.clone();
  }
}
