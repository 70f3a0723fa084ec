package io.github.covary.internal.probability;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.decomposition.Triangularization;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.Arrays;

/**
 * Botev's (2017) minimax tilt: the means μ of the variables' proposals that minimize the largest
 * weight.
 *
 * <p>Let the point z hold each variable's truncated mean under μ, given the earlier entries of z,
 * and let m hold the mean of each row's truncated standard normal there. The log-weight of z is a
 * concave function of z, with gradient Aᵀ m − z, and its maximum is Botev's saddle point. Newton's
 * method climbs from μ = 0, so stopping early only leaves less tilt.
 *
 * <p>An exact row that is not a pivot has no variable of its own. It is given noise here, which
 * shrinks until it no longer matters.
 */
final class MinimaxTilt {
  private static final int MAX_ITERATION_COUNT = 50;
  private static final int MAX_HALVING_COUNT = 30;

  /** The bound on the log-weights exceeds the optimum by at most half the squared gradient. */
  private static final double SQUARED_GRADIENT_TOLERANCE = 1e-6;

  /** The rounding error of the objective, relative to the magnitudes of its terms. */
  private static final double OBJECTIVE_ROUNDING = 1e-13;

  /** Limits the curvature of a narrow interval, which would amplify a step's rounding error. */
  private static final double MIN_VARIANCE = 1e-11;

  /** The noise of dependent rows falls tenfold per stage, to the resolution of Σ's entries. */
  private static final int STAGE_COUNT = 7;

  /** A stage that changes the objective by less has no effect on the acceptance rate. */
  private static final double STAGE_TOLERANCE = 0.05;

  private final SeparatedBox box;
  private final int variableCount;
  private final boolean[] isPivot;
  private final double[] rowNorms;

  /** The exact rows, in which each that is not a pivot is divided by its noise. */
  private Constraints relaxed;

  private double[] relaxationScales;
  private Iterate iterate;
  private boolean isDiverging;

  /** The objective and its derivatives at one tilt. */
  private final class Iterate {
    final double[] tilt;
    final double[] point = new double[variableCount];
    final RowMoments exact = new RowMoments(relaxed);
    final RowMoments noisy = new RowMoments(box.noisy());
    final double objective;
    final double rounding;

    /** Aᵀ m. */
    final double[] force = new double[variableCount];

    Iterate(double[] tilt) {
      this.tilt = tilt;
      double pivotSquares = 0;
      for (int j = 0; j < variableCount; j++) {
        point[j] = tilt[j];
        int pivot = box.rowStarts()[j];
        if (pivot < box.rowStarts()[j + 1]) {
          double location = tilt[j];
          for (int k = 0; k < j; k++) {
            location += relaxed.matrix().get(pivot, k) * point[k];
          }
          exact.setRow(pivot, location, true);
          point[j] += exact.means[pivot];
          pivotSquares += exact.means[pivot] * exact.means[pivot];
        }
      }
      double[] locations = relaxed.matrix().multiplyVector(point);
      for (int i = 0; i < locations.length; i++) {
        if (!isPivot[i]) {
          exact.setRow(i, locations[i], false);
        }
      }
      locations = box.noisy().matrix().multiplyVector(point);
      for (int i = 0; i < locations.length; i++) {
        noisy.setRow(i, locations[i], false);
      }
      relaxed.matrix().addTransposedProduct(exact.means, 0, force, 0, 1);
      box.noisy().matrix().addTransposedProduct(noisy.means, 0, force, 0, 1);
      double logProbability = exact.sumLogProbabilities() + noisy.sumLogProbabilities();
      double squaredNorm = Norms.dot(point, point);
      objective = logProbability + (pivotSquares - squaredNorm) / 2;
      rounding = OBJECTIVE_ROUNDING * (1 - logProbability + squaredNorm);
    }
  }

  /** The truncated standard normal of each row, at its location. */
  private static final class RowMoments {
    final Constraints constraints;
    final double[] locations;
    final double[] logProbabilities;
    final double[] means;

    /** The negated second derivative of the objective along each row. */
    final double[] curvatures;

    RowMoments(Constraints constraints) {
      this.constraints = constraints;
      locations = new double[constraints.getRowCount()];
      logProbabilities = locations.clone();
      means = locations.clone();
      curvatures = locations.clone();
    }

    void setRow(int row, double location, boolean isPivot) {
      TruncatedNormal normal = constraints.truncateRow(row, location, 1);
      locations[row] = location;
      logProbabilities[row] = normal.logProbability();
      means[row] = normal.mean();
      curvatures[row] =
          (1 - normal.variance()) / (isPivot ? Math.max(normal.variance(), MIN_VARIANCE) : 1);
    }

    double sumLogProbabilities() {
      return Norms.sumElements(logProbabilities, logProbabilities.length);
    }

    /** Returns the value at 0 of the tangent to a row's log-probability. */
    double computeIntercept(int row) {
      return logProbabilities[row] - means[row] * locations[row];
    }
  }

  MinimaxTilt(SeparatedBox box) {
    this.box = box;
    variableCount = box.getVariableCount();
    isPivot = new boolean[box.exact().getRowCount()];
    int pivotCount = 0;
    for (;
        pivotCount < variableCount && box.rowStarts()[pivotCount] < isPivot.length;
        pivotCount++) {
      isPivot[box.rowStarts()[pivotCount]] = true;
    }
    rowNorms = Vectors.sqrtElements(box.exact().matrix().computeSquaredRowNorms());
    relaxed = box.exact();
    relaxationScales = Vectors.createFilled(isPivot.length, 1);
    iterate = pivotCount == isPivot.length ? maximize(new double[variableCount]) : runStages();
  }

  private Iterate runStages() {
    double noise = 0.1;
    Iterate current = maximizeRelaxed(noise, new double[variableCount]);
    isDiverging = true;
    for (int stage = 1; stage < STAGE_COUNT && isDiverging; stage++) {
      double previousObjective = current.objective;
      noise /= 10;
      current = maximizeRelaxed(noise, current.tilt);
      isDiverging = !(Math.abs(current.objective - previousObjective) < STAGE_TOLERANCE);
    }
    return current;
  }

  private Iterate maximizeRelaxed(double noise, double[] initialTilt) {
    Arrays.setAll(relaxationScales, i -> isPivot[i] ? 1 : 1 / (noise * rowNorms[i]));
    relaxed =
        box.exact()
            .selectScaledRows(
                Vectors.createRange(0, isPivot.length), variableCount, relaxationScales);
    return maximize(initialTilt);
  }

  private Iterate maximize(double[] initialTilt) {
    Iterate current = new Iterate(initialTilt);
    for (int iteration = 0; iteration < MAX_ITERATION_COUNT; iteration++) {
      double squaredGradient = computeSquaredGradient(current);
      if (squaredGradient < SQUARED_GRADIENT_TOLERANCE) {
        break;
      }
      double[] step = computeNewtonStep(current);
      Iterate next = new Iterate(Vectors.add(current.tilt, step));
      for (int halving = 1; !isImprovement(current, next); halving++) {
        if (halving > MAX_HALVING_COUNT) {
          return current;
        }
        next = new Iterate(Vectors.addScaled(current.tilt, Math.scalb(1.0, -halving), step));
      }
      current = next;
    }
    return current;
  }

  /** Along a steep direction, the gradient still shows progress after the objective is flat. */
  private static boolean isImprovement(Iterate current, Iterate next) {
    return next.objective > current.objective + current.rounding
        || (next.objective >= current.objective - current.rounding
            && computeSquaredGradient(next) < computeSquaredGradient(current) / 2);
  }

  private static double computeSquaredGradient(Iterate iterate) {
    double[] gradient = Vectors.subtract(iterate.force, iterate.point);
    return Norms.dot(gradient, gradient);
  }

  /** Returns the change of the tilt that moves the point by a Newton step, to first order. */
  private double[] computeNewtonStep(Iterate current) {
    double[] step = Vectors.subtract(current.force, current.point);
    solveInPlace(factorizeHessian(current), step);
    double[] rowSteps = relaxed.matrix().multiplyVector(step);
    for (int j = 0; j < variableCount && box.rowStarts()[j] < rowSteps.length; j++) {
      int pivot = box.rowStarts()[j];
      step[j] += current.exact.curvatures[pivot] * rowSteps[pivot];
    }
    return step;
  }

  /** x ← (L Lᵀ)⁻¹ x. */
  static void solveInPlace(TriangularMatrix lower, double[] x) {
    lower.solveNegated(x, 0, 1);
    lower.solveTransposedNegated(x, 0, 1);
  }

  private TriangularMatrix factorizeHessian(Iterate current) {
    return Triangularization.computeLowerFactor(
        PackedMatrix.createIdentity(variableCount),
        relaxed.computeCurvatureRoot(current.exact.curvatures),
        box.noisy().computeCurvatureRoot(current.noisy.curvatures));
  }

  /** Returns the lower factor of the objective's negated Hessian. */
  TriangularMatrix factorizeHessian() {
    return factorizeHessian(iterate);
  }

  /** Returns the point z, which in a factor model is the mode of the factors given the box. */
  double[] getPoint() {
    return iterate.point;
  }

  /** Returns the log-weight of {@link #getPoint}. */
  double getObjective() {
    return iterate.objective;
  }

  /** Returns the gradient of the objective. */
  double[] computeGradient() {
    return Vectors.subtract(iterate.force, iterate.point);
  }

  /** Returns whether the rows stay in conflict at the least noise, as when no point meets all. */
  boolean isDiverging() {
    return isDiverging;
  }

  /** Returns the tilt for integration, which is reasonable even if it has not converged. */
  double[] computeIntegrationTilt() {
    return removeOwnRows(iterate.point);
  }

  /** Returns the tilt to which {@link #computeLogWeightBound} applies. */
  double[] computeEnvelopeTilt() {
    return removeOwnRows(iterate.force);
  }

  /** A variable's own rows truncate its proposal, so they do not also tilt it. */
  private double[] removeOwnRows(double[] sum) {
    double[] tilt = sum.clone();
    for (int j = 0; j < variableCount; j++) {
      for (int i = box.rowStarts()[j]; i < box.rowStarts()[j + 1]; i++) {
        tilt[j] -= relaxationScales[i] * iterate.exact.means[i];
      }
    }
    if (variableCount > 0 && box.noisy().getRowCount() == 0) {
      tilt[variableCount - 1] = 0;
    }
    return tilt;
  }

  /**
   * Returns a bound on all log-weights that holds whether or not the tilt has converged. It
   * replaces each concave log-probability by its tangent, and the indicator of each dependent row
   * by an exponential, after which the terms in z cancel.
   */
  double computeLogWeightBound() {
    double bound = Norms.dot(iterate.force, iterate.force) / 2;
    for (int i = 0; i < isPivot.length; i++) {
      double mean = iterate.exact.means[i];
      if (isPivot[i]) {
        bound += iterate.exact.computeIntercept(i) - mean * mean / 2;
      } else if (mean != 0) {
        bound -= mean * (mean > 0 ? relaxed.lower() : relaxed.upper())[i];
      }
    }
    for (int i = 0; i < box.noisy().getRowCount(); i++) {
      bound += iterate.noisy.computeIntercept(i);
    }
    return bound;
  }
}
