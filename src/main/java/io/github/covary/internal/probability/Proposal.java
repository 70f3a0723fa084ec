package io.github.covary.internal.probability;

/**
 * An importance distribution for the variables of a {@link SeparatedBox}. The mean of its weights
 * is the probability of the box. A lane's result depends only on that lane's uniforms.
 */
interface Proposal {
  int getVariableCount();

  /** Returns the cost of one point. */
  double estimateFlops();

  /** Sets the variables and log-weights of a block, whose lane count has been set. */
  void generatePoints(UniformSource uniforms, PointBlock block);
}
