package io.github.covary;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/** The kinds of memory behind a {@link Points}. */
enum StorageKind {
  DOUBLE_ARRAY(JAVA_DOUBLE_UNALIGNED),
  FLOAT_ARRAY(JAVA_FLOAT_UNALIGNED),
  DOUBLE_SEGMENT(JAVA_DOUBLE_UNALIGNED),
  FLOAT_SEGMENT(JAVA_FLOAT_UNALIGNED),
  BIG_ENDIAN_DOUBLES_IN_BYTE_ARRAY(JAVA_DOUBLE_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN)),
  BIG_ENDIAN_FLOATS_IN_BYTE_ARRAY(JAVA_FLOAT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN));

  @SuppressWarnings("ImmutableEnumChecker") // Layouts are immutable.
  private final ValueLayout element;

  StorageKind(ValueLayout element) {
    this.element = element;
  }

  boolean isSinglePrecision() {
    return element.carrier() == float.class;
  }

  Points copyPoints(double[] data, int dimension, Arena arena) {
    float[] floats = new float[data.length];
    for (int i = 0; i < data.length; i++) {
      floats[i] = (float) data[i];
    }
    long byteCount = data.length * element.byteSize();
    return switch (this) {
      case DOUBLE_ARRAY -> Points.wrap(data.clone(), dimension);
      case FLOAT_ARRAY -> Points.wrap(floats, dimension);
      default -> {
        MemorySegment segment =
            element.order() == ByteOrder.BIG_ENDIAN
                ? MemorySegment.ofArray(new byte[(int) byteCount + 1]).asSlice(1)
                : arena.allocate(byteCount);
        MemorySegment.copy(
            isSinglePrecision() ? floats : data, 0, segment, element, 0, data.length);
        yield Points.wrap(segment, element.withByteAlignment(element.byteSize()), dimension);
      }
    };
  }
}
