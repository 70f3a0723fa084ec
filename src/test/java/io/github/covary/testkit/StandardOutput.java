package io.github.covary.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

/** Captures what a program writes to {@code System.out} in this JVM. */
public final class StandardOutput {
  /** The code to run while the output is redirected. */
  public interface Program {
    void run() throws Exception;
  }

  private StandardOutput() {}

  public static String capture(Program program) throws Exception {
    PrintStream originalOut = System.out;
    var buffer = new ByteArrayOutputStream();
    System.setOut(new PrintStream(buffer, true, UTF_8));
    try {
      program.run();
    } finally {
      System.setOut(originalOut);
    }
    return buffer.toString(UTF_8);
  }
}
