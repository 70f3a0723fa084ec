package io.github.covary.internal.probability;

import io.github.covary.internal.random.stream.Bits128;
import io.github.covary.internal.random.stream.Keys;
import io.github.covary.internal.random.stream.Uniforms;
import io.github.covary.internal.random.stream.Xoroshiro;

/** One pseudo-random generator per lane, each for one attempt of one draw. */
final class LaneGenerators implements UniformSource {
  private final Xoroshiro[] generators = new Xoroshiro[PointBlock.MAX_LANE_COUNT];
  private int laneCount;

  void clearLanes() {
    laneCount = 0;
  }

  void addLane(Bits128 drawKey, long attempt) {
    generators[laneCount++] =
        new Xoroshiro(
            drawKey.computeWord(attempt, Keys.TRUNCATED_DRAW_DOMAIN, 0),
            drawKey.computeWord(attempt, Keys.TRUNCATED_DRAW_DOMAIN, 1));
  }

  @Override
  public void fillVariable(int variable, double[] out) {
    for (int l = 0; l < laneCount; l++) {
      out[l] = (Uniforms.toSignedUniform(generators[l].nextLong()) + 1) / 2;
    }
  }
}
