package io.github.covary.bench.timing;

import com.google.gson.Gson;
import io.github.covary.bench.workload.Inputs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The files that the harness shares with its workers. Arrays are doubles in native byte order. */
record ExchangeDirectory(Path path) {
  private static final String RESULT_FILE = "result";

  /** Writes one file per array, and their shapes to shapes.json. */
  void writeInputs(Inputs inputs) {
    Map<String, int[]> shapes = new HashMap<>();
    inputs
        .getGeneratedArrays()
        .forEach((name, array) -> {
          writeArray(name, array.data());
          shapes.put(name, array.shape());
        });
    try {
      Files.writeString(path.resolve("shapes.json"), new Gson().toJson(shapes));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  void writeResult(double[] values) {
    writeArray(RESULT_FILE, values);
  }

  /** Deletes the file too, so that one worker's result cannot be read as the next one's. */
  double[] takeResult() {
    try {
      DoubleBuffer buffer = viewAsDoubles(Files.readAllBytes(path.resolve(RESULT_FILE)));
      Files.delete(path.resolve(RESULT_FILE));
      double[] values = new double[buffer.remaining()];
      buffer.get(values);
      return values;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  /** Deletes the directory and its files. */
  void delete() throws IOException {
    try (var files = Files.newDirectoryStream(path)) {
      for (Path file : files) {
        Files.delete(file);
      }
    }
    Files.delete(path);
  }

  private void writeArray(String name, double[] values) {
    byte[] bytes = new byte[Math.multiplyExact(values.length, Double.BYTES)];
    viewAsDoubles(bytes).put(values);
    try {
      Files.write(path.resolve(name), bytes);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private static DoubleBuffer viewAsDoubles(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).asDoubleBuffer();
  }
}
