package io.github.covary.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import io.github.covary.Gaussian;
import io.github.covary.bench.timing.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

class MainTest {
  @TempDir Path outputDirectory;

  @Test
  void writesTablesRawResultsAndChartWithoutNativePeers() throws IOException {
    assertThat(
            runMain(
                "logProb:5:9",
                "--columns=covary,ejml,jax",
                "--python=" + outputDirectory.resolve("none")))
        .isZero();
    assertThat(readOutput("cases.md"))
        .contains("JAX: absent", "EJML: ejml-ddense-", "FMA peak", "fastest pure-Java library")
        .doesNotContain("SciPy and JAX")
        .containsPattern("\\| logProb:5:9 \\|.*s( †)? \\|.*s( †)? \\|");
    JsonObject rawResults = new Gson().fromJson(readOutput("cases.json"), JsonObject.class);
    assertThat(rawResults.getAsJsonArray("results")).hasSize(2);
    assertThat(outputDirectory.resolve("cases.png")).isNotEmptyFile();
  }

  @Test
  void reportsFailedCaseAndContinues() throws IOException {
    assertThat(runMain("semidefinite.parameterGradient:6", "factor:3", "--columns=covary"))
        .isEqualTo(1);
    assertThat(readOutput("cases.md"))
        .contains("| factor:3", "semidefinite.parameterGradient:6, covary:");
  }

  @Test
  void comparesWithBaselineWithoutPeers() throws IOException {
    assertThat(runMain("factor:3", "--baseline=" + Jvm.getCodeSource(Gaussian.class))).isZero();
    assertThat(readOutput("cases-baseline.md"))
        .contains("| factor:3", "quartiles")
        .doesNotContain("EJML");
  }

  @Test
  void onlyBaselineWorkerLoadsBaselineClasses(@TempDir Path baseline) throws IOException {
    Path packageDirectory = Files.createDirectories(baseline.resolve("io/github/covary"));
    Files.writeString(packageDirectory.resolve("Gaussian.class"), "not a class file");
    assertThat(runMain("logProb:3", "--baseline=" + baseline)).isEqualTo(1);
    assertThat(readOutput("cases-baseline.md"))
        .contains("logProb:3, baseline: java.lang.ClassFormatError")
        .doesNotContain("covary:");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "scorebored",
        "factor:0",
        "--other-forks=0",
        "--rounds=0",
        "--columns=eigen",
        "--baseline=missing.jar",
        "--publish factor:3"
      })
  void rejectsBadUsage(String arguments) {
    assertThat(runMain(arguments.split(" ", -1))).isEqualTo(CommandLine.ExitCode.USAGE);
    assertThat(outputDirectory).isEmptyDirectory();
  }

  private int runMain(String... arguments) {
    Stream<String> shortRunOptions =
        Stream.of(
            "--forks=1",
            "--warmup=0.02",
            "--measure=0.02",
            "--jvm-flag=-Xms32m",
            "--out=" + outputDirectory);
    return new CommandLine(new Main())
        .execute(Stream.concat(shortRunOptions, Arrays.stream(arguments)).toArray(String[]::new));
  }

  private String readOutput(String fileName) throws IOException {
    return Files.readString(outputDirectory.resolve(fileName));
  }
}
