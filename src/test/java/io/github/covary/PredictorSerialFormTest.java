package io.github.covary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.covary.testkit.JavaSerialization;
import java.io.InvalidObjectException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fixes the layout of the numbers, which streams already written depend on. */
class PredictorSerialFormTest {
  private static final Covariance COVARIANCE = Covariance.isotropic(1, 4);

  /** The mean and y; then the cross-covariance, prior mean, variance and y of an appended value. */
  private static final double[] PREDICTOR_NUMBERS = {1, 2, 0.5, 3, 5, 6};

  private static Object readForm(String type, double[] numbers) throws Exception {
    SerialForm form = SerialForm.createForm(type, new long[0], numbers, COVARIANCE.getSerialNode());
    return JavaSerialization.deserialize(JavaSerialization.serialize(form));
  }

  @Test
  void numbersHoldTheArgumentsInOrder() throws Exception {
    assertThat(readForm("Predictor", PREDICTOR_NUMBERS))
        .isEqualTo(
            new Gaussian(new double[] {1}, COVARIANCE)
                .createPredictor(new double[] {2})
                .appendObservation(new double[] {0.5}, 3, 5, 6));
    assertThat(readForm("Marginals", new double[] {1, 2, 3, 4}))
        .isEqualTo(new Marginals(new double[] {1, 2}, new double[] {3, 4}));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 5})
  void truncatedNumbersAreRefused(int length) {
    for (String type : new String[] {"Predictor", "Marginals"}) {
      assertThatExceptionOfType(InvalidObjectException.class)
          .isThrownBy(() -> readForm(type, Arrays.copyOf(PREDICTOR_NUMBERS, length)))
          .withMessageContainingAll(type, "length");
    }
  }
}
