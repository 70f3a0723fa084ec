package io.github.covary.internal.kernel.cases;

import io.github.covary.internal.kernel.RandomKernels;
import io.github.covary.internal.random.stream.Bits128;

/** The cases of {@link RandomKernels}. */
public final class RandomCases extends KernelCases {
  private final RandomKernels kernels;

  public RandomCases(RandomKernels kernels) {
    super(RandomKernels.class);
    this.kernels = kernels;
  }

  @Override
  public Runnable prepareCall(String kernelName, int n) {
    return switch (kernelName) {
      case "seedGenerators" -> prepareAllSteps(n, 0);
      case "generateWords" -> prepareAllSteps(n, computeRowCount(n));
      case "computeCandidates" -> prepareAllSteps(-n, computeRowCount(n));
      default -> throw createMissingCaseException(kernelName);
    };
  }

  /** The call writes the buffer to x as pairs of ints, followed by the candidates. */
  private Runnable prepareAllSteps(int seed, int rowCount) {
    long[] buffer = new long[RandomKernels.BUFFER_LENGTH];
    int definedLength = RandomKernels.ACCEPT_MASK_OFFSET + RandomKernels.ACCEPT_MASK_COUNT;
    Bits128 key = new Bits128(seed, -seed);
    return () -> {
      kernels.seedGenerators(key, Integer.MAX_VALUE - seed, seed, buffer);
      kernels.generateWords(buffer, 0, rowCount / 3);
      kernels.generateWords(buffer, rowCount / 3, rowCount - rowCount / 3);
      kernels.computeCandidates(buffer, rowCount, x, 2 * definedLength);
      for (int i = 0; i < definedLength; i++) {
        x[2 * i] = (int) buffer[i];
        x[2 * i + 1] = (int) (buffer[i] >> 32);
      }
    };
  }
}
