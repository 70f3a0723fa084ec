package io.github.covary.bench.peer;

import io.github.covary.bench.workload.BatchProblem;
import io.github.covary.bench.workload.Call;
import io.github.covary.bench.workload.Inputs;
import io.github.covary.bench.workload.Problem;
import java.util.Arrays;
import java.util.List;
import org.ejml.data.DMatrixRMaj;

/** Runs one {@link EjmlKalman}, with its work matrices, on the state of each member in place. */
final class EjmlBatchKalman {
  private EjmlBatchKalman() {}

  static Call prepareCall(Problem problem) {
    int n = problem.getDimension();
    BatchProblem inputs = new BatchProblem(problem);
    double[][] means = Inputs.splitRows(inputs.getMeans("p"), n);
    double[][] covariances = Inputs.splitRows(inputs.getCovariances("p"), n * n);
    DMatrixRMaj[] meanMatrices = wrapMatrices(means, n);
    DMatrixRMaj[] covarianceMatrices = wrapMatrices(covariances, n);
    DMatrixRMaj[] measurements =
        wrapMatrices(inputs.getMeasurements().toRows(), problem.getObservationCount());
    EjmlKalman filter = new EjmlKalman(problem);
    List<double[][]> state = List.of(means, covariances);
    return () -> {
      for (int i = 0; i < means.length; i++) {
        filter.updateState(meanMatrices[i], covarianceMatrices[i], measurements[i]);
      }
      return state;
    };
  }

  private static DMatrixRMaj[] wrapMatrices(double[][] matrices, int rowCount) {
    return Arrays.stream(matrices)
        .map(entries -> DMatrixRMaj.wrap(rowCount, entries.length / rowCount, entries))
        .toArray(DMatrixRMaj[]::new);
  }
}
