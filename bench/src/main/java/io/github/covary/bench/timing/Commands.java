package io.github.covary.bench.timing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;

/** Runs short-lived processes. */
public final class Commands {
  private Commands() {}

  /** Returns standard output and standard error, and throws if the exit code is not 0. */
  public static String run(ProcessBuilder command) throws IOException, InterruptedException {
    Process process = command.redirectErrorStream(true).start();
    String output = process.inputReader(UTF_8).readAllAsString().strip();
    int exitCode = process.waitFor();
    if (exitCode != 0) {
      throw new IOException(command.command() + " exited with code " + exitCode + ": " + output);
    }
    return output;
  }
}
