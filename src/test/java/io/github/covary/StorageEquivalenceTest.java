package io.github.covary;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.WorkerFirstPool;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every public method that takes Points gives the same bits on every storage. */
@Tag("backend")
class StorageEquivalenceTest {
  private static final String METHODS = "io.github.covary.PointsCall#findMethods";
  private static final double SENTINEL = 0x1p100;

  /** Runs the call on a slice with {@code margin} rows on each side, which must stay unchanged. */
  private static void assertSameAsDoubleArray(PointsCall call, StorageKind kind, int margin) {
    boolean isRounded = call.writesPoints() && kind.isSinglePrecision();
    List<Object> expected = call.invoke(points -> points);
    expected.replaceAll(
        value -> isRounded && value instanceof Points points ? points.roundToFloats() : value);
    try (Arena arena = Arena.ofConfined()) {
      List<Points> margins = new ArrayList<>();
      List<Object> actual =
          call.invoke(points -> {
            int n = points.dimension();
            double[] data = new double[(points.count() + 2 * margin) * n];
            Arrays.fill(data, SENTINEL);
            System.arraycopy(points.data(), 0, data, margin * n, points.count() * n);
            Points padded = kind.copyPoints(data, n, arena);
            margins.add(padded.sliceRows(0, margin));
            margins.add(padded.sliceRows(margin + points.count(), padded.count()));
            return padded.sliceRows(margin, margin + points.count());
          });
      for (int i = 0; i < expected.size(); i++) {
        assertThat(Objects.deepEquals(toValue(actual.get(i)), toValue(expected.get(i))))
            .as("value %d of %s on %s", i, call, kind)
            .isTrue();
      }
      assertThat(margins)
          .allMatch(rows -> Arrays.stream(rows.copyData()).allMatch(x -> x == SENTINEL));
    }
  }

  /** Replaces an object that has no equals by its contents. */
  private static Object toValue(Object object) {
    return object instanceof Gradient gradient
        ? new Object[] {gradient.mean(), gradient.covariance()}
        : object;
  }

  @Test
  void readersAndWritersAreFound() throws Exception {
    assertThat(PointsCall.findMethods())
        .extracting(Method::getName)
        .contains("fit", "logProbInto", "sampleInto", "whiten");
  }

  @ParameterizedTest
  @MethodSource(METHODS)
  void everyStorageGivesTheBitsOfADoubleArray(Method method) {
    InputGenerator random = new InputGenerator(method.toString().hashCode());
    for (StorageKind kind : StorageKind.values()) {
      for (int maxDimension : new int[] {4, 8, 20, 70}) {
        int count = 16 * random.nextIntInclusive(0, 9) + random.nextIntInclusive(-1, 5);
        PointsCall call =
            new PointsCall(method, random.nextIntInclusive(1, maxDimension), Math.max(1, count));
        assertSameAsDoubleArray(call, kind, random.nextIntInclusive(0, 3));
      }
    }
  }

  /** This pool's workers would run every loop that forked. */
  @ParameterizedTest
  @MethodSource(METHODS)
  void confinedArenaWorksOnBatchesLargeEnoughToFork(Method method) {
    try (WorkerFirstPool pool = new WorkerFirstPool(2, () -> {})) {
      for (PointsCall call :
          List.of(new PointsCall(method, 3, 34_001), new PointsCall(method, 20, 5_001))) {
        Parallelism.of(pool).run(() -> assertSameAsDoubleArray(call, StorageKind.FLOAT_SEGMENT, 1));
      }
    }
  }

  @ParameterizedTest
  @MethodSource(METHODS)
  void closedSegmentIsRefused(Method method) {
    PointsCall call = new PointsCall(method, 5, 20);
    assertThatIllegalStateException()
        .isThrownBy(() ->
            call.invoke(points -> {
              try (Arena arena = Arena.ofConfined()) {
                return StorageKind.DOUBLE_SEGMENT.copyPoints(
                    points.data(), points.dimension(), arena);
              }
            }))
        .withMessageContaining("MemorySegment is closed");
  }

  @ParameterizedTest
  @MethodSource(METHODS)
  void readOnlySegmentIsRefusedOnlyAsOutput(Method method) {
    PointsCall call = new PointsCall(method, 5, 20);
    if (call.writesPoints()) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> call.invoke(StorageEquivalenceTest::toReadOnly))
          .withMessage("out must be writable, but its MemorySegment is read-only");
    } else {
      assertThat(toValue(call.invoke(StorageEquivalenceTest::toReadOnly).getFirst()))
          .isEqualTo(toValue(call.invoke(points -> points).getFirst()));
    }
  }

  private static Points toReadOnly(Points points) {
    return Points.wrap(
        MemorySegment.ofArray(points.data()).asReadOnly(), JAVA_DOUBLE, points.dimension());
  }
}
