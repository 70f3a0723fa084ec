package io.github.covary.bench.workload;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The inputs of one case. The Gaussian under test is "p", and "q" is a second one. */
public final class Problem {
  private final BenchmarkCase benchmarkCase;
  private final Inputs inputs = new Inputs();

  public Problem(BenchmarkCase benchmarkCase) {
    this.benchmarkCase = benchmarkCase;
  }

  public BenchmarkCase getCase() {
    return benchmarkCase;
  }

  public Inputs getInputs() {
    return inputs;
  }

  public int getDimension() {
    return benchmarkCase.dimension();
  }

  public int getPointCount() {
    return benchmarkCase.pointCount();
  }

  public double[] getMean(String operandName) {
    return getVector(isSingular() ? "mean" : operandName + "_mean");
  }

  /** The dense covariance of operand p or q, row-major. */
  public double[] getMatrix(String operandName) {
    return inputs.getPositiveDefinite(operandName + "_matrix", 1, getDimension());
  }

  public double[] getPoint() {
    return isSingular() ? createGaussian("p").sample(RandomKey.of(1)) : getVector("point");
  }

  /** The m points, row-major. */
  public double[] getBatch() {
    return isSingular()
        ? createGaussian("p").sample(RandomKey.of(1), getPointCount()).data()
        : inputs.getUniform("points", -2, 2, getPointCount(), getDimension());
  }

  /** The number of conditioned coordinates, or of observations. */
  public int getObservationCount() {
    return Math.max(1, getDimension() / 2);
  }

  /** The coordinates conditioned on: every other one, so that they are not a leading block. */
  public int[] getObservedIndices() {
    return IntStream.range(0, getObservationCount()).map(i -> 2 * i).toArray();
  }

  public double[] getObservedValues() {
    double[] point = getPoint();
    return Arrays.stream(getObservedIndices()).mapToDouble(i -> point[i]).toArray();
  }

  /** H, of {@link #getObservationCount} rows. */
  public double[] getObservationMatrix() {
    return inputs.getUniform("observation", -1, 1, getObservationCount(), getDimension());
  }

  public double[] getObservationNoise() {
    return inputs.getPositiveDefinite("observation_noise", 1, getObservationCount());
  }

  /** F, of spectral radius about 0.6, so that a filter converges. */
  public double[] getTransitionMatrix() {
    double bound = 1 / Math.sqrt(getDimension());
    return inputs.getUniform("transition", -bound, bound, getDimension(), getDimension());
  }

  Supplier<Covariance> createCovarianceFactory(String operandName) {
    return benchmarkCase.structure().createFactory(inputs, operandName, getDimension());
  }

  /** Constructs a new Gaussian on each call, so that nothing is cached. */
  Supplier<Gaussian> createGaussianFactory(String operandName) {
    double[] mean = getMean(operandName);
    Supplier<Covariance> factory = createCovarianceFactory(operandName);
    return () -> new Gaussian(mean, factory.get());
  }

  /** A Gaussian that caches its factor between calls. */
  public Gaussian createGaussian(String operandName) {
    return createGaussianFactory(operandName).get();
  }

  Points getPoints() {
    return Points.wrap(getBatch(), getDimension());
  }

  double[] getVector(String name) {
    return inputs.getUniform(name, -2, 2, getDimension());
  }

  double[] getWeights() {
    return inputs.getUniform("weights", 1, 2, getPointCount());
  }

  /** For a singular covariance, the points and both means must lie in its support. */
  private boolean isSingular() {
    return benchmarkCase.structure() == Structure.SEMIDEFINITE;
  }
}
