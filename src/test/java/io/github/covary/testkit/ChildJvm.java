package io.github.covary.testkit;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The exit code and the output of a child JVM that ran on the test class path. */
public record ChildJvm(int exitCode, String output) {
  public static final String VECTOR_MODULE = "--add-modules=jdk.incubator.vector";

  public static ChildJvm run(List<String> flags, Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(flags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    Path logFile = Files.createTempFile("covary", ".log");
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(logFile.toFile())
            .start();
    try {
      assertThat(process.waitFor(4, MINUTES)).as("%s exits before the timeout", main).isTrue();
      return new ChildJvm(process.exitValue(), Files.readString(logFile));
    } finally {
      process.destroyForcibly().waitFor();
      Files.delete(logFile);
    }
  }

  public String requireSuccessOutput() {
    assertThat(exitCode).as(output).isZero();
    return output;
  }

  public String requireFailureOutput() {
    assertThat(exitCode).as(output).isNotZero();
    return output;
  }
}
