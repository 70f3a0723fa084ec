package io.github.covary;

import static io.github.covary.testkit.JavaSerialization.deserialize;
import static io.github.covary.testkit.JavaSerialization.serialize;
import static io.github.covary.testkit.NumericAssertions.assertClose;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.Gson;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.json.JsonMapper;

/** Storage of mixtures, their options and fits, and accumulators. */
class EstimationSerializationTest {
  private static final MixtureOptions OPTIONS =
      MixtureOptions.createDefault()
          .withMaxIterations(7)
          .withTolerance(0.5)
          .withRegularization(0.25)
          .withDiagonalCovariance(true);

  static List<Object> createValues() {
    Gaussian shared = Gaussian.of(new double[] {1, 2}, new double[][] {{2, 1}, {1, 3}});
    var mixture =
        new GaussianMixture(
            new double[] {1, 3, 3},
            List.of(shared, shared.withMean(new double[2]), Gaussian.standard(2)));
    var accumulator =
        new MomentAccumulator(2).addPoint(new double[] {1, 2}).addPoint(new double[] {3, 6}, 3);
    return List.of(mixture, new MixtureFit(mixture, -1.5, 4, true), OPTIONS, accumulator);
  }

  @ParameterizedTest
  @MethodSource("createValues")
  void copyIsEqualAndMappersThrow(Object value) throws Exception {
    assertThat(deserialize(serialize(value)))
        .isEqualTo(value)
        .hasSameHashCodeAs(value)
        .hasToString(value.toString());
    assertThatThrownBy(() -> new JsonMapper().writeValueAsString(value))
        .hasMessageContaining("toParameters()");
    assertThatThrownBy(() -> new Gson().toJson(value)).hasMessageContaining("toParameters()");
  }

  @Test
  void sharedCovarianceIsSharedAgain() throws Exception {
    List<Gaussian> components =
        ((GaussianMixture) deserialize(serialize(createValues().getFirst()))).components();
    assertThat(components.get(1).covariance()).isSameAs(components.get(0).covariance());
  }

  /** Fixes the layouts, which later releases must read. */
  @Test
  void formsKeepTheirLayouts() throws Exception {
    assertThat(readForm("MixtureOptions", new long[] {7, 1}, 0.5, 0.25))
        .isEqualTo(OPTIONS)
        .isNotEqualTo(OPTIONS.withTolerance(0));
    // Weight 4, bias factor 0.5, 3 rows, L = 2 at weight 3, mean 10 + 0, and a pending 8 at weight
    // 0.375.
    var accumulator =
        (MomentAccumulator)
            readForm("MomentAccumulator", new long[] {1}, 4, 0.5, 3, 3, 10, 0, 2, 0.375, 8);
    assertThat(accumulator.toGaussian().mean()).containsExactly(10);
    assertClose(accumulator.toUnbiasedGaussian().variance()[0], 18);
    Gaussian unit = Gaussian.standard(1);
    var node =
        new SerialForm.Node(
            "components", 1, new double[][] {{5}}, List.of(unit.covariance().getSerialNode()));
    long[] integers = {Double.doubleToLongBits(-2), 3, 0};
    assertThat(
            deserialize(
                serialize(SerialForm.createForm("MixtureFit", integers, new double[] {1}, node))))
        .isEqualTo(
            new MixtureFit(
                new GaussianMixture(new double[] {1}, List.of(unit.withMean(new double[] {5}))),
                -2,
                3,
                false));
  }

  @Test
  void inconsistentFormsAreRefused() {
    assertThatThrownBy(() -> readForm("MixtureOptions", new long[] {0, 1}, 0.5, 0.25))
        .isInstanceOf(InvalidObjectException.class)
        .hasMessageContaining("maxIterations");
    assertThatThrownBy(() -> readForm("MomentAccumulator", new long[] {Integer.MAX_VALUE}, 1))
        .isInstanceOf(InvalidObjectException.class)
        .hasMessageContaining("no state of dimension 2147483647 has 1 numbers");
    assertThatThrownBy(() -> readForm("MomentAccumulator", new long[] {1}, -4, 0, 1, 1, 0, 0, 0))
        .isInstanceOf(InvalidObjectException.class)
        .hasMessageContaining("total weight");
  }

  private static Object readForm(String type, long[] integers, double... numbers)
      throws IOException, ClassNotFoundException {
    return deserialize(serialize(SerialForm.createForm(type, integers, numbers, null)));
  }
}
