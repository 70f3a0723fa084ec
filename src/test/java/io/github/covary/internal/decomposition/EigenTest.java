package io.github.covary.internal.decomposition;

import static io.github.covary.testkit.Matrices.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.covary.Parallelism;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Matrices;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("backend")
class EigenTest {
  /** Dense spectra, and those that deflate, cluster or put roots next to their poles. */
  static Map<String, Matrices.Entry> createEntryFunctions(int n) {
    double[][] normals = new InputGenerator(n).nextNormals(n, n);
    Map<String, Matrices.Entry> cases = new LinkedHashMap<>();
    cases.put("random", (i, j) -> normals[i][j]);
    cases.put("huge", (i, j) -> 1e305 * normals[i][j]);
    cases.put("tiny", (i, j) -> 1e-300 * normals[i][j]);
    cases.put("graded", (i, j) -> normals[i][j] * Math.scalb(1.0, -(i + j) * 300 / n));
    cases.put("zero", (_, _) -> 0);
    cases.put("equicorrelation", (i, j) -> i == j ? 1 : 0.3);
    cases.put("nearly the identity", (i, j) -> i == j ? 1 : 1e-15 * normals[i][j]);
    cases.put("smooth kernel", (i, j) -> Math.exp(-(i - j) * (i - j) / 50.0));
    cases.put("circulant", (i, j) -> 1.0 / (1 + Math.min(i - j, n - i + j)));
    cases.put("zero diagonal", (i, j) -> i == j + 1 ? 1 + normals[i][j] : 0);
    cases.put("Wilkinson", (i, j) -> i == j ? Math.abs(i - n / 2) : i == j + 1 ? 1 : 0);
    cases.put("weakly coupled", (i, j) -> i == j ? 2 : i != j + 1 ? 0 : i % 7 == 0 ? 1e-9 : 1);
    return cases;
  }

  static Stream<Arguments> createMatrices() {
    return IntStream.of(1, 2, 17, 33, 64, 150)
        .boxed()
        .flatMap(n ->
            createEntryFunctions(n).entrySet().stream()
                .map(entry -> arguments(entry.getKey(), n, entry.getValue())));
  }

  @ParameterizedTest(name = "{0}, n = {1}")
  @MethodSource("createMatrices")
  void residualAndOrthogonalityAreAtRoundingLevel(String name, int n, Matrices.Entry entries) {
    double[][] lower = createMatrix(n, n, entries);
    SymmetricMatrix matrix = SymmetricMatrix.of(n, (i, j) -> lower[i][j]);
    var result = SymmetricEigendecomposition.decompose(matrix);
    double[][] q = result.eigenvectors().toRows();
    double[][] residual =
        subtract(
            multiply(matrix.toRows(), q),
            createMatrix(n, n, (i, k) -> q[i][k] * result.eigenvalues()[k]));

    double tolerance = Tolerances.computeTolerance(n);
    assertThat(findMaxMagnitude(residual))
        .isLessThanOrEqualTo(tolerance * findMaxMagnitude(result.eigenvalues()));
    assertThat(findMaxMagnitude(subtract(computeGram(transpose(q)), createIdentity(n))))
        .isLessThan(tolerance);
  }

  private static double findMaxMagnitude(double[]... rows) {
    return Arrays.stream(flatten(rows)).map(Math::abs).max().orElseThrow();
  }

  @ParameterizedTest
  @ValueSource(ints = {9, 100, 530})
  void secondDifferenceHasItsKnownEigenvalues(int n) {
    assertSecondDifferenceEigenvalues(
        SymmetricEigendecomposition.decompose(createSecondDifference(n)));
  }

  @Test
  void parallelResultHasTheSequentialBits() {
    double[][] normals = new InputGenerator(1).nextNormals(530, 530);
    SymmetricMatrix matrix = SymmetricMatrix.of(530, (i, j) -> normals[i][j]);
    var parallel = SymmetricEigendecomposition.decompose(matrix);
    var sequential =
        Parallelism.sequential().call(() -> SymmetricEigendecomposition.decompose(matrix));
    assertThat(parallel.eigenvalues()).isEqualTo(sequential.eigenvalues());
    assertThat(parallel.eigenvectors().toRowMajor())
        .isEqualTo(sequential.eigenvectors().toRowMajor());
  }

  @Test
  void eigenvaluesAreCorrectWhenQlReachesItsSweepLimit() {
    double[] diagonal = createFilledVector(9, 2);
    double[] subdiagonal = createFilledVector(9, -1);
    assertThat(new QlEigensolver(diagonal, subdiagonal, 1).tryDiagonalize()).isFalse();
    assertSecondDifferenceEigenvalues(QlEigensolver.decompose(diagonal, subdiagonal, 1));
  }

  @Test
  void jacobiThrowsAtItsSweepLimit() {
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(
            () -> new JacobiEigensolver(createSecondDifference(9), Vectors.createRange(0, 9), 2))
        .withMessageContaining("did not converge");
  }

  private static SymmetricMatrix createSecondDifference(int n) {
    return SymmetricMatrix.of(n, (i, j) -> i == j ? 2 : i == j + 1 ? -1 : 0);
  }

  private static void assertSecondDifferenceEigenvalues(SymmetricEigendecomposition result) {
    double[] values = result.eigenvalues();
    Arrays.sort(values);
    int n = values.length;
    assertThat(values)
        .containsExactly(
            createVector(n, k -> 2 - 2 * Math.cos((k + 1) * Math.PI / (n + 1))), within(1e-14));
  }
}
