package io.github.covary;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RandomKeyTest {
  private static final RandomKey KEY = RandomKey.of(0);

  @Test
  void identicallyDerivedKeysAreEqual() {
    assertThat(RandomKey.of(0).foldIn(3)).isEqualTo(KEY.foldIn(3)).hasSameHashCodeAs(KEY.foldIn(3));
    assertThat(RandomKey.of(0).split(4)).hasSize(4).isEqualTo(KEY.split(4));
    assertThat(RandomKey.from(new Random(1))).isEqualTo(RandomKey.from(new Random(1)));
  }

  @Test
  void seededFoldedAndSplitKeysDoNotCollide() {
    List<RandomKey> keys = new ArrayList<>(KEY.split(500));
    Random source = new Random(1);
    for (long i = 0; i < 500; i++) {
      keys.add(RandomKey.of(i));
      keys.add(RandomKey.of((i + 1) << 32));
      keys.add(KEY.foldIn(i));
      keys.add(KEY.foldIn((i + 1) << 32));
      keys.add(KEY.foldIn(i).foldIn(i));
      keys.add(RandomKey.from(source));
    }
    assertThat(keys.stream().distinct().count()).isEqualTo(keys.size());
    assertThat(keys.stream().map(key -> Gaussian.standard(1).sample(key)[0]).distinct().count())
        .isEqualTo(keys.size());
  }

  @Test
  void foldInIsNotCommutative() {
    assertThat(KEY.foldIn(1).foldIn(2)).isNotEqualTo(KEY.foldIn(2).foldIn(1));
  }

  @Test
  void splitWithZeroCountReturnsEmptyList() {
    assertThat(KEY.split(0)).isEmpty();
  }
}
