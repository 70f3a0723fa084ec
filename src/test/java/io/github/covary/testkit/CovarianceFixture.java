package io.github.covary.testkit;

import static io.github.covary.testkit.Matrices.*;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A covariance factory and its expected dense matrix, computed without the library. */
public final class CovarianceFixture {
  private final String name;
  private final Supplier<Covariance> factory;
  private final double[][] expectedMatrix;

  CovarianceFixture(String name, Supplier<Covariance> factory, double[][] expectedMatrix) {
    this.name = name;
    this.factory = factory;
    this.expectedMatrix = expectedMatrix;
  }

  /** Returns a new instance on each call, so that no factor is cached. */
  public Covariance createCovariance() {
    return factory.get();
  }

  public double[][] getExpectedMatrix() {
    return expectedMatrix;
  }

  public int getDimension() {
    return expectedMatrix.length;
  }

  public double[] createMean() {
    return createVector(getDimension(), i -> StrictMath.sin(i + 100 * expectedMatrix[0][0]));
  }

  public Gaussian createGaussian() {
    return new Gaussian(createMean(), createCovariance());
  }

  public Oracle createOracle() {
    return new Oracle(createMean(), expectedMatrix);
  }

  public CovarianceFixture times(double factor) {
    return deriveFixture("times", c -> c.times(factor), scale(factor, expectedMatrix));
  }

  public CovarianceFixture plusDiagonal(double variance) {
    double[][] noise = scale(variance, createIdentity(getDimension()));
    return deriveFixture(
        "plusIsotropic", c -> c.plusDiagonal(variance), add(expectedMatrix, noise));
  }

  public CovarianceFixture plusDiagonal(double[] variances) {
    double[][] noise = createDiagonalMatrix(variances);
    return deriveFixture(
        "plusDiagonal", c -> c.plusDiagonal(variances), add(expectedMatrix, noise));
  }

  public CovarianceFixture plusOuter(double[] v) {
    return deriveFixture(
        "plusOuter", c -> c.plusOuter(v), add(expectedMatrix, computeOuterProduct(v)));
  }

  public CovarianceFixture plus(CovarianceFixture other) {
    return deriveFixture(
        "plus(" + other + ")",
        c -> c.plus(other.createCovariance()),
        add(expectedMatrix, other.expectedMatrix));
  }

  private CovarianceFixture deriveFixture(
      String operationName, UnaryOperator<Covariance> operation, double[][] derivedMatrix) {
    return new CovarianceFixture(
        name + "." + operationName, () -> operation.apply(createCovariance()), derivedMatrix);
  }

  @Override
  public String toString() {
    return name;
  }
}
