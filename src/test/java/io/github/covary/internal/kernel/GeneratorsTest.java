package io.github.covary.internal.kernel;

import static io.github.covary.internal.kernel.Kernels.TILE;
import static io.github.covary.internal.kernel.RandomKernels.STATE0_OFFSET;
import static io.github.covary.internal.kernel.RandomKernels.STATE1_OFFSET;
import static io.github.covary.internal.kernel.RandomKernels.WORDS_OFFSET;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.internal.random.stream.Bits128;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.random.RandomGenerator;
import java.util.random.RandomGeneratorFactory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("backend")
class GeneratorsTest {
  /** The 13-round rows of Random123's kat_vectors (D. E. Shaw Research). */
  @ParameterizedTest
  @CsvSource({
    "0000000000000000 0000000000000000, 0000000000000000 0000000000000000,"
        + " f167b032c3b480bd e91f9fee4b7a6fb5",
    "ffffffffffffffff ffffffffffffffff, ffffffffffffffff ffffffffffffffff,"
        + " ccdec5c917a874b1 4df53abca26ceb01",
    "243f6a8885a308d3 13198a2e03707344, a4093822299f31d0 082efa98ec4e6c89,"
        + " c3aac71561042993 3fe7ae8801aff316"
  })
  void threefryMatchesPublishedBlocks(String counterWords, String key, String block) {
    Bits128 counter = parseBits(counterWords);
    assertThat(parseBits(key).computeBlock(counter.first(), counter.second()))
        .isEqualTo(parseBits(block));
    for (int lane = 0; lane < TILE; lane++) {
      long[] buffer = new long[RandomKernels.BUFFER_LENGTH];
      Kernels.getRandom()
          .seedGenerators(parseBits(key), counter.first() - lane, counter.second(), buffer);
      assertThat(new Bits128(buffer[STATE0_OFFSET + lane], buffer[STATE1_OFFSET + lane]))
          .isEqualTo(parseBits(block));
    }
  }

  @Test
  void everyLaneMatchesJdkXoroshiro() {
    int rowCount = TILE;
    for (int lane = 0; lane < TILE; lane++) {
      long[] buffer = new long[RandomKernels.BUFFER_LENGTH];
      // The JDK sign-extends seed bytes, so these have their top bits clear.
      buffer[STATE0_OFFSET + lane] = 0x0123_4567_7654_3210L + lane;
      buffer[STATE1_OFFSET + lane] = 0x1f2e_3d4c_5b6a_7908L;
      byte[] seed =
          ByteBuffer.allocate(16)
              .putLong(buffer[STATE0_OFFSET + lane])
              .putLong(buffer[STATE1_OFFSET + lane])
              .array();
      RandomGenerator oracle = RandomGeneratorFactory.of("Xoroshiro128PlusPlus").create(seed);
      for (int call = 0; call < 6; call++) {
        Kernels.getRandom().generateWords(buffer, 0, rowCount);
        for (int row = 0; row < rowCount; row++) {
          assertThat(buffer[WORDS_OFFSET + row * TILE + lane]).isEqualTo(oracle.nextLong());
        }
      }
    }
  }

  private static Bits128 parseBits(String words) {
    return new Bits128(
        HexFormat.fromHexDigitsToLong(words, 0, 16), HexFormat.fromHexDigitsToLong(words, 17, 33));
  }
}
