package io.github.covary.internal.conditioning;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.covariance.MeanError;
import io.github.covary.internal.covariance.RowErrors;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.io.RowMajorView;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.CostModel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Makes constraints C x = c hold to the rounding of one sum, by solving them for some coordinates
 * and recomputing those from the others. That pins a known coordinate exactly, and removes the
 * drift of a constraint that is imposed again.
 */
final class ConstraintElimination {
  /**
   * A constraint that elimination shrinks to this fraction is redundant, or would amplify errors.
   */
  private static final double MIN_PIVOT_RATIO = 0x1p-10;

  private final RowMajorView constraints;
  private final int dimension;

  /** The eliminated coordinates, and per coordinate its row of [E | G]: x[i] = G c − E x. */
  private final List<Integer> eliminated = new ArrayList<>();

  private final List<double[]> solutions = new ArrayList<>();

  /**
   * Runs Gauss-Jordan elimination on [C | I], pivoting on the coordinates with the largest terms.
   */
  private ConstraintElimination(RowMajorView constraints, double[] scales) {
    this.constraints = constraints;
    dimension = constraints.getRowLength();
    for (int i = 0; i < constraints.getRowCount(); i++) {
      double[] row = new double[dimension + constraints.getRowCount()];
      System.arraycopy(constraints.getArray(i), constraints.getOffset(i), row, 0, dimension);
      row[dimension + i] = 1;
      double originalSize = Vectors.findMax(computeTerms(row, scales));
      for (int k = 0; k < solutions.size(); k++) {
        eliminateEntry(row, eliminated.get(k), solutions.get(k));
      }
      double[] terms = computeTerms(row, scales);
      int pivot = Vectors.findMaxIndex(terms, dimension);
      if (terms[pivot] > MIN_PIVOT_RATIO * originalSize) {
        addSolution(row, pivot);
      }
    }
  }

  private static double[] computeTerms(double[] row, double[] scales) {
    return Vectors.absElements(Vectors.multiplyElements(Arrays.copyOf(row, scales.length), scales));
  }

  private void addSolution(double[] row, int pivot) {
    double divisor = row[pivot];
    for (int j = 0; j < row.length; j++) {
      row[j] /= divisor;
    }
    row[pivot] = 0;
    for (double[] earlier : solutions) {
      eliminateEntry(earlier, pivot, row);
    }
    eliminated.add(pivot);
    solutions.add(row);
  }

  private static void eliminateEntry(double[] row, int index, double[] solution) {
    double multiplier = row[index];
    if (multiplier != 0) {
      CostModel.recordFlops(2.0 * row.length);
      Kernels.getVector().axpy(-multiplier, solution, 0, row, 0, row, 0, row.length);
      row[index] = 0;
    }
  }

  /**
   * Returns {@code state}, which satisfies C x = c within its error bounds, with C x = c imposed.
   */
  static LinearImage impose(RowMajorView constraints, double[] values, LinearImage state) {
    MeanError meanError =
        state.meanError().addRounding(Vectors.absElements(state.mean())).convertToSamples();
    double[] scales = Vectors.add(state.rowErrors().scales(), meanError.computeBounds());
    ConstraintElimination elimination = new ConstraintElimination(constraints, scales);
    return elimination.eliminated.isEmpty()
        ? state
        : elimination.substitute(values, state.withErrors(state.rowErrors(), meanError));
  }

  /** One step of iterative refinement, in which the errors of E and G are of second order. */
  private LinearImage substitute(double[] values, LinearImage state) {
    int[] indices = eliminated.stream().mapToInt(Integer::intValue).toArray();
    RowMajorView weights = copyColumns(0, dimension, 1);
    RowMajorView negatedInverse = copyColumns(dimension, dimension + values.length, -1);
    LinearImage measured = state.premultiply(constraints);
    LinearImage correction =
        new LinearImage(
                Vectors.subtract(measured.mean(), values),
                measured.rows(),
                RowErrors.fromScales(
                    Norms.computeWeightedNorms(
                        constraints, Vectors.sqrtElements(state.rows().computeSquaredRowNorms()))),
                measured.meanError())
            .premultiply(negatedInverse);

    // The errors of an eliminated row are replaced by those of the rows that define it.
    RowErrors errors = state.rowErrors().premultiply(weights).add(correction.rowErrors());
    double[] mean = state.mean().clone();
    PackedMatrix rows = state.rows().copyColumnRange(0, state.rows().getColumnCount());
    double[] scales = state.rowErrors().scales().clone();
    double[] inherited = state.rowErrors().inherited().clone();
    for (int k = 0; k < indices.length; k++) {
      int index = indices[k];
      mean[index] += correction.mean()[k];
      rows.setRow(index, Vectors.add(rows.getRow(index), correction.rows().getRow(k)));
      scales[index] = errors.scales()[k] + Tolerances.computeTolerance(dimension) * scales[index];
      inherited[index] = errors.inherited()[k];
    }
    MeanError meanError =
        state
            .meanError()
            .replaceRows(
                indices, state.meanError().selectRows(indices).add(correction.meanError()));
    return new LinearImage(mean, rows, state.rowErrors().withRows(scales, inherited), meanError);
  }

  private RowMajorView copyColumns(int from, int to, double sign) {
    return RowMajorView.of(
        solutions.stream()
            .map(row -> Vectors.scale(sign, Arrays.copyOfRange(row, from, to)))
            .toArray(double[][]::new),
        to - from);
  }
}
