package io.github.covary;

import io.github.covary.internal.estimation.ExpectationMaximization.Settings;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** The immutable settings of {@link GaussianMixture#fit} and {@link GaussianMixture#refineFit}. */
public final class MixtureOptions extends MapperGuard implements Serializable {
  @Serial private static final long serialVersionUID = 1;

  final transient Settings settings;

  MixtureOptions(int maxIterations, double tolerance, double regularization, boolean isDiagonal) {
    Arguments.requireAtLeast(1, maxIterations, "maxIterations");
    Arguments.requireFiniteNonNegative(tolerance, "tolerance");
    if (!(regularization >= 0 && regularization <= 1)) {
      throw new IllegalArgumentException(
          "regularization is a fraction of each column's variance, and must be from 0 to 1, but is "
              + regularization);
    }
    // Adding zero turns −0 into 0, which equals would distinguish.
    settings = new Settings(maxIterations, tolerance + 0.0, regularization + 0.0, isDiagonal);
  }

  /** {@return at most 1000 iterations, tolerance 1e-5, regularization 1e-6 and full covariances} */
  public static MixtureOptions createDefault() {
    return new MixtureOptions(1000, 1e-5, 1e-6, false);
  }

  /**
   * Sets the number of iterations after which EM stops, even if it has not converged.
   *
   * @param maxIterations at least 1
   * @return the changed options
   */
  public MixtureOptions withMaxIterations(int maxIterations) {
    return new MixtureOptions(
        maxIterations, settings.tolerance(), settings.regularization(), settings.isDiagonal());
  }

  /**
   * Sets the change in the rows' weighted mean log-density below which an iteration has converged.
   *
   * @param tolerance finite and not negative; with 0, every iteration runs
   * @return the changed options
   */
  public MixtureOptions withTolerance(double tolerance) {
    return new MixtureOptions(
        settings.maxIterations(), tolerance, settings.regularization(), settings.isDiagonal());
  }

  /**
   * Sets the fraction of each column's variance, over all the data, that is added to the diagonal
   * of every component's covariance.
   *
   * @param regularization from 0 to 1; with 0, no iteration lowers the likelihood
   * @return the changed options
   */
  public MixtureOptions withRegularization(double regularization) {
    return new MixtureOptions(
        settings.maxIterations(), settings.tolerance(), regularization, settings.isDiagonal());
  }

  /**
   * Sets whether components have independent coordinates, at O(n) per row instead of O(n²).
   *
   * @param isDiagonal true for diagonal covariances, and false for full ones
   * @return the changed options
   */
  public MixtureOptions withDiagonalCovariance(boolean isDiagonal) {
    return new MixtureOptions(
        settings.maxIterations(), settings.tolerance(), settings.regularization(), isDiagonal);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MixtureOptions that && settings.equals(that.settings);
  }

  @Override
  public int hashCode() {
    return settings.hashCode();
  }

  @Override
  public String toString() {
    return "MixtureOptions[maxIterations=%s, tolerance=%s, regularization=%s, isDiagonal=%s]"
        .formatted(
            settings.maxIterations(),
            settings.tolerance(),
            settings.regularization(),
            settings.isDiagonal());
  }

  /** {@return the versioned form that is serialized instead of this object} */
  @Serial
  private Object writeReplace() {
    return SerialContent.fromMixtureOptions(this);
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
