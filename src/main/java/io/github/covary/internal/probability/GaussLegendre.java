package io.github.covary.internal.probability;

/** A Gauss–Legendre rule on [0, 1], with ascending nodes. */
@SuppressWarnings("ArrayRecordComponent")
record GaussLegendre(double[] nodes, double[] weights) {
  /** Newton's method doubles the three digits of the first guess each time. */
  private static final int ITERATION_COUNT = 5;

  /** Takes an even node count. */
  static GaussLegendre create(int nodeCount) {
    double[] nodes = new double[nodeCount];
    double[] weights = new double[nodeCount];
    for (int i = 0; i < nodeCount / 2; i++) {
      double x = StrictMath.cos(Math.PI * (i + 0.75) / (nodeCount + 0.5));
      double derivative = 0;
      for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
        double previous = 1;
        double value = x;
        for (int degree = 2; degree <= nodeCount; degree++) {
          double next = ((2 * degree - 1) * x * value - (degree - 1) * previous) / degree;
          previous = value;
          value = next;
        }
        derivative = nodeCount * (previous - x * value) / ((1 - x) * (1 + x));
        x -= value / derivative;
      }
      int mirror = nodeCount - 1 - i;
      nodes[i] = 0.5 * (1 - x);
      nodes[mirror] = 0.5 * (1 + x);
      weights[i] = 1 / ((1 - x) * (1 + x) * derivative * derivative);
      weights[mirror] = weights[i];
    }
    return new GaussLegendre(nodes, weights);
  }
}
