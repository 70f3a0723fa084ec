package io.github.covary.internal.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.testkit.ChildJvm;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.ExpectedBackend;
import io.github.covary.testkit.Matrices;
import io.github.covary.testkit.OperationSuite;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A fresh JVM starts on interpreted scalar kernels, changes back end, and then compiles it. */
@Tag("backend")
class WarmUpTest {
  private static final List<CovarianceFixture> FIXTURES =
      new CovarianceFixtures(8).createEveryStructure(5, 7);

  @Test
  void bitsAreEqualBeforeAndAfterC2Compilation() throws Exception {
    List<String> flags =
        List.of(
            ChildJvm.VECTOR_MODULE,
            "-Dcovary.backend=" + System.getProperty("covary.backend", "auto"),
            "-Dcovary.expectedBackend=" + ExpectedBackend.NAME,
            "-XX:+PrintCompilation");
    assertThat(ChildJvm.run(flags, WarmUpTest.class).requireSuccessOutput())
        .containsPattern(" 4 +io.github.covary.internal.kernel." + ExpectedBackend.NAME + "\\.")
        .contains("hash " + computeHash());
  }

  public static void main(String[] arguments) {
    int coldHash = computeHash();
    ExpectedBackend.verifySelection();
    for (int pass = 0; pass < 40; pass++) {
      assertThat(computeHash()).as("pass %d", pass).isEqualTo(coldHash);
    }
    System.out.println("hash " + coldHash);
  }

  private static int computeHash() {
    return Arrays.hashCode(
        Matrices.flatten(
            FIXTURES.stream()
                .map(q ->
                    OperationSuite.computeResults(
                        q.createGaussian(), FIXTURES.get(0).createGaussian(), 50))
                .toArray(double[][]::new)));
  }
}
