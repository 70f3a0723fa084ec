package io.github.covary.internal.probability;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.IntegrationOptions;
import io.github.covary.RandomKey;
import io.github.covary.TruncatedGaussian;
import io.github.covary.testkit.ChildJvm;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("backend")
class BoxBackendTest {
  @Test
  void resultsHaveTheBitsOfANewScalarJvm() throws Exception {
    ChildJvm child = ChildJvm.run(List.of("-Dcovary.backend=scalar"), BoxBackendTest.class);
    assertThat(child.requireSuccessOutput()).contains(computeHashes());
  }

  public static void main(String[] arguments) {
    System.out.println(computeHashes());
  }

  private static String computeHashes() {
    RandomKey key = RandomKey.of(1);
    return TruncatedGaussianTest.createTiltedCases().stream()
        .map(box -> {
          TruncatedGaussian truncated = box.truncateToBox();
          return Objects.hash(
              box.estimateProbability(0, 4096, 1),
              truncated.sample(key, 40),
              truncated.estimateMoments(new IntegrationOptions(1, 1024, key)));
        })
        .map(Integer::toHexString)
        .collect(joining(" "));
  }
}
