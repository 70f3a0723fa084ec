package io.github.covary.internal.batch;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.covariance.DenseCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.io.PointReader;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.runtime.CostModel;

/**
 * Copies a caller's dense members into panels. Memory bandwidth limits this, so a scalar pass that
 * reads one matrix after another is faster than a SIMD transpose of several (JDK 25, AVX2).
 */
public final class DensePacker {
  /** Stricter than the single route by more than rounding, so that route decides at the limit. */
  private static final double SQUARED_TOLERANCE = 0.99 * Tolerances.SYMMETRY * Tolerances.SYMMETRY;

  private final int n;
  private final PointReader means;
  private final double[] covariances;

  // For each row of a triangle, the indices in a matrix of its entry, of that entry's mirror image
  // and of the two variances. One flat loop is faster than a short loop per column.
  private final int[] entryIndices;
  private final int[] mirrorIndices;
  private final int[] rowVarianceIndices;
  private final int[] columnVarianceIndices;

  private DensePacker(PointReader means, double[] covariances) {
    n = means.getRowLength();
    this.means = means;
    this.covariances = covariances;
    int rowCount = MemberPanel.hasLanes(n) ? Triangles.countRows(n) : 0;
    entryIndices = new int[rowCount];
    mirrorIndices = new int[rowCount];
    rowVarianceIndices = new int[rowCount];
    columnVarianceIndices = new int[rowCount];
    for (int j = 0, row = 0; row < rowCount; j++) {
      for (int i = j; i < n; i++, row++) {
        entryIndices[row] = i * n + j;
        mirrorIndices[row] = j * n + i;
        rowVarianceIndices[row] = i * n + i;
        columnVarianceIndices[row] = j * n + j;
      }
    }
  }

  /** Returns the members, or throws for one whose covariance is asymmetric. */
  public static Members packMembers(PointReader means, double[] covariances) {
    DensePacker packer = new DensePacker(means, covariances);
    int n = packer.n;
    int count = means.getRowCount();
    return new Members(
        n,
        count,
        means.callWithAccess(() ->
            Members.createPanels(
                n, count, CostModel.PACKED_ENTRY * n * n, (panel, _) -> packer.fillPanel(panel))));
  }

  private void fillPanel(MemberPanel panel) {
    if (MemberPanel.hasLanes(n)) {
      means.packPanel(panel.firstMember, panel.memberCount, null, panel.means, TILE);
      for (int l = 0; l < panel.memberCount; l++) {
        int offset = (panel.firstMember + l) * n * n;
        if (copyEntries(offset, panel.triangles, l) || averageEntries(offset, panel.triangles, l)) {
          panel.entryLanes |= 1 << l;
        }
      }
    }
    MemberLoop.forEachLane(
        panel,
        ~panel.entryLanes,
        lane -> panel.setMember(lane, readMember(panel.firstMember + lane)));
  }

  /** Returns whether the matrix is finite and exactly symmetric. */
  private boolean copyEntries(int offset, double[] triangles, int lane) {
    long differenceBits = 0;
    for (int row = 0; row < entryIndices.length; row++) {
      double entry = covariances[offset + mirrorIndices[row]];
      triangles[row * TILE + lane] = entry;
      differenceBits |= Double.doubleToRawLongBits(entry - covariances[offset + entryIndices[row]]);
    }
    return differenceBits == 0;
  }

  /** Returns whether the matrix is clearly symmetric up to rounding. */
  private boolean averageEntries(int offset, double[] triangles, int lane) {
    for (int row = 0; row < entryIndices.length; row++) {
      double entry = covariances[offset + entryIndices[row]];
      double mirror = covariances[offset + mirrorIndices[row]];
      double squaredLimit =
          SQUARED_TOLERANCE
              * covariances[offset + rowVarianceIndices[row]]
              * covariances[offset + columnVarianceIndices[row]];
      if (!((entry - mirror) * (entry - mirror) < squaredLimit)) {
        return false;
      }
      triangles[row * TILE + lane] = 0.5 * entry + 0.5 * mirror;
    }
    return true;
  }

  private Moments readMember(int index) {
    double[] mean = new double[n];
    means.packPanel(index, 1, null, mean, 1);
    RowMajorView matrix = RowMajorView.of(covariances, index * n * n, n, n);
    return new Moments(
        mean,
        DenseCovariance.of(
            SymmetricMatrix.of(
                matrix, "covariance", Tolerances.SYMMETRY, Tolerances.SUBTRACTION_RESIDUE)));
  }
}
