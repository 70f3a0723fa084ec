package io.github.covary.reference;

import io.github.covary.Gaussian;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** The released stream of standard normals. These values never change. */
public final class KnownStream {
  private static final RandomKey KEY = RandomKey.of(42);

  private KnownStream() {}

  public static List<ReferenceCheck> createChecks() {
    return List.of(
        createDrawCheck(
            "seed 42", KEY, 0, -1.6379043069440269, -0.7722667486090876, 1.1048175348206102),
        createDrawCheck(
            "seed 0",
            RandomKey.of(0),
            0,
            -1.3027863137986981,
            0.374582409189047,
            -0.6728093965864047),
        createDrawCheck(
            "seed -1",
            RandomKey.of(-1),
            0,
            0.34896529476550825,
            -0.5758630130822628,
            0.0032790513292093267),
        createDrawCheck(
            "draw 1", KEY, 1, -0.5456762260091614, 1.69475362348688, 0.8715291211738594),
        createDrawCheck(
            "draw 2^40", KEY, 1L << 40, 1.2108402005728751, 1.1181824636593505, 1.413826006251894),
        createDrawCheck(
            "foldIn", KEY.foldIn(7), 0, 1.366490061916132, 0.9255245253635771, 0.03689080166540678),
        createDrawCheck(
            "split",
            KEY.split(8).get(7),
            0,
            0.8626367195656022,
            0.1562438716148888,
            -1.7020047111970809),
        createDrawCheck(
            "key from a generator",
            RandomKey.from(new Random(42)),
            0,
            -0.2431567845843817,
            -0.7020309455448589,
            -1.287707662192982),
        new ReferenceCheck(
            "hash of 210,000 normals", KnownStream::computeSampleHash, 0, -160854509));
  }

  private static ReferenceCheck createDrawCheck(
      String name, RandomKey key, long drawIndex, double... expected) {
    return new ReferenceCheck(
        name, () -> drawNormals(key, drawIndex, 1, expected.length), 0, expected);
  }

  /** 210,000 normals are enough to exercise the ziggurat's wedges and tail. */
  private static double[] computeSampleHash() {
    return new double[] {Arrays.hashCode(drawNormals(KEY, 0, 3000, 70))};
  }

  private static double[] drawNormals(RandomKey key, long firstDraw, int count, int dimension) {
    Points draws = Points.allocate(count, dimension);
    Gaussian.standard(dimension).sampleInto(key, firstDraw, draws);
    return draws.data();
  }
}
