package io.github.covary;

import static io.github.covary.testkit.Matrices.*;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class NullArgumentsTest {
  private static final Gaussian GAUSSIAN_1D = Gaussian.standard(1);

  /** A valid argument per type. All have dimension 1, so any combination is consistent. */
  private static final Map<Class<?>, Object> VALID_ARGUMENTS =
      Map.ofEntries(
          entry(int.class, 1),
          entry(long.class, 1L),
          entry(double.class, 0.5),
          entry(int[].class, new int[1]),
          entry(MemorySegment.class, MemorySegment.ofArray(new double[1])),
          entry(ValueLayout.class, ValueLayout.JAVA_DOUBLE),
          entry(double[].class, createFilledVector(1, 1)),
          entry(double[][].class, createIdentity(1)),
          entry(Gaussian.class, GAUSSIAN_1D),
          entry(boolean[].class, new boolean[1]),
          entry(GaussianBatch.class, GaussianBatch.fromGaussians(List.of(GAUSSIAN_1D))),
          entry(Covariance.class, GAUSSIAN_1D.covariance()),
          entry(CovarianceParameters.class, GAUSSIAN_1D.covariance().toParameters()),
          entry(Gradient.class, GAUSSIAN_1D.parameterGradient(new double[1])),
          entry(MomentAccumulator.class, new MomentAccumulator(1)),
          entry(GaussianMixture.class, new GaussianMixture(new double[] {1}, List.of(GAUSSIAN_1D))),
          entry(MixtureOptions.class, MixtureOptions.createDefault()),
          entry(Predictor.class, GAUSSIAN_1D.createPredictor(new double[1])),
          entry(Points.class, Points.allocate(1, 1)),
          entry(RandomKey.class, RandomKey.of(1)),
          entry(IntegrationOptions.class, new IntegrationOptions(0.1, 1000, RandomKey.of(1))),
          entry(
              TruncatedGaussian.class, GAUSSIAN_1D.truncateToBox(new double[1], new double[] {2})),
          entry(Parallelism.class, Parallelism.sequential()));

  static Stream<Arguments> listReferenceParameters() {
    return VALID_ARGUMENTS.keySet().stream()
        .flatMap(type -> Stream.of(type.getMethods()))
        .filter(method -> VALID_ARGUMENTS.containsKey(method.getDeclaringClass()))
        .filter(method -> method.getDeclaringClass().getPackage() == Points.class.getPackage())
        .filter(method -> !method.getName().equals("equals"))
        .flatMap(method ->
            IntStream.range(0, method.getParameterCount())
                .filter(i -> !method.getParameterTypes()[i].isPrimitive())
                .mapToObj(i -> arguments(method, i)));
  }

  @ParameterizedTest
  @MethodSource("listReferenceParameters")
  void everyPublicMethodRejectsNullWithExplicitMessage(Method method, int parameterIndex) {
    Object[] values = Stream.of(method.getParameterTypes()).map(VALID_ARGUMENTS::get).toArray();
    values[parameterIndex] = null;
    assertThatThrownBy(() -> method.invoke(VALID_ARGUMENTS.get(method.getDeclaringClass()), values))
        .cause()
        .isInstanceOf(NullPointerException.class)
        .message()
        .isNotBlank()
        .as("an explicit message, not the JVM's generated one")
        .doesNotStartWith("Cannot ");
  }

  @Test
  void messageNamesParameterAndRowIndex() {
    assertThatNullPointerException()
        .isThrownBy(() -> new Gaussian(null, GAUSSIAN_1D.covariance()))
        .withMessageContaining("mean");
    assertThatNullPointerException()
        .isThrownBy(() -> new Gaussian(new double[1], null))
        .withMessageContaining("covariance");
    assertThatNullPointerException()
        .isThrownBy(() -> Covariance.dense(new double[][] {{1, 0}, null}))
        .withMessageContaining("matrix[1]");
    assertThatNullPointerException()
        .isThrownBy(() -> GAUSSIAN_1D.logProb(new double[][] {{1}, null}))
        .withMessageContaining("rows[1]");
    assertThatNullPointerException()
        .isThrownBy(() -> Covariance.blockDiagonal(GAUSSIAN_1D.covariance(), null))
        .withMessageContaining("blocks[1]");
  }
}
