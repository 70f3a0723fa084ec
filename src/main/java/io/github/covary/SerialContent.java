package io.github.covary;

import static io.github.covary.SerialForm.createForm;

import io.github.covary.SerialForm.Node;
import io.github.covary.internal.estimation.ExpectationMaximization.Settings;
import io.github.covary.internal.estimation.StreamingMoments;
import io.github.covary.internal.random.stream.Bits128;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The mapping between each public type and the fields of a {@link SerialForm}. Type tags never
 * change.
 */
@SuppressWarnings("ArrayRecordComponent") // Used for one read, never compared.
record SerialContent(String type, long[] integers, double[] numbers, @Nullable Node covariance) {
  static SerialForm fromGaussian(Gaussian gaussian) {
    return createForm(
        "Gaussian", new long[0], gaussian.mean(), gaussian.covariance().getSerialNode());
  }

  static SerialForm fromUpdate(Update update) {
    long[] logEvidenceBits = {Double.doubleToLongBits(update.logEvidence())};
    Gaussian posterior = update.posterior();
    return createForm(
        "Update", logEvidenceBits, posterior.mean(), posterior.covariance().getSerialNode());
  }

  static SerialForm fromCovariance(Covariance covariance) {
    return createForm("Covariance", new long[0], new double[0], covariance.getSerialNode());
  }

  static SerialForm fromParameters(CovarianceParameters parameters) {
    Node node = ParameterNodes.encodeParameters(parameters);
    return createForm("CovarianceParameters", new long[0], new double[0], node);
  }

  static SerialForm fromKey(RandomKey key) {
    long[] words = {key.bits.first(), key.bits.second()};
    return createForm("RandomKey", words, new double[0], null);
  }

  static SerialForm fromPoints(Points points) {
    long[] shape = Arrays.stream(points.shape()).asLongStream().toArray();
    String type = points.toView().isSinglePrecision() ? "FloatPoints" : "Points";
    // A stream writes an array once, so a refilled buffer would refer to its earlier contents.
    return createForm(type, shape, points.copyData(), null);
  }

  static SerialForm fromAccumulator(MomentAccumulator accumulator) {
    long[] dimension = {accumulator.moments.getDimension()};
    return createForm("MomentAccumulator", dimension, accumulator.moments.encodeState(), null);
  }

  static SerialForm fromMixtureOptions(MixtureOptions options) {
    Settings settings = options.settings;
    long[] integers = {settings.maxIterations(), settings.isDiagonal() ? 1 : 0};
    double[] numbers = {settings.tolerance(), settings.regularization()};
    return createForm("MixtureOptions", integers, numbers, null);
  }

  static SerialForm fromMixture(GaussianMixture mixture) {
    return createMixtureForm("GaussianMixture", new long[0], mixture);
  }

  static SerialForm fromMixtureFit(MixtureFit fit) {
    long[] integers = {
      Double.doubleToLongBits(fit.logLikelihood()), fit.iterationCount(), fit.isConverged() ? 1 : 0
    };
    return createMixtureForm("MixtureFit", integers, fit.mixture());
  }

  /** One node holds the components: their means as its numbers, and their covariances as parts. */
  private static SerialForm createMixtureForm(
      String type, long[] integers, GaussianMixture mixture) {
    double[][] means = mixture.components().stream().map(Gaussian::mean).toArray(double[][]::new);
    List<Node> parts =
        mixture.components().stream()
            .map(component -> component.covariance().getSerialNode())
            .toList();
    return createForm(
        type,
        integers,
        mixture.weights(),
        new Node("components", mixture.dimension(), means, parts));
  }

  /** Throws if the content is not valid for its type. */
  Object resolveValue() {
    return switch (Arguments.requireNonNull(type, "type")) {
      case "Gaussian" -> resolveGaussian();
      case "Update" -> new Update(resolveGaussian(), Double.longBitsToDouble(getIntegers(1)[0]));
      case "Covariance" -> getNode().resolveCovariance();
      case "CovarianceParameters" -> ParameterNodes.decodeParameters(getNode());
      case "RandomKey" -> new RandomKey(new Bits128(getIntegers(2)[0], integers[1]));
      case "Eigendecomposition" ->
          Eigendecomposition.fromSerialNumbers(Math.toIntExact(getIntegers(1)[0]), numbers);
      case "GaussianBatch" -> BatchForms.resolveBatch(numbers, getNode());
      case "BatchUpdate" -> BatchForms.resolveUpdate(integers, numbers, getNode());
      case "Points" -> resolvePoints();
      case "Marginals" -> Marginals.fromSerialNumbers(numbers);
      case "Predictor" -> Predictor.fromSerialNumbers(numbers, getNode().resolveCovariance());
      case "MomentAccumulator" -> resolveAccumulator();
      case "MixtureOptions" -> resolveMixtureOptions();
      case "GaussianMixture" -> resolveMixture();
      case "MixtureFit" ->
          new MixtureFit(
              resolveMixture(),
              Double.longBitsToDouble(getIntegers(3)[0]),
              Math.toIntExact(integers[1]),
              integers[2] != 0);
      case "FloatPoints" -> resolvePoints().roundToFloats();
      case "IntegrationOptions" ->
          new IntegrationOptions(
              Arguments.requireLength(numbers, 1, "numbers")[0],
              getIntegers(3)[0],
              new RandomKey(new Bits128(integers[1], integers[2])));
      case "ProbabilityEstimate" ->
          new ProbabilityEstimate(
              Arguments.requireLength(numbers, 2, "numbers")[0], numbers[1], getIntegers(1)[0]);
      case "TruncatedGaussian" ->
          TruncatedGaussian.fromVectors(numbers, getNode().resolveCovariance());
      default -> throw new IllegalArgumentException("unknown type tag");
    };
  }

  private Node getNode() {
    return Arguments.requireNonNull(covariance, "covariance");
  }

  private long[] getIntegers(int expectedLength) {
    if (integers.length != expectedLength) {
      throw new IllegalArgumentException(
          "integers must have length " + expectedLength + ", but has length " + integers.length);
    }
    return integers;
  }

  private Gaussian resolveGaussian() {
    return new Gaussian(numbers, getNode().resolveCovariance());
  }

  private MomentAccumulator resolveAccumulator() {
    Arguments.requireAtLeast(1, getIntegers(1)[0], "dimension");
    return new MomentAccumulator(
        StreamingMoments.decodeState(Math.toIntExact(integers[0]), numbers));
  }

  private MixtureOptions resolveMixtureOptions() {
    Arguments.requireLength(numbers, 2, "numbers");
    return new MixtureOptions(
        Math.toIntExact(getIntegers(2)[0]), numbers[0], numbers[1], integers[1] != 0);
  }

  private GaussianMixture resolveMixture() {
    Node node = getNode();
    if (node.numbers.length != node.getParts().size()) {
      throw new IllegalArgumentException(
          "it has "
              + node.numbers.length
              + " means, but "
              + node.getParts().size()
              + " covariances");
    }
    List<Gaussian> components = new ArrayList<>();
    for (int k = 0; k < node.getParts().size(); k++) {
      components.add(new Gaussian(node.numbers[k], node.getParts().get(k).resolveCovariance()));
    }
    return new GaussianMixture(numbers, components);
  }

  private Points resolvePoints() {
    int[] shape = Arrays.stream(integers).mapToInt(Math::toIntExact).toArray();
    Arguments.requireAtLeast(1, shape.length == 0 ? 0 : shape[shape.length - 1], "dimension");
    return new Points(
        shape, Arguments.requireLength(numbers, Points.computeEntryCount(shape), "data"));
  }
}
