package io.github.covary.internal.covariance;

import static io.github.covary.internal.covariance.DescriptorParameter.Shape.OPTIONAL_SCALAR;
import static io.github.covary.internal.covariance.DescriptorParameter.Shape.VECTOR;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class DescriptorKindTest {
  private static final DescriptorKind KIND =
      new DescriptorKind(
          "scaledDiagonal",
          0,
          0,
          d ->
              DiagonalCovariance.of(d.copyVector(0))
                  .scaleCopy(d.numbers().length > 1 ? d.getScalar(1) : 1),
          VECTOR.withName("variances"),
          OPTIONAL_SCALAR.withName("scale"));

  @Test
  void optionalScalarMayBeAbsent() {
    assertRoundTrip(new double[][] {{3}}, 3, "vectors.variances");
  }

  @Test
  void optionalScalarIsKeptWhenPresent() {
    assertRoundTrip(new double[][] {{3}, {2}}, 6, "scalars.scale", "vectors.variances");
  }

  private static void assertRoundTrip(
      double[][] numbers, double expectedVariance, String... expectedPaths) {
    NamedArrays arrays = KIND.unpackArrays(1, numbers);
    assertThat(arrays.listPaths()).containsExactly(expectedPaths);
    assertThat(KIND.packArrays(1, arrays)).isDeepEqualTo(numbers);
    CovarianceDescriptor definition =
        new CovarianceDescriptor("scaledDiagonal", 1, numbers, List.of());
    assertThat(KIND.createCovariance(definition).computeVariance())
        .containsExactly(expectedVariance);
  }
}
