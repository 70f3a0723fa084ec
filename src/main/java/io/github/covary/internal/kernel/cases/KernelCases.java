package io.github.covary.internal.kernel.cases;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.kernel.Kernels;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * One call of each kernel of a family at a size n, on seeded operands at unaligned offsets. Results
 * go to x, and entries that a contract leaves undefined are restored, so equal kernels give equal
 * arrays.
 *
 * <p>The sizes up to {@link #MAX_WARM_UP_SIZE} must take every branch of the vector code. C2
 * compiles a branch that was never taken as a deoptimization, which stalls the call that takes it.
 */
public abstract class KernelCases {
  public static final int MAX_WARM_UP_SIZE = 4 * TILE;

  /** Past the second split of the gemm depth. */
  public static final int MAX_SIZE = 2 * Kernels.K_BLOCK_SIZE + TILE + 1;

  static final int LENGTH = (MAX_SIZE + 2) * (TILE + 1);
  static final int X_OFFSET = 7;

  /** The offset in x of a second output, which is past every panel. */
  static final int SECOND_OFFSET = LENGTH - TILE - 1;

  static final double[] NON_FINITE = {
    Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY
  };
  private static final double[] NORMALS = createNormals(3 * LENGTH);

  // Standard normals. A call must not modify a, b or initial.
  final double[] a = Arrays.copyOfRange(NORMALS, 0, LENGTH);
  final double[] b = Arrays.copyOfRange(NORMALS, LENGTH, 2 * LENGTH);
  final double[] initial = Arrays.copyOfRange(NORMALS, 2 * LENGTH, 3 * LENGTH);
  final double[] x = new double[LENGTH];

  private final Class<?> familyInterface;

  KernelCases(Class<?> familyInterface) {
    this.familyInterface = familyInterface;
  }

  /** Lists the kernels by reflection, so that neither the warm-up nor a test can omit a new one. */
  public final List<String> listKernelNames() {
    List<String> names = new ArrayList<>();
    for (Method kernel : familyInterface.getDeclaredMethods()) {
      names.add(kernel.getName());
    }
    names.sort(null);
    return names;
  }

  /**
   * Allocates the operands, and returns a call for {@link #runCall}. The call allocates nothing
   * itself, so that any allocation in it is a boxed vector.
   */
  public abstract Runnable prepareCall(String kernelName, int n);

  /** Resets x, runs a prepared call, and returns x. */
  public final double[] runCall(Runnable call) {
    System.arraycopy(initial, 0, x, 0, LENGTH);
    call.run();
    return x;
  }

  /** Returns a count from 1 to TILE, whose cycle differs from that of n. */
  static int computeRowCount(int n) {
    return (n + n / TILE) % TILE + 1;
  }

  static void requireResult(boolean actual, boolean expected, int n) {
    if (actual != expected) {
      throw new AssertionError("expected " + expected + " at n = " + n + ", but got " + actual);
    }
  }

  static IllegalArgumentException createMissingCaseException(String kernelName) {
    return new IllegalArgumentException("kernel " + kernelName + " has no case");
  }

  final double[][] createRows(int count, int length) {
    double[][] rows = new double[count][];
    for (int row = 0; row < count; row++) {
      rows[row] = Arrays.copyOfRange(a, 9 * row, 9 * row + length);
    }
    return rows;
  }

  final void restoreEntries(int offset, int length) {
    System.arraycopy(initial, offset, x, offset, length);
  }

  final void restoreLanes(int firstLane, int rowCount) {
    for (int r = 0; r < rowCount; r++) {
      restoreEntries(X_OFFSET + r * TILE + firstLane, TILE - firstLane);
    }
  }

  private static double[] createNormals(int count) {
    Random random = new Random(1);
    double[] normals = new double[count];
    for (int i = 0; i < count; i++) {
      normals[i] = random.nextGaussian();
    }
    return normals;
  }
}
