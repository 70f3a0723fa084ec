package io.github.covary.internal.covariance;

import static io.github.covary.testkit.Matrices.*;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.NotPositiveDefiniteException;
import io.github.covary.Points;
import io.github.covary.RandomKey;
import io.github.covary.testkit.ChildJvm;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** At the largest size that it accepts, each dense operation finishes in a small heap. */
class HeapLimitTest {
  /** Each operation is tried at this sequence of sizes, from one that is refused downwards. */
  private static final double SIZE_RATIO = 0.97;

  private static final Covariance UNIT_NOISE = Covariance.isotropic(1, 1);

  private record Operation(String name, Function<Gaussian, Object> call) {}

  private static final List<Operation> OPERATIONS =
      List.of(
          new Operation("toMatrix", Gaussian::covarianceMatrix),
          new Operation("cholesky", g -> g.covariance().cholesky()),
          new Operation(
              "plus",
              g -> g.plus(Covariance.kronecker(createBand(2), createBand(g.dimension() / 2)))),
          new Operation(
              "plusDiagonal",
              g -> g.covariance().plusDiagonal(createVector(g.dimension(), i -> 1 + i))),
          new Operation(
              "plusOuter", g -> g.covariance().plusOuter(createFilledVector(g.dimension(), 1))),
          new Operation("minusOuter", g -> g.covariance().minusOuter(g.mean())),
          new Operation(
              "marginal",
              g ->
                  g.marginal(
                      IntStream.range(1, g.dimension())
                          .map(i -> i == 1 ? g.dimension() - 1 : i - 1)
                          .toArray())),
          new Operation("condition", g -> conditionOnFirst(g, 1)),
          new Operation("condition", g -> conditionOnFirst(g, g.dimension() / 2 + 1)),
          new Operation("observe", g -> observeSum(g, UNIT_NOISE)),
          new Operation("observe", g -> observeSum(g, UNIT_NOISE.times(0))),
          new Operation(
              "observe",
              g ->
                  g.observe(
                      IntStream.range(0, g.dimension()).toArray(),
                      g.mean(),
                      createBand(g.dimension()))),
          new Operation(
              "smoothState",
              g -> g.smoothState(repeatRow(1, g.dimension()), UNIT_NOISE, Gaussian.standard(1))),
          new Operation(
              "predictJoint",
              g ->
                  Gaussian.standard(1)
                      .createPredictor(new double[1])
                      .predictJoint(Points.allocate(g.dimension(), 1), g)),
          new Operation(
              "appendObservation",
              g -> g.createPredictor(g.mean()).appendObservation(g.mean(), 0, 0, 0)),
          new Operation("transform", g -> g.transform(repeatRow(g.dimension(), g.dimension()))),
          new Operation(
              "Gradient.covariance",
              g -> g.klGradient(Gaussian.standard(g.dimension())).q().covariance()),
          new Operation("toCorrelationMatrix", g -> g.covariance().toCorrelationMatrix()),
          new Operation(
              "computeEigendecomposition", g -> g.covariance().computeEigendecomposition()),
          new Operation("Gradient.cholesky", g -> g.parameterGradient(g.mean()).cholesky()));

  @Test
  void denseOperationsFinishOrAreRefusedByName() throws Exception {
    ChildJvm child =
        ChildJvm.run(
            List.of(ChildJvm.VECTOR_MODULE, "-Xmx24m", "-XX:+UseG1GC"), HeapLimitTest.class);
    assertThat(child.requireSuccessOutput()).contains("finished");
  }

  public static void main(String[] arguments) {
    List<IntFunction<Covariance>> structures =
        List.of(
            n -> Covariance.kronecker(createBand(n / 2), createBand(2)),
            n ->
                Covariance.kronecker(
                    Covariance.fromPrecision(new double[][] {{1, 1}, {1, 1 + 1e-9}}),
                    createBand(n / 2)),
            n ->
                Covariance.kronecker(
                    createBand(n / 2),
                    Covariance.semidefinite(computeOuterProduct(createFilledVector(2, 1)))),
            n -> Covariance.blockDiagonal(createBand(n / 2), createBand(n / 2)).plus(createBand(n)),
            n -> createBand(n).plusOuter(createFilledVector(n, 1)),
            n ->
                Covariance.kronecker(
                        createBand(n / 2),
                        Covariance.semidefinite(computeOuterProduct(createFilledVector(2, 1))))
                    .plusOuter(createFilledVector(n, 1)));
    for (Operation operation : OPERATIONS) {
      for (IntFunction<Covariance> structure : structures) {
        runAtLargestSize(
            operation.name,
            n -> operation.call.apply(new Gaussian(new double[n], structure.apply(n))));
      }
    }
    runAtLargestSize(
        "eigendecomposition",
        n -> Covariance.kronecker(createBand(n), createBand(n)).plusDiagonal(1).logDeterminant());
    for (IntFunction<Covariance> structure : List.of(structures.get(0), structures.get(2))) {
      runAtLargestSize(
          "fit",
          n ->
              Gaussian.fit(
                  new Gaussian(new double[n / 2 & ~1], structure.apply(n / 2 & ~1))
                      .sample(RandomKey.of(1), n)));
    }
    System.out.println("finished");
  }

  /** An OutOfMemoryError ends the JVM with a failure. */
  private static void runAtLargestSize(String name, IntFunction<Object> call) {
    double heapLength = Runtime.getRuntime().maxMemory() / (double) Double.BYTES;
    for (double size = Math.sqrt(heapLength); ; size *= SIZE_RATIO) {
      int n = (int) size & ~1;
      try {
        var _ = call.apply(n);
        return;
      } catch (NotPositiveDefiniteException singular) {
        assertThat(name).matches("cholesky|minusOuter|Gradient.*");
        return;
      } catch (IllegalArgumentException refusal) {
        // Building a dense operand with plus can be refused first.
        assertThat(refusal).hasMessageMatching(".*(" + name + "|plus).* of .*\\d.*structure.*");
        // The eigendecomposition has two n × n factors, and vectors of length n². Smoothing
        // holds the joint root of two states.
        assertThat(heapLength / n / n)
            .as("refusal of %s", name)
            .isLessThan(name.startsWith("eigen") || name.equals("smoothState") ? 32 : 12);
      }
    }
  }

  private static Covariance createBand(int n) {
    return Covariance.banded(createFilledVector(n, 2), createFilledVector(n - 1, 0.5));
  }

  private static double[][] repeatRow(int count, int n) {
    double[][] rows = new double[count][];
    Arrays.fill(rows, createFilledVector(n, 1));
    return rows;
  }

  private static Object conditionOnFirst(Gaussian gaussian, int count) {
    return gaussian.condition(IntStream.range(0, count).toArray(), new double[count]);
  }

  private static Object observeSum(Gaussian gaussian, Covariance noise) {
    return gaussian.observe(repeatRow(1, gaussian.dimension()), new double[1], noise);
  }
}
