package io.github.covary.internal.probability;

/** Uniform numbers in (0, 1) for the lanes of a {@link PointBlock}. */
@FunctionalInterface
interface UniformSource {
  /** Sets one entry of {@code out} per lane. Variables are requested in ascending order. */
  void fillVariable(int variable, double[] out);
}
