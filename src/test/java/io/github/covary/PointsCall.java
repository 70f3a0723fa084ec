package io.github.covary;

import io.github.covary.testkit.CovarianceFixtures;
import io.github.covary.testkit.InputGenerator;
import io.github.covary.testkit.Matrices;
import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;

/** A call of a public method that takes {@link Points}, with seeded arguments. */
record PointsCall(Method method, int dimension, int count) {
  /** Large enough for any of these points to be a cross-covariance. */
  private static final double PRIOR_VARIANCE = 1e5;

  PointsCall {
    if (method.getName().equals("computeLogCdf")) {
      // From four dimensions on, each point is a quasi-random integral of its own.
      boolean isIntegrated = dimension > 3 && count > 1000;
      dimension = isIntegrated ? 4 : Math.min(dimension, count > 20 ? 2 : 3);
      count = isIntegrated ? 5 : count;
    } else if (method.getReturnType() == MixtureFit.class) {
      count = Math.max(count, 4);
    } else if (method.getName().equals("predictJoint") && count > 1000) {
      // The result has count² entries.
      dimension = 150;
      count = 200;
    }
  }

  static List<Method> findMethods() throws ClassNotFoundException, URISyntaxException {
    List<Method> methods = new ArrayList<>();
    for (String file :
        new File(Points.class.getResource("Points.class").toURI()).getParentFile().list()) {
      if (file.matches("[A-Z]\\w*\\.class")) {
        Class<?> type = Class.forName("io.github.covary." + file.replace(".class", ""));
        Arrays.stream(type.getMethods())
            .filter(method -> Modifier.isPublic(method.getDeclaringClass().getModifiers()))
            .filter(method -> List.of(method.getParameterTypes()).contains(Points.class))
            .forEach(methods::add);
      }
    }
    methods.sort(Comparator.comparing(Method::toString));
    return methods;
  }

  boolean writesPoints() {
    return method.getName().matches("sample.*Into");
  }

  /**
   * Returns the result, followed by the receiver and the arguments as the call left them.
   *
   * @param store converts each Points argument, whose values are exact as floats
   */
  List<Object> invoke(UnaryOperator<Points> store) {
    InputGenerator inputs = new InputGenerator(31L * dimension + count);
    Object receiver =
        Modifier.isStatic(method.getModifiers())
            ? null
            : createValue(method.getDeclaringClass(), inputs);
    Object[] arguments =
        Arrays.stream(method.getParameterTypes())
            .map(type -> createValue(type, inputs))
            .map(value -> value instanceof Points points ? store.apply(points) : value)
            .toArray();
    try {
      List<Object> state = new ArrayList<>();
      state.add(method.invoke(receiver, arguments));
      state.add(receiver);
      state.addAll(Arrays.asList(arguments));
      return state;
    } catch (InvocationTargetException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private Object createValue(Class<?> type, InputGenerator inputs) {
    return switch (type.getSimpleName()) {
      case "int" -> List.of(method.getParameterTypes()).contains(MixtureOptions.class) ? 2 : 1;
      case "long" -> 1_000L;
      case "double[]" ->
          switch (method.getName()) {
            case "fromArrays" -> createBatch().getCovariances();
            case "predictMarginals" -> Matrices.createFilledVector(count, PRIOR_VARIANCE);
            default -> inputs.nextPositiveVector(count);
          };
      case "boolean[]" -> createObservedMask();
      case "GaussianBatch" -> createBatch();
      case "double[][]" -> inputs.nextNormals(dimension, dimension);
      case "RandomKey" -> RandomKey.of(count);
      case "Points" ->
          Points.wrap(
              Arrays.stream(inputs.nextNormals(count * dimension)).map(x -> (float) x).toArray(),
              dimension);
      case "Covariance" -> createGaussian().covariance();
      case "Gaussian" ->
          method.getName().equals("predictJoint")
              ? new Gaussian(new double[count], Covariance.isotropic(count, PRIOR_VARIANCE))
              : createGaussian();
      case "Predictor" -> createGaussian().createPredictor(inputs.nextNormals(dimension));
      case "Gradient" -> createGaussian().parameterGradient(inputs.nextNormals(dimension));
      case "MixtureOptions" -> MixtureOptions.createDefault().withMaxIterations(2);
      case "GaussianMixture" ->
          new GaussianMixture(
              new double[] {0.3, 0.7}, List.of(createGaussian(), Gaussian.standard(dimension)));
      case "MomentAccumulator" -> new MomentAccumulator(dimension);
      case "TruncatedGaussian" -> createTruncated();
      default -> throw new AssertionError("add a value of " + type + " for " + method);
    };
  }

  /** A pairwise result has a row per member, so that receiver has few members. */
  private GaussianBatch createBatch() {
    int memberCount = method.getName().startsWith("computePairwise") ? 17 : count;
    return GaussianBatch.fromGaussians(Collections.nCopies(memberCount, createGaussian()));
  }

  private boolean[] createObservedMask() {
    boolean[] isObserved = new boolean[count];
    Arrays.fill(isObserved, count / 3, count, true);
    return isObserved;
  }

  private TruncatedGaussian createTruncated() {
    double[] lower = Matrices.createFilledVector(dimension, Double.NEGATIVE_INFINITY);
    lower[0] = -0.5;
    return createGaussian()
        .truncateToBox(lower, Matrices.createFilledVector(dimension, Double.POSITIVE_INFINITY));
  }

  private Gaussian createGaussian() {
    CovarianceFixtures fixtures = new CovarianceFixtures(count);
    return (count % 4 == 3 ? fixtures.createLowRank(dimension, 2) : fixtures.createDense(dimension))
        .createGaussian();
  }
}
