package io.github.covary;

import static io.github.covary.ReleasedFixture.KEY;
import static io.github.covary.SerializationCases.assertIdenticalResults;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.gson.Gson;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.json.JsonMapper;

/** Jackson, Gson and Kryo either round-trip a value or throw on writing. */
class ObjectMappersTest {
  private static final ObjectMapper JACKSON_2_MAPPER = new ObjectMapper();
  private static final JsonMapper JACKSON_3_MAPPER = new JsonMapper();
  private static final Gson GSON_MAPPER = new Gson();

  /** The recipe of docs/serialization.md. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record StoredGaussian(double[] mean, CovarianceParameters covariance) {}

  enum JsonLibrary {
    JACKSON_2,
    JACKSON_3,
    GSON;

    String writeJson(Object value) throws IOException {
      return switch (this) {
        case JACKSON_2 -> JACKSON_2_MAPPER.writeValueAsString(value);
        case JACKSON_3 -> JACKSON_3_MAPPER.writeValueAsString(value);
        case GSON -> GSON_MAPPER.toJson(value);
      };
    }

    <T> T readJson(String json, Class<T> type) throws IOException {
      return switch (this) {
        case JACKSON_2 -> JACKSON_2_MAPPER.readValue(json, type);
        case JACKSON_3 -> JACKSON_3_MAPPER.readValue(json, type);
        case GSON -> GSON_MAPPER.fromJson(json, type);
      };
    }

    Gaussian copyGaussian(Gaussian gaussian) throws IOException {
      String json =
          writeJson(new StoredGaussian(gaussian.mean(), gaussian.covariance().toParameters()));
      StoredGaussian stored = readJson(json, StoredGaussian.class);
      return new Gaussian(stored.mean(), Covariance.fromParameters(stored.covariance()));
    }
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SMALL, CovarianceFixtures.SINGULAR})
  void writingThrowsBeforeAndAfterFactoring(CovarianceFixture fixture) {
    Gaussian gaussian = fixture.createGaussian();
    List<Object> values = List.of(gaussian, gaussian.covariance(), new Update(gaussian, 0), KEY);
    values.forEach(ObjectMappersTest::assertEveryLibraryThrows);
    assertEveryLibraryThrows(gaussian.sample(KEY, 2));
    values.forEach(ObjectMappersTest::assertEveryLibraryThrows);
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void writingAGradientThrows(CovarianceFixture fixture) {
    Gaussian gaussian = fixture.createGaussian();
    KlGradient klGradient = gaussian.klGradient(Gaussian.standard(gaussian.dimension()));
    assertEveryLibraryThrows(klGradient);
    assertEveryLibraryThrows(gaussian.parameterGradient(gaussian.mean()));
  }

  private static void assertEveryLibraryThrows(Object value) {
    for (JsonLibrary library : JsonLibrary.values()) {
      assertThatThrownBy(() -> library.writeJson(value), "%s wrote %s", library, value)
          .hasMessageContaining("toParameters()");
    }
    assertThatThrownBy(() -> writeWithKryo(new Kryo(), value))
        .hasMessageContaining("not registered");
    assertThatThrownBy(() -> writeWithKryo(createKryoWithoutRegistration(), value))
        .hasStackTraceContaining("register the type with JavaSerializer");
  }

  @ParameterizedTest
  @MethodSource(SerializationCases.GAUSSIANS)
  void jsonRecipeRoundTrips(List<Gaussian> gaussians) throws IOException {
    for (Gaussian gaussian : gaussians) {
      for (JsonLibrary library : JsonLibrary.values()) {
        assertIdenticalResults(library.copyGaussian(gaussian), gaussian);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void diffuseTrackContinuesIdenticallyAfterJson(JsonLibrary library) throws IOException {
    Gaussian track = ReleasedFixture.createDiffuseTrack();
    Gaussian throughMatrix = Gaussian.of(track.mean(), track.covarianceMatrix());
    assertThat(track.covariance().isPositiveDefinite()).isTrue();
    assertThat(throughMatrix.covariance().isPositiveDefinite()).isFalse();
    double[][] h = {{1, 0}};
    double[] y = {7};
    Covariance noise = Covariance.isotropic(1, 1e-6);
    assertThat(library.copyGaussian(track).observe(h, y, noise))
        .isEqualTo(track.observe(h, y, noise));
  }

  @ParameterizedTest
  @EnumSource
  void extremeFiniteValuesKeepTheirBits(JsonLibrary library) throws IOException {
    for (double value : new double[] {-0.0, Double.MIN_VALUE, Double.MAX_VALUE, 0.1 + 0.2, 2e23}) {
      Gaussian gaussian = createGaussianHolding(value);
      assertThat(library.copyGaussian(gaussian)).isEqualTo(gaussian);
    }
  }

  @Test
  void nonFiniteValuesRoundTripOrThrowOnWriting() throws IOException {
    for (double value : new double[] {Double.NaN, Double.POSITIVE_INFINITY}) {
      Gaussian gaussian = createGaussianHolding(value);
      assertThat(JsonLibrary.JACKSON_2.copyGaussian(gaussian)).isEqualTo(gaussian);
      assertThat(JsonLibrary.JACKSON_3.copyGaussian(gaussian)).isEqualTo(gaussian);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> JsonLibrary.GSON.writeJson(gaussian.covariance().toParameters()));
    }
  }

  private static Gaussian createGaussianHolding(double value) {
    return new Gaussian(
        new double[3],
        Covariance.blockDiagonal(
            Covariance.isotropic(1, value),
            Covariance.diagonal(new double[] {value}),
            Covariance.banded(new double[] {value})));
  }

  @ParameterizedTest
  @EnumSource
  void jsonHasTheDocumentedPropertiesAndMayOmitEmptyOnes(JsonLibrary library) throws IOException {
    CovarianceParameters parameters = Covariance.isotropic(2, 3).toParameters();
    assertThat(library.writeJson(parameters))
        .isEqualTo(
            """
            {"kind":"isotropic","dimension":2,"scalars":{"variance":3.0},\
            "vectors":{},"matrices":{},"parts":[]}\
            """);
    String minimal = "{\"kind\":\"isotropic\",\"dimension\":2,\"scalars\":{\"variance\":3}}";
    assertThat(library.readJson(minimal, CovarianceParameters.class)).isEqualTo(parameters);
  }

  @ParameterizedTest
  @EnumSource
  void nullInJsonIsReportedWithItsPath(JsonLibrary library) {
    String json = "{\"kind\":\"banded\",\"dimension\":2,\"matrices\":{\"bands\":[[1,1],null]}}";
    assertThatThrownBy(() -> library.readJson(json, CovarianceParameters.class))
        .hasRootCauseMessage("matrices.bands[1] must not be null");
  }

  @ParameterizedTest
  @EnumSource
  void defaultNestingLimitAllows120Levels(JsonLibrary library) throws IOException {
    CovarianceParameters deepest = CovarianceParametersTest.createChain(120);
    assertThat(library.readJson(library.writeJson(deepest), CovarianceParameters.class))
        .isEqualTo(deepest);
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SMALL, CovarianceFixtures.SINGULAR})
  void kryoRoundTripsParameters(CovarianceFixture fixture) {
    CovarianceParameters parameters = fixture.createCovariance().toParameters();
    Kryo kryo = createKryoWithoutRegistration();
    assertThat(kryo.readClassAndObject(writeWithKryo(kryo, parameters))).isEqualTo(parameters);
  }

  @ParameterizedTest
  @MethodSource("io.github.covary.VersionTwoFixture#createValues")
  void kryoRoundTripsThroughJavaSerializer(Object value) {
    Kryo kryo = new Kryo();
    kryo.register(value.getClass(), new JavaSerializer());
    assertThat(kryo.readClassAndObject(writeWithKryo(kryo, value))).isEqualTo(value);
  }

  /** The setting of Spark and Flink. */
  private static Kryo createKryoWithoutRegistration() {
    Kryo kryo = new Kryo();
    kryo.setRegistrationRequired(false);
    return kryo;
  }

  private static Input writeWithKryo(Kryo kryo, Object value) {
    try (Output output = new Output(1024, -1)) {
      kryo.writeClassAndObject(output, value);
      return new Input(output.toBytes());
    }
  }
}
