package io.github.covary.bench.peer;

import io.github.covary.bench.workload.Call;
import io.github.covary.bench.workload.Problem;
import java.util.List;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.decomposition.TriangularSolver_DDRM;
import org.ejml.dense.row.decomposition.chol.CholeskyDecompositionInner_DDRM;

/** A Kalman filter in covariance form that allocates nothing per step. */
final class EjmlKalman implements Call {
  private final DMatrixRMaj transition;
  private final DMatrixRMaj processNoise;
  private final DMatrixRMaj observation;
  private final DMatrixRMaj observationNoise;
  private final DMatrixRMaj measurement;
  private final DMatrixRMaj mean;
  private final DMatrixRMaj covariance;
  private final List<double[]> state;

  private final CholeskyDecompositionInner_DDRM cholesky =
      new CholeskyDecompositionInner_DDRM(true);
  private final DMatrixRMaj predictedMean = new DMatrixRMaj(0, 0);
  private final DMatrixRMaj transitionProduct = new DMatrixRMaj(0, 0);
  private final DMatrixRMaj gain = new DMatrixRMaj(0, 0);
  private final DMatrixRMaj innovation = new DMatrixRMaj(0, 0);
  private final DMatrixRMaj innovationFactor = new DMatrixRMaj(0, 0);

  EjmlKalman(Problem problem) {
    int n = problem.getDimension();
    int k = problem.getObservationCount();
    transition = DMatrixRMaj.wrap(n, n, problem.getTransitionMatrix());
    processNoise = JavaPeer.getMatrix(problem, "q");
    observation = DMatrixRMaj.wrap(k, n, problem.getObservationMatrix());
    observationNoise = DMatrixRMaj.wrap(k, k, problem.getObservationNoise());
    measurement = new DMatrixRMaj(problem.getObservedValues());
    mean = new DMatrixRMaj(problem.getMean("p"));
    covariance = JavaPeer.getMatrix(problem, "p").copy();
    state = List.of(mean.data, covariance.data);
  }

  @Override
  public Object run() {
    updateState(mean, covariance, measurement);
    return state;
  }

  /** Runs one predict and update in place. */
  void updateState(DMatrixRMaj mean, DMatrixRMaj covariance, DMatrixRMaj measurement) {
    // μ ← F μ and P ← F P Fᵀ + Q
    CommonOps_DDRM.mult(transition, mean, predictedMean);
    CommonOps_DDRM.mult(transition, covariance, transitionProduct);
    CommonOps_DDRM.multTransB(transitionProduct, transition, covariance);
    CommonOps_DDRM.addEquals(covariance, processNoise);

    // With L Lᵀ = H P Hᵀ + R and W = L⁻¹ H P: μ ← μ + Wᵀ L⁻¹ (y − H μ) and P ← P − Wᵀ W
    CommonOps_DDRM.mult(observation, covariance, gain);
    CommonOps_DDRM.multTransB(gain, observation, innovationFactor);
    CommonOps_DDRM.addEquals(innovationFactor, observationNoise);
    cholesky.decompose(innovationFactor);
    CommonOps_DDRM.mult(observation, predictedMean, innovation);
    CommonOps_DDRM.subtract(measurement, innovation, innovation);
    TriangularSolver_DDRM.solveL(innovationFactor.data, innovation.data, gain.numRows);
    TriangularSolver_DDRM.solveL(innovationFactor.data, gain.data, gain.numRows, gain.numCols);
    CommonOps_DDRM.multTransA(gain, innovation, mean);
    CommonOps_DDRM.addEquals(mean, predictedMean);
    CommonOps_DDRM.multAddTransA(-1, gain, gain, covariance);
  }
}
