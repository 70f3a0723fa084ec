package io.github.covary;

import static io.github.covary.testkit.JavaSerialization.deserialize;
import static io.github.covary.testkit.JavaSerialization.serialize;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.github.covary.SerialForm.Node;
import java.io.InvalidObjectException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams that Java can parse, but whose contents are invalid. */
class SerialFormTest {
  private static final Node PAIR = createLeaf("diagonal", 2, 2);

  static Stream<Arguments> createInvalidForms() {
    return Stream.of(
        arguments("unknown type tag", createForm("Other", 0, new double[0], PAIR)),
        arguments("must have dimension 3", createForm("Gaussian", 0, new double[3], PAIR)),
        arguments("mean must not be null", createForm("Gaussian", 0, null, PAIR)),
        arguments("integers must have length 1", createForm("Update", 0, new double[2], PAIR)),
        arguments("integers must have length 2", createForm("RandomKey", 1, new double[0], null)),
        arguments("covariance must not be null", createCovarianceForm(null)),
        arguments("data must have length 4", createPointsForm(3, 2, 2)),
        arguments("dimension must be at least 1", createPointsForm(1)),
        arguments("shape[0] must not be negative", createPointsForm(4, -2, -1, 2)),
        arguments("dimension must be at least 1", createPointsForm(0, 2, 0)),
        arguments("integer overflow", createPointsForm(2, (1L << 32) + 1, 2)));
  }

  @ParameterizedTest
  @MethodSource("createInvalidForms")
  void invalidFormIsRejected(String expectedMessage, SerialForm form) throws Exception {
    assertRejected(serialize(form), expectedMessage);
  }

  static Stream<Arguments> createInvalidNodes() {
    return Stream.of(
        arguments("but is \"other\"", createLeaf("other", 2, 2)),
        arguments("dimension must be at least 1", createLeaf("isotropic", -1, 1)),
        arguments("an array holds at most", createLeaf("isotropic", Integer.MAX_VALUE, 1)),
        arguments("lowerTriangle must have length 6", createLeaf("dense", 3, 5)),
        arguments("lowerTriangle must have length 3", createLeaf("cholesky", 2, 4)),
        arguments("the number of arrays must be 1, but is 0", createLeaf("precision", 2)),
        arguments("bands[1] must have length 2", createLeaf("banded", 3, 3, 3)),
        arguments("arrays must be 1, but is 2", createLeaf("banded", 1, 1, 0)),
        arguments(
            "loadings must have a multiple of 2 entries, but has 3",
            createLeaf("lowRankPlusDiagonal", 2, 3, 2, 1)),
        arguments("sign must be 1 or -1", createLeaf("lowRankPlusDiagonal", 2, 4, 2, 1)),
        arguments(
            "root must have a multiple of 2 entries, but has 3",
            createLeaf("squareRoot", 2, 2, 2, 4, 3)),
        arguments("arrays must be at least 3, but is 2", createLeaf("squareRoot", 2, 2, 2)),
        arguments("parts must be 2, but is 1", createBranch("kronecker", 2, PAIR)),
        arguments(
            "kind = kronecker, dimension = 5: dimension is 5, but the parts give dimension 4",
            createBranch("kronecker", 5, PAIR, PAIR)),
        arguments("parts must be at least 1, but is 0", createBranch("blockDiagonal", 2)));
  }

  @ParameterizedTest
  @MethodSource("createInvalidNodes")
  void invalidNodeIsRejectedInBothVersions(String expectedMessage, Node node) throws Exception {
    assertRejected(serialize(createCovarianceForm(node)), expectedMessage);
    assertRejected(
        serialize(SerialForm.createForm("Covariance", new long[0], new double[0], node)),
        expectedMessage);
  }

  @Test
  void validFormsFromTheSameHelpersAreRead() throws Exception {
    Covariance pair = Covariance.diagonal(new double[2]);
    assertThat(
            deserialize(serialize(createCovarianceForm(createBranch("kronecker", 4, PAIR, PAIR)))))
        .isEqualTo(Covariance.kronecker(pair, pair));
    assertThat(deserialize(serialize(createPointsForm(4, 2, 2)))).isEqualTo(Points.allocate(2, 2));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void unknownVersionIsRejected(int version) throws Exception {
    assertRejected(serialize(createKeyForm(version)), "the stream has version " + version);
  }

  @Test
  void changingTheVersionToOneDoesNotDisableTheChecksum() throws Exception {
    assertThat(deserialize(serialize(createKeyForm(2)))).isEqualTo(RandomKey.of(1));
    assertRejected(serialize(createKeyForm(1)), "the data is corrupt");
  }

  @Test
  void nullPartIsRejected() throws Exception {
    Node node = createBranch("blockDiagonal", 2, PAIR);
    node.getParts().set(0, null);
    assertRejected(serialize(createCovarianceForm(node)), "a part must not be null");
  }

  @Test
  void cycleIsRejected() throws Exception {
    Node inner = createBranch("blockDiagonal", 2, PAIR);
    Node outer = createBranch("blockDiagonal", 2, inner);
    inner.getParts().set(0, outer);
    assertRejected(serialize(createCovarianceForm(outer)), "parts must not form a cycle");
  }

  @Test
  void nestingThatExceedsTheStackIsRejected() throws Exception {
    Node[] chain = createChain(20_000);
    FutureTask<byte[]> writeTask =
        new FutureTask<>(() -> serialize(createCovarianceForm(chain[19_999])));
    Thread.ofPlatform().stackSize(256 << 20).start(writeTask);
    assertRejected(writeTask.get(), "nested too deeply");
  }

  @Test
  void versionOneNestedDeeperThanTheFactoriesAllowIsRead() throws Exception {
    assertThat(
            ((Covariance) deserialize(serialize(createCovarianceForm(createChain(400)[399]))))
                .variance())
        .containsExactly(0, 0);
  }

  /** With the leaf first, each part is a back reference and reading does not recurse. */
  @Test
  void deepNestingThroughBackReferencesIsRejected() throws Exception {
    assertRejected(serialize(createChain(2000)), "nested at most 1000 levels");
  }

  /** Links the nodes after construction, which bypasses the limit on writing. */
  private static Node[] createChain(int depth) {
    Node[] chain = new Node[depth];
    for (int i = 0; i < depth; i++) {
      chain[i] = createBranch("blockDiagonal", 2, PAIR);
      chain[i].getParts().set(0, i == 0 ? PAIR : chain[i - 1]);
    }
    return chain;
  }

  private static void assertRejected(byte[] bytes, String expectedMessage) {
    assertThatExceptionOfType(InvalidObjectException.class)
        .isThrownBy(() -> deserialize(bytes))
        .withMessageContaining(expectedMessage);
  }

  /** Returns a version-2 form, with its checksum, whose version number is replaced. */
  private static SerialForm createKeyForm(int version) {
    RandomKey key = RandomKey.of(1);
    long[] words = {key.bits.first(), key.bits.second()};
    int checksum = SerialContent.fromKey(key).checksum;
    return new SerialForm(version, "RandomKey", words, new double[0], null, checksum);
  }

  private static SerialForm createForm(String type, int integerCount, double[] numbers, Node node) {
    return new SerialForm(1, type, new long[integerCount], numbers, node, 0);
  }

  private static SerialForm createCovarianceForm(Node node) {
    return createForm("Covariance", 0, new double[0], node);
  }

  private static SerialForm createPointsForm(int length, long... shape) {
    return new SerialForm(1, "Points", shape, new double[length], null, 0);
  }

  private static Node createLeaf(String kind, int dimension, int... lengths) {
    double[][] numbers = Arrays.stream(lengths).mapToObj(double[]::new).toArray(double[][]::new);
    return new Node(kind, dimension, numbers, List.of());
  }

  private static Node createBranch(String kind, int dimension, Node... parts) {
    return new Node(kind, dimension, new double[0][], List.of(parts));
  }
}
