package io.github.covary;

import io.github.covary.internal.conditioning.JointPrediction;
import io.github.covary.internal.conditioning.MarginalPrediction;
import io.github.covary.internal.conditioning.TrainingSet;
import io.github.covary.internal.io.PointReader;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Gaussian-process prediction from n training values y ~ N(μ, Σ). A test value with prior mean m,
 * prior variance v and covariance k with the training values has the posterior N(m + kᵀ Σ⁻¹ (y −
 * μ), v − kᵀ Σ⁻¹ k). {@link Gaussian#createPredictor} creates a predictor, which is immutable and
 * may be shared by any threads.
 *
 * <p>The covariances of the training and test values must together form a covariance matrix. Where
 * a prediction shows that this matrix has an eigenvalue below −1e-6 on the correlation scale, the
 * call throws {@link NotPositiveDefiniteException}. A smaller violation is rounding error.
 *
 * <p>Two predictors are equal when they were created and appended to with equal arguments.
 */
public final class Predictor extends MapperGuard implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  /** The arguments of {@link #appendObservation} that follow the cross-covariance. */
  private static final int SCALAR_ARGUMENT_COUNT = 3;

  private final transient Gaussian training;

  /** The arrays and numbers passed to createPredictor and each appendObservation, in order. */
  private final transient List<double[]> arguments;

  private final transient TrainingSet trainingSet;

  private Predictor(Gaussian training, List<double[]> arguments, TrainingSet trainingSet) {
    this.training = training;
    this.arguments = arguments;
    this.trainingSet = trainingSet;
  }

  static Predictor create(Gaussian training, double[] y) {
    double[] values =
        Arguments.requireFinite(Arguments.requireLength(y, training.dimension(), "y").clone(), "y");
    return new Predictor(
        training, List.of(values), TrainingSet.create(training.toMoments(), values));
  }

  /**
   * Returns the posterior mean and variance of each test value, from one triangular solve each.
   * Only the result grows with the batch, so any number of test values can be predicted block by
   * block, with the same results.
   *
   * @param crossCovariance per test value, its covariance with the n training values. A point that
   *     is not finite gives NaN for that test value alone
   * @param priorMean one entry per test value
   * @param priorVariance one entry per test value: with the noise to predict a measurement, and
   *     without it to predict the function
   * @return the marginals, whose variances are never negative
   * @throws NotPositiveDefiniteException if a prior variance is too small for its cross-covariance
   */
  public Marginals predictMarginals(
      Points crossCovariance, double[] priorMean, double[] priorVariance) {
    PointReader rows = requireCrossCovariance(crossCovariance);
    double[] mean = Arguments.requireLength(priorMean, rows.getRowCount(), "priorMean").clone();
    Arguments.requireLength(priorVariance, mean.length, "priorVariance");
    double[] variance = new double[mean.length];
    MarginalPrediction.predict(trainingSet, rows, priorVariance, mean, variance);
    return new Marginals(mean, variance);
  }

  /**
   * Returns the joint posterior of m test values, in O(m² n + m³) beyond their m solves. Variance
   * at the rounding level of the prior is made exactly zero, so the result can be sampled without
   * jitter, also at noise-free training inputs.
   *
   * @param crossCovariance per test value, its covariance with the n training values; all finite
   * @param testPrior the prior of the test values, of dimension m and in any structure
   * @return the posterior, which is dense, and semidefinite if singular
   * @throws NotPositiveDefiniteException if the posterior covariance is indefinite
   */
  public Gaussian predictJoint(Points crossCovariance, Gaussian testPrior) {
    PointReader rows = requireCrossCovariance(crossCovariance);
    Arguments.requireDimension(
        Arguments.requireNonNull(testPrior, "testPrior").dimension(),
        rows.getRowCount(),
        "testPrior");
    return new Gaussian(JointPrediction.predict(trainingSet, rows, testPrior.toMoments()));
  }

  private PointReader requireCrossCovariance(Points crossCovariance) {
    return Arguments.requirePoints(crossCovariance, trainingSet.getCount(), "crossCovariance");
  }

  /**
   * Returns the distribution of each training value given all the others, at about the cost of one
   * factorization. The variances include the noise.
   *
   * @return the n marginals, with appended observations last
   * @throws NotPositiveDefiniteException unless Σ is positive definite
   */
  public Marginals predictLeaveOneOut() {
    double[] mean = new double[trainingSet.getCount()];
    double[] variance = new double[mean.length];
    trainingSet.computeLeaveOneOut(mean, variance);
    return new Marginals(mean, variance);
  }

  /**
   * Returns a predictor with one more training value, which becomes the last coordinate of later
   * cross-covariances. It extends the factor by one solve, O(n²) for a dense Σ, and shares the rest
   * with this predictor, which does not change.
   *
   * <p>A noise-free value that the others determine, up to rounding, makes Σ singular. Σ is then
   * factored again as a dense matrix, and y must agree with the other values.
   *
   * @param crossCovariance the new value's covariance with the n training values; all finite
   * @param priorMean its prior mean; finite
   * @param variance its prior variance, noise included; finite
   * @param y the observed value; finite
   * @return the predictor of n + 1 training values
   * @throws NotPositiveDefiniteException if the variance is too small for the cross-covariance
   * @throws IllegalArgumentException if Σ becomes singular, and y cannot occur
   */
  public Predictor appendObservation(
      double[] crossCovariance, double priorMean, double variance, double y) {
    double[] covariances =
        Arguments.requireLength(crossCovariance, trainingSet.getCount(), "crossCovariance").clone();
    TrainingSet extended =
        trainingSet.appendValue(
            Arguments.requireFinite(covariances, "crossCovariance"),
            requireFinite(priorMean, "priorMean"),
            requireFinite(variance, "variance"),
            requireFinite(y, "y"));
    List<double[]> extendedArguments = new ArrayList<>(arguments);
    extendedArguments.add(covariances);
    extendedArguments.add(new double[] {priorMean, variance, y});
    return new Predictor(training, extendedArguments, extended);
  }

  private static double requireFinite(double value, String name) {
    if (!Double.isFinite(value)) {
      throw new IllegalArgumentException(name + " must be finite, but is " + value);
    }
    return value;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Predictor that
        && training.equals(that.training)
        && Arrays.deepEquals(arguments.toArray(), that.arguments.toArray());
  }

  @Override
  public int hashCode() {
    return 31 * training.hashCode() + Arrays.deepHashCode(arguments.toArray());
  }

  @Override
  public String toString() {
    return "Predictor[training="
        + training.covariance().covarianceMatrix
        + ", appended="
        + (trainingSet.getCount() - training.dimension())
        + "]";
  }

  /**
   * Reads the numbers of the serialized form, μ and then {@link #arguments}, and repeats the calls.
   */
  static Predictor fromSerialNumbers(double[] numbers, Covariance covariance) {
    int n = covariance.dimension();
    Predictor predictor =
        create(new Gaussian(readRange(numbers, 0, n), covariance), readRange(numbers, n, n));
    for (int offset = 2 * n; offset < numbers.length; offset += n++ + SCALAR_ARGUMENT_COUNT) {
      double[] scalars = readRange(numbers, offset + n, SCALAR_ARGUMENT_COUNT);
      predictor =
          predictor.appendObservation(
              readRange(numbers, offset, n), scalars[0], scalars[1], scalars[2]);
    }
    return predictor;
  }

  private static double[] readRange(double[] numbers, int offset, int length) {
    Arguments.requireAtLeast((long) offset + length, numbers.length, "the length of numbers");
    return Arrays.copyOfRange(numbers, offset, offset + length);
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    double[] numbers =
        DoubleStream.concat(
                Arrays.stream(training.mean()), arguments.stream().flatMapToDouble(Arrays::stream))
            .toArray();
    return SerialForm.createForm(
        "Predictor", new long[0], numbers, training.covariance().getSerialNode());
  }

  /**
   * Refuses a stream that bypasses the versioned form.
   *
   * @param in the stream
   * @throws InvalidObjectException always
   */
  @Serial
  private void readObject(ObjectInputStream in) throws InvalidObjectException {
    throw SerialForm.createBypassException();
  }
}
