package io.github.covary.bench.workload;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.GaussianBatch;
import io.github.covary.Points;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The inputs of a case on m members, each with its own mean, covariance and measurement. */
public record BatchProblem(Problem problem) {
  public double[] getMeans(String operandName) {
    return getRows(operandName + "_means", problem.getDimension());
  }

  public double[] getCovariances(String operandName) {
    return problem
        .getInputs()
        .getPositiveDefinite(
            operandName + "_matrices", problem.getPointCount(), problem.getDimension());
  }

  public Points getMeasurements() {
    int length = problem.getObservationCount();
    return Points.wrap(getRows("measurements", length), length);
  }

  private double[] getRows(String name, int length) {
    return problem.getInputs().getUniform(name, -2, 2, problem.getPointCount(), length);
  }

  /** The points of a pairwise call, whose number does not grow with the batch. */
  public Points getScan() {
    int n = problem.getDimension();
    return Points.wrap(
        problem.getInputs().getUniform("scan", -2, 2, BatchOperations.SCAN_POINT_COUNT, n), n);
  }

  public double[][] getTransitionRows() {
    return Inputs.splitRows(problem.getTransitionMatrix(), problem.getDimension());
  }

  public double[][] getObservationRows() {
    return Inputs.splitRows(problem.getObservationMatrix(), problem.getDimension());
  }

  public Covariance createProcessNoise() {
    return Covariance.dense(problem.getDimension(), problem.getMatrix("q"));
  }

  public Covariance createObservationNoise() {
    return Covariance.dense(problem.getObservationCount(), problem.getObservationNoise());
  }

  GaussianBatch createBatch(String operandName) {
    return GaussianBatch.fromArrays(
        Points.wrap(getMeans(operandName), problem.getDimension()), getCovariances(operandName));
  }

  public List<Gaussian> createGaussians(String operandName) {
    double[] means = getMeans(operandName);
    double[] covariances = getCovariances(operandName);
    return IntStream.range(0, problem.getPointCount())
        .mapToObj(i -> createGaussian(means, covariances, i))
        .toList();
  }

  public Gaussian createGaussian(double[] means, double[] covariances, int index) {
    int n = problem.getDimension();
    return new Gaussian(
        Arrays.copyOfRange(means, index * n, (index + 1) * n),
        Covariance.dense(n, Arrays.copyOfRange(covariances, index * n * n, (index + 1) * n * n)));
  }
}
