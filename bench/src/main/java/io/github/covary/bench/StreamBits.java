package io.github.covary.bench;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * Writes the random words that sampling consumes to standard output, for a statistical test suite.
 */
public final class StreamBits {
  private static final long SEED = 42;

  private StreamBits() {}

  /** Takes the dimension and the number of child keys to interleave; 0 selects the parent key. */
  public static void main(String[] arguments) throws IOException {
    int dimension = Integer.parseInt(arguments[0]);
    int childCount = Integer.parseInt(arguments[1]);
    List<LongFunction<LongSupplier>> streams =
        childCount == 0
            ? List.of(LibraryInternals.createWordStream(SEED))
            : IntStream.range(0, childCount)
                .mapToObj(i -> LibraryInternals.createChildWordStream(SEED, i))
                .toList();
    ByteBuffer buffer = ByteBuffer.allocate(2048 * dimension * Long.BYTES);
    try (OutputStream output = new FileOutputStream(FileDescriptor.out)) {
      for (long index = 0; index >= 0; index++) {
        LongSupplier words =
            streams.get((int) (index % streams.size())).apply(index / streams.size());
        for (int j = 0; j < dimension; j++) {
          buffer.putLong(words.getAsLong());
        }
        if (!buffer.hasRemaining()) {
          output.write(buffer.array());
          buffer.clear();
        }
      }
    }
  }
}
