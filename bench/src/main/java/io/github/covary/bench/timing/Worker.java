package io.github.covary.bench.timing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.covary.bench.workload.BenchmarkCase;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A long-lived child process, in Java, Python, R or C, that runs one implementation.
 *
 * <p>It first prints {@code ok VERSION}. Then it replies to each request line with {@code error
 * MESSAGE}, or with {@code ok} and these values:
 *
 * <ul>
 *   <li>{@code prepare STRUCTURE OPERATION N M}: the number of variants, 0 if unsupported
 *   <li>{@code select INDEX}: none; later requests call that variant
 *   <li>{@code result CALL_COUNT}: none; the results go to the {@link ExchangeDirectory}
 *   <li>{@code time SECONDS}: the mean nanoseconds per call, over at least one call; from a JVM,
 *       also the bytes allocated per call
 *   <li>{@code warmup SECONDS}, to a JVM only: true once it is in steady state, or false at the
 *       timeout
 * </ul>
 */
final class Worker implements AutoCloseable {
  /** The means of one timed interval. bytesPerCall is NaN outside a JVM. */
  record Sample(double nanosPerCall, double bytesPerCall) {}

  private final Process process;
  private final Path errorFile;
  private final BufferedReader replies;
  private final Writer requests;

  Worker(ProcessBuilder command) throws IOException {
    errorFile = Files.createTempFile("covary-bench", ".log");
    errorFile.toFile().deleteOnExit();
    process = command.redirectError(errorFile.toFile()).start();
    replies = process.inputReader(UTF_8);
    requests = process.outputWriter(UTF_8);
  }

  /** Returns the number of variants. */
  int prepare(BenchmarkCase benchmarkCase) {
    return Integer.parseInt(
        sendRequest(
            String.join(
                " ",
                "prepare",
                benchmarkCase.structure().toString(),
                benchmarkCase.operation().name(),
                benchmarkCase.dimension() + " " + benchmarkCase.pointCount())));
  }

  void selectVariant(int index) {
    sendRequest("select " + index);
  }

  double[] computeResults(int callCount, ExchangeDirectory exchangeDirectory) {
    sendRequest("result " + callCount);
    return exchangeDirectory.takeResult();
  }

  Sample measure(double seconds) {
    return parseSample(sendRequest("time " + seconds));
  }

  /** Returns whether the JVM reached steady state before its timeout. */
  boolean warmUp(double seconds) {
    return Boolean.parseBoolean(sendRequest("warmup " + seconds));
  }

  /** Returns the values of the next reply, and throws if it is an error. */
  String readReply() {
    try {
      String line = replies.readLine();
      if (line == null) {
        throw new IllegalStateException("the worker exited: " + Files.readString(errorFile));
      }
      if (!line.startsWith("ok")) {
        throw new IllegalStateException(line.replaceFirst("^error ", ""));
      }
      return line.substring("ok".length()).strip();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private String sendRequest(String request) {
    try {
      requests.append(request).append('\n').flush();
    } catch (IOException failure) {
      throw new UncheckedIOException("the worker has exited", failure);
    }
    return readReply();
  }

  private static Sample parseSample(String reply) {
    String[] values = reply.split(" ", -1);
    return new Sample(
        Double.parseDouble(values[0]),
        values.length > 1 ? Double.parseDouble(values[1]) : Double.NaN);
  }

  @Override
  public void close() {
    // The next suite must not start while this process still releases its heap.
    process.destroyForcibly().onExit().join();
  }
}
