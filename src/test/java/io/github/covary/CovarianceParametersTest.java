package io.github.covary;

import static io.github.covary.testkit.JavaSerialization.deserialize;
import static io.github.covary.testkit.JavaSerialization.serialize;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.google.gson.Gson;
import io.github.covary.internal.covariance.DescriptorKind;
import io.github.covary.testkit.CovarianceFixture;
import io.github.covary.testkit.CovarianceFixtures;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class CovarianceParametersTest {
  private static final String UNIT = "{kind:isotropic,dimension:1,scalars:{variance:1}}";

  /** Gson accepts names and strings without quotes. */
  private static CovarianceParameters parseJson(String json) {
    return new Gson().fromJson(json.replace("UNIT", UNIT), CovarianceParameters.class);
  }

  static CovarianceParameters createChain(int depth) {
    CovarianceParameters chain =
        parseJson("{kind:dense,dimension:1,matrices:{lowerTriangle:[[1]]}}");
    for (int level = 1; level < depth; level++) {
      chain = new CovarianceParameters("blockDiagonal", 1, null, null, null, List.of(chain));
    }
    return chain;
  }

  /** The released format: these strings never change. */
  static Stream<Arguments> createFormatCases() {
    double[][] matrix = {{4, 2}, {2, 5}};
    String triangle = "dimension:2,matrices:{lowerTriangle:[[4],[2,5]]}}";
    Covariance unit = Covariance.isotropic(1, 1);
    Covariance product = Covariance.kronecker(unit, Covariance.diagonal(new double[] {2}));
    String productJson =
        "{kind:kronecker,dimension:1,"
            + "parts:[UNIT,{kind:diagonal,dimension:1,vectors:{variances:[2]}}]}";
    return Stream.of(
        arguments("{kind:dense," + triangle, Covariance.dense(matrix)),
        arguments("{kind:precision," + triangle, Covariance.fromPrecision(matrix)),
        arguments(
            "{kind:cholesky," + triangle, Covariance.fromCholesky(new double[][] {{4, 0}, {2, 5}})),
        arguments("{kind:semidefinite," + triangle, Covariance.semidefinite(matrix, 0)),
        arguments(
            "{kind:semidefinite,scalars:{tolerance:1e-6}," + triangle,
            Covariance.semidefinite(matrix)),
        arguments(
            "{kind:toSemidefinite,dimension:2,parts:[{kind:banded,dimension:2,matrices:{bands:[[1,1],[1]]}}]}",
            Covariance.banded(new double[] {1, 1}, new double[] {1}).toSemidefinite()),
        arguments(
            "{kind:semidefiniteDiagonal,dimension:2,vectors:{variances:[1,0]}}",
            Gaussian.fitDiagonal(Points.copyOf(new double[][] {{1, 2}, {3, 2}})).covariance()),
        arguments(
            "{kind:banded,dimension:2,matrices:{bands:[[4,5],[2]]}}",
            Covariance.banded(new double[] {4, 5}, new double[] {2})),
        arguments(
            "{kind:lowRankPlusDiagonal,dimension:2,scalars:{sign:1},vectors:{diagonal:[7,8]},"
                + "matrices:{loadings:[[1,2,3],[4,5,6]]}}",
            Covariance.lowRankPlusDiagonal(
                new double[][] {{1, 2, 3}, {4, 5, 6}}, new double[] {7, 8})),
        arguments(
            "{kind:blockDiagonal,dimension:2,parts:[UNIT," + productJson + "]}",
            Covariance.blockDiagonal(unit, product)),
        arguments(
            "{kind:kroneckerPlusNoise,dimension:1,scalars:{noiseVariance:3},parts:["
                + productJson
                + "]}",
            product.plusDiagonal(3)));
  }

  @ParameterizedTest
  @MethodSource("createFormatCases")
  void namesAndLayoutAreStable(String json, Covariance covariance) {
    assertThat(covariance.toParameters()).isEqualTo(parseJson(json));
    assertThat(Covariance.fromParameters(parseJson(json))).isEqualTo(covariance);
  }

  @Test
  void squareRootJoinsItsNumberedMatrices() {
    CovarianceParameters parameters =
        parseJson(
            "{kind:squareRoot,dimension:2,vectors:{roundingVariances:[10,20],"
                + "squaredMeanErrors:[0,0]},matrices:{root0:[[1],[2]],root1:[[3,0],[0,4]]}}");
    Covariance covariance = Covariance.fromParameters(parameters);
    assertThat(covariance.toMatrix()).isDeepEqualTo(new double[][] {{10, 2}, {2, 20}});
    assertThat(covariance.toParameters()).isEqualTo(parameters);
  }

  @Test
  void documentationListsEveryKind() throws Exception {
    assertThat(Files.readString(Path.of("docs/serialization.md")))
        .contains(DescriptorKind.listNames().stream().map("| `%s` |"::formatted).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {kind:toeplitzz,dimension:1} | kind must be one of [dense,
          {kind:diagonal,vectors:{variances:[1]}} | dimension must be at least 1, but is 0
          {kind:diagonal,dimension:2} | vectors.variances is missing
          {kind:isotropic,dimension:2,vectors:{variance:[1]}} | scalars.variance is missing
          {kind:diagonal,dimension:2,vectors:{variances:[1]}} | vectors.variances must have length 2, but has length 1
          {kind:isotropic,dimension:2,scalars:{variance:1,scale:2}} | scalars.scale is not a parameter of kind isotropic
          {kind:isotropic,dimension:1,scalars:{variance:1},parts:[UNIT]} | the number of parts must be 0, but is 1
          {kind:dense,dimension:2,matrices:{lowerTriangle:[[1,0],[0,1]]}} | matrices.lowerTriangle[0] must have length 1, but has length 2
          {kind:dense,dimension:2000000000,matrices:{lowerTriangle:[[1]]}} | the number of rows of matrices.lowerTriangle must be 2000000000, but is 1
          {kind:banded,dimension:2,matrices:{bands:[]}} | the number of rows of matrices.bands must be from 1 to 2, but is 0
          {kind:banded,dimension:2,matrices:{bands:[[1,1],[0,0]]}} | matrices.bands[1] must have length 1, but has length 2
          {kind:lowRankPlusDiagonal,dimension:2,matrices:{loadings:[[1],[1,2,3]]}} | matrices.loadings[1] must have length 1, but has length 3
          {kind:lowRankPlusDiagonal,dimension:1,matrices:{loadings:[[1]]},vectors:{diagonal:[1]},scalars:{sign:2}} | sign must be 1 or -1, but is 2.0
          {kind:squareRoot,dimension:1,vectors:{roundingVariances:[1],squaredMeanErrors:[0]},matrices:{root0:[[1]],root2:[[1]]}} | matrices.root2 is not a parameter
          {kind:rankDeficient,dimension:2,scalars:{hasDensity:1},vectors:{pivotNumbers:[2,0],rowErrors:[0,0]},matrices:{root:[[1],[1]]}} | pivotNumbers must hold each of 1 to 1 once
          {kind:rankDeficient,dimension:2,scalars:{hasDensity:1},vectors:{pivotNumbers:[1,0],rowErrors:[0,0]},matrices:{root:[[0],[1]]}} | the pivot rows of root must form a lower triangle
          {kind:rankDeficient,dimension:2,scalars:{hasDensity:2},vectors:{pivotNumbers:[1,0],rowErrors:[0,0]},matrices:{root:[[1],[1]]}} | hasDensity must be 0 or 1, but is 2.0
          {kind:isotropic,dimension:1,scalars:{variance:1},matrices:{meanError:[[1,2]]}} | meanError must have 1 rows
          {kind:kronecker,dimension:1,parts:[UNIT]} | the number of parts must be 2, but is 1
          {kind:blockDiagonal,dimension:3,parts:[UNIT,UNIT]} | dimension is 3, but the parts give dimension 2
          {kind:kroneckerPlusNoise,dimension:1,scalars:{noiseVariance:1},parts:[UNIT]} | parts[0] must have kind kronecker, but has kind isotropic
          {kind:blockDiagonal,dimension:2,parts:[UNIT,{kind:diagonal,dimension:1}]} | invalid parameters.parts[1] (kind = diagonal, dimension = 1): vectors.variances is missing
          """)
  void invalidParametersAreRejectedWithTheirPath(String json, String expectedMessage)
      throws Exception {
    CovarianceParameters parameters = parseJson(json);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Covariance.fromParameters(parameters))
        .withMessageContaining(expectedMessage);
    assertThat(deserialize(serialize(parameters))).isEqualTo(parameters);
  }

  @Test
  void nullIsRejectedWithItsPath() {
    assertThatNullPointerException()
        .isThrownBy(() -> new CovarianceParameters(null, 1, null, null, null, null))
        .withMessage("kind must not be null");
    Map<String, double[]> vectors = Collections.singletonMap("variances", null);
    assertThatNullPointerException()
        .isThrownBy(() -> new CovarianceParameters("diagonal", 1, null, vectors, null, null))
        .withMessage("vectors.variances must not be null");
    List<CovarianceParameters> parts = Arrays.asList(parseJson(UNIT), null);
    assertThatNullPointerException()
        .isThrownBy(() -> new CovarianceParameters("kronecker", 1, null, null, null, parts))
        .withMessage("parts[1] must not be null");
  }

  @Test
  void arraysAreCopiedInAndOut() {
    double[] diagonal = {3};
    double[][] loadings = {{2}};
    CovarianceParameters parameters =
        new CovarianceParameters(
            "lowRankPlusDiagonal",
            1,
            Map.of("sign", 1.0),
            Map.of("diagonal", diagonal),
            Map.of("loadings", loadings),
            List.of());
    diagonal[0] = 0;
    parameters.scalars().clear();
    loadings[0][0] = 0;
    parameters.getVector("diagonal")[0] = 0;
    parameters.vectors().get("diagonal")[0] = 0;
    parameters.getMatrix("loadings")[0][0] = 0;
    parameters.matrices().get("loadings")[0][0] = 0;
    assertThat(parameters.getScalar("sign")).isEqualTo(1);
    assertThat(parameters.getVector("diagonal")).containsExactly(3);
    assertThat(parameters.getMatrix("loadings")).isDeepEqualTo(new double[][] {{2}});
  }

  @Test
  void unknownNameListsTheAvailableNames() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parseJson(UNIT).getMatrix("loadings"))
        .withMessageContainingAll("matrices.loadings is missing", "[scalars.variance]");
  }

  @ParameterizedTest
  @MethodSource({CovarianceFixtures.SMALL, CovarianceFixtures.SINGULAR})
  void parametersCompareByContent(CovarianceFixture fixture) throws Exception {
    CovarianceParameters parameters = fixture.createCovariance().toParameters();
    CovarianceParameters equal = fixture.createCovariance().toParameters();
    assertThat(parameters).isEqualTo(equal).hasSameHashCodeAs(equal);
    assertThat(parameters).isNotEqualTo(fixture.createCovariance().times(2).toParameters());
    assertThat(deserialize(serialize(parameters))).isEqualTo(parameters);
  }

  @ParameterizedTest
  @MethodSource(CovarianceFixtures.SMALL)
  void invalidCovarianceRoundTrips(CovarianceFixture fixture) {
    for (double factor : new double[] {-1, 0, Double.NaN}) {
      Covariance invalid = fixture.createCovariance().times(factor);
      assertThat(Covariance.fromParameters(invalid.toParameters())).isEqualTo(invalid);
    }
  }

  @Test
  @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void sharedPartsAreVisitedOnce() throws Exception {
    Covariance square = Covariance.isotropic(1, 1);
    for (int level = 0; level < 40; level++) {
      square = Covariance.kronecker(square, square);
    }
    assertRoundTripsWithSharing(square);
    assertRoundTripsWithSharing(createSharedBlocks(2));
    assertThat(createSharedBlocks(3).toParameters())
        .isNotEqualTo(createSharedBlocks(2).toParameters());
  }

  /** Has 2³⁰ paths to its leaf. The products keep the blocks from being flattened. */
  private static Covariance createSharedBlocks(double leafVariance) {
    Covariance unit = Covariance.isotropic(1, 1);
    Covariance nested = Covariance.isotropic(1, leafVariance);
    for (int level = 0; level < 30; level++) {
      nested = Covariance.kronecker(Covariance.blockDiagonal(nested, nested), unit);
    }
    return nested;
  }

  private static void assertRoundTripsWithSharing(Covariance product) throws Exception {
    CovarianceParameters parameters = product.toParameters();
    assertThat(serialize(product)).hasSizeLessThan(6000);
    assertThat(serialize(parameters)).hasSizeLessThan(6000);
    assertThat(deserialize(serialize(parameters)))
        .isEqualTo(parameters)
        .hasSameHashCodeAs(parameters);
    assertThat(((Covariance) deserialize(serialize(product))).toParameters()).isEqualTo(parameters);
    assertThat(Covariance.fromParameters(parameters).toParameters()).isEqualTo(parameters);
    assertThat(parameters.toString()).hasSizeLessThan(100);
  }

  @Test
  void nestingIsLimitedTo256Levels() throws Exception {
    assertThat(deserialize(serialize(createChain(256)))).isEqualTo(createChain(256));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> createChain(257))
        .withMessage("parts must be nested at most 256 levels deep");
  }
}
