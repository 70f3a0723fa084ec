package io.github.covary;

import static io.github.covary.ReleasedFixture.KEY;
import static io.github.covary.SerializationCases.assertIdenticalResults;
import static io.github.covary.testkit.JavaSerialization.deserialize;
import static io.github.covary.testkit.JavaSerialization.serialize;
import static java.io.ObjectStreamConstants.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.OperationSuite;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class SerializationTest {
  private static final String VALUES = "io.github.covary.VersionTwoFixture#createValues";

  /** The JDK allocates an array before reading it, so a corrupt length needs a limit. */
  private static final String FILTER = "maxarray=100000;io.github.covary.*;java.lang.Object;!*";

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.TWO_SIZES)
  void copyKeepsItsStructureAndGivesTheSameBits(CovarianceFixture fixture) throws Exception {
    Gaussian original = fixture.createGaussian();
    Gaussian other = Gaussian.standard(original.dimension());
    Gaussian copy = (Gaussian) deserialize(serialize(original));
    assertThat(copy).isEqualTo(original);
    assertThat(OperationSuite.computeResults(copy, other, 20))
        .isEqualTo(OperationSuite.computeResults(original, other, 20));
  }

  @ParameterizedTest
  @MethodSource(SerializationCases.GAUSSIANS)
  void inferenceResultRoundTrips(List<Gaussian> results) throws Exception {
    for (Gaussian result : results) {
      assertIdenticalResults((Gaussian) deserialize(serialize(result)), result);
    }
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void invalidCovarianceRoundTrips(CovarianceFixture fixture) throws Exception {
    for (double factor : new double[] {-1, 0, Double.NaN}) {
      Covariance invalid = fixture.createCovariance().times(factor);
      assertThat(deserialize(serialize(invalid))).isEqualTo(invalid);
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {-1.5, Double.NEGATIVE_INFINITY, Double.NaN})
  void updateRoundTrips(double logEvidence) throws Exception {
    Update update = new Update(Gaussian.standard(2), logEvidence);
    assertThat(deserialize(serialize(update))).isEqualTo(update);
  }

  @Test
  void nanPayloadDoesNotInvalidateTheChecksum() throws Exception {
    Points points = Points.wrap(new double[] {Double.longBitsToDouble(0xfff8000000000123L)}, 1);
    assertThat(deserialize(serialize(points))).isEqualTo(points);
  }

  @ParameterizedTest
  @MethodSource(VALUES)
  void streamNamesOnlyClassesOfTheApiPackage(Object value) throws Exception {
    assertThat(readWithFilter(serialize(value), "io.github.covary.*;!*")).isEqualTo(value);
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SMALL, CovarianceFixtures.SINGULAR})
  void bytesDoNotDependOnCaches(CovarianceFixture fixture) throws Exception {
    Gaussian factored = fixture.createGaussian();
    assertThat(factored.logProb(factored.sample(KEY))).isFinite();
    assertThat(serialize(factored)).isEqualTo(serialize(fixture.createGaussian()));
  }

  @Test
  void sizeIsCloseToThatOfTheDefiningNumbers() throws Exception {
    CovarianceFixtures catalogue = new CovarianceFixtures(1);
    assertStoredSize(1, Covariance.isotropic(1_000_000, 1));
    assertStoredSize(2, KEY);
    assertStoredSize(300, catalogue.createDiagonal(300).createCovariance());
    assertStoredSize(900, catalogue.createBanded(300, 2).createCovariance());
    assertStoredSize(900, catalogue.createLowRank(300, 2).createCovariance());
    assertStoredSize(
        420,
        CovarianceFixtures.createKronecker(catalogue.createDense(20), catalogue.createDense(20))
            .createCovariance());
    assertStoredSize(600, Points.allocate(300, 2));
  }

  @Test
  void sharedCovarianceIsStoredOnceAndSharedAfterReading() throws Exception {
    Gaussian shared = new CovarianceFixtures(1).createDense(200).createGaussian();
    Gaussian[] originals =
        IntStream.range(0, 100)
            .mapToObj(i -> shared.withMean(shared.sample(KEY.foldIn(i))))
            .toArray(Gaussian[]::new);
    byte[] bytes = serialize(new Object[] {originals, shared.covariance(), new Update(shared, 0)});
    assertThat(bytes.length).isLessThan(Double.BYTES * (200 * 201 / 2 + 101 * 200) + 10_000);
    Object[] copies = (Object[]) deserialize(bytes);
    assertThat((Gaussian[]) copies[0])
        .containsExactly(originals)
        .allSatisfy(copy -> assertThat(copy.covariance()).isSameAs(copies[1]));
    assertThat(((Update) copies[2]).posterior().covariance()).isSameAs(copies[1]);
  }

  @Test
  void sharingSpansWriteCallsAndGarbageCollections() throws Exception {
    Gaussian shared = Gaussian.standard(2);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(shared);
      System.gc();
      out.writeObject(shared.withMean(new double[] {1, 2}));
    }
    try (ObjectInputStream in = openStream(bytes.toByteArray())) {
      Covariance first = ((Gaussian) in.readObject()).covariance();
      assertThat(((Gaussian) in.readObject()).covariance()).isSameAs(first);
    }
  }

  @Test
  void refilledBufferIsStoredWithItsCurrentContents() throws Exception {
    double[] buffer = {1, 2};
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(Points.wrap(buffer, 2));
      buffer[0] = 3;
      out.writeObject(Points.wrap(buffer, 2));
    }
    try (ObjectInputStream in = openStream(bytes.toByteArray())) {
      assertThat(((Points) in.readObject()).data()).containsExactly(1, 2);
      assertThat(((Points) in.readObject()).data()).containsExactly(3, 2);
    }
  }

  @ParameterizedTest
  @MethodSource(VALUES)
  void everyBitFlipIsRejectedOrHarmless(Object value) throws Exception {
    List<Exception> failures =
        readEveryBitFlip(serialize(value), copy -> assertThat(copy).isEqualTo(value));
    assertThat(failures).anySatisfy(e -> assertThat(e).hasMessageContaining("checksum"));
  }

  /** The array is not Covary's data, so a flip may drop or repeat its elements. */
  @Test
  void bitFlipCannotRedirectAGaussianToAnotherCovariance() throws Exception {
    List<Gaussian> originals = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      originals.add(new Gaussian(new double[] {i}, Covariance.isotropic(1, i + 1)));
    }
    for (int i = 0; i < 4; i++) {
      originals.add(originals.get(i).withMean(new double[] {10 + i}));
    }
    readEveryBitFlip(
        serialize(originals.toArray()),
        copies ->
            assertThat(Arrays.stream((Object[]) copies).filter(Gaussian.class::isInstance))
                .isSubsetOf(originals));
  }

  @ParameterizedTest
  @ValueSource(classes = {Covariance.class, RandomKey.class, Points.class})
  void streamThatBypassesTheFormIsRejected(Class<?> type) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeShort(STREAM_MAGIC);
    out.writeShort(STREAM_VERSION);
    out.write(new byte[] {TC_OBJECT, TC_CLASSDESC});
    out.writeUTF(type.getName());
    out.writeLong(ObjectStreamClass.lookup(type).getSerialVersionUID());
    out.write(new byte[] {SC_SERIALIZABLE, 0, 0, TC_ENDBLOCKDATA, TC_NULL});
    assertThatExceptionOfType(InvalidObjectException.class)
        .isThrownBy(() -> deserialize(bytes.toByteArray()))
        .withMessageContaining("bypasses");
  }

  /** Passes each value that can still be read to {@code checkCopy}, and returns the failures. */
  private static List<Exception> readEveryBitFlip(byte[] bytes, Consumer<Object> checkCopy) {
    List<Exception> failures = new ArrayList<>();
    for (int bit = 0; bit < bytes.length * Byte.SIZE; bit++) {
      byte[] corrupt = bytes.clone();
      corrupt[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
      Object copy;
      try {
        copy = readWithFilter(corrupt, FILTER);
      } catch (IOException | ClassNotFoundException | RuntimeException failure) {
        failures.add(failure);
        continue;
      }
      checkCopy.accept(copy);
    }
    return failures;
  }

  private static Object readWithFilter(byte[] bytes, String filter)
      throws IOException, ClassNotFoundException {
    try (ObjectInputStream in = openStream(bytes)) {
      in.setObjectInputFilter(ObjectInputFilter.Config.createFilter(filter));
      return in.readObject();
    }
  }

  private static ObjectInputStream openStream(byte[] bytes) throws IOException {
    return new ObjectInputStream(new ByteArrayInputStream(bytes));
  }

  private static void assertStoredSize(int numberCount, Object value) throws IOException {
    assertThat(serialize(value).length).isLessThan(Double.BYTES * numberCount + 600);
  }
}
