package io.github.covary;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The CRC-32C of a sequence of big-endian 64-bit values. An array or string contributes its length
 * and then its elements. Version 2 of the serialized form depends on this encoding.
 */
final class ContentChecksum {
  private final CRC32C crc = new CRC32C();
  private final ByteBuffer buffer = ByteBuffer.allocate(64 * Long.BYTES);

  ContentChecksum addLong(long value) {
    if (!buffer.hasRemaining()) {
      flushBuffer();
    }
    buffer.putLong(value);
    return this;
  }

  ContentChecksum addLongs(long[] values) {
    addLong(values.length);
    for (long value : values) {
      addLong(value);
    }
    return this;
  }

  ContentChecksum addDoubles(double[] values) {
    addLong(values.length);
    for (double value : values) {
      // Not the raw bits: Java serialization does not preserve the payload of a NaN.
      addLong(Double.doubleToLongBits(value));
    }
    return this;
  }

  ContentChecksum addString(String text) {
    return addLongs(text.chars().asLongStream().toArray());
  }

  int computeValue() {
    flushBuffer();
    return (int) crc.getValue();
  }

  private void flushBuffer() {
    crc.update(buffer.flip());
    buffer.clear();
  }
}
