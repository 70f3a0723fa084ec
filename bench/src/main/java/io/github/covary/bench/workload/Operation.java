package io.github.covary.bench.workload;

import io.github.covary.Gaussian;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * A timed operation, named after the public method that it calls.
 *
 * @param callFactory prepares the call through Covary's public API
 * @param hasSquareOperand whether an argument or the result may be n × n, whatever the structure
 */
public record Operation(
    String name,
    Function<BenchmarkCase, Cost> cost,
    Function<Problem, Call> callFactory,
    boolean hasSquareOperand) {

  static Operation createOperation(
      String name, Function<BenchmarkCase, Cost> cost, Function<Problem, Call> callFactory) {
    return new Operation(name, cost, callFactory, false);
  }

  /** An operation on the Gaussian "p", whose factor is cached, with one prepared argument. */
  static <A> Operation createOperation(
      String name,
      Function<BenchmarkCase, Cost> cost,
      Function<Problem, A> argument,
      BiFunction<Gaussian, A, Object> method) {
    return createOperation(
        name,
        cost,
        problem -> {
          Gaussian p = problem.createGaussian("p");
          A prepared = argument.apply(problem);
          return () -> method.apply(p, prepared);
        });
  }

  static Operation createGetter(
      String name, Function<BenchmarkCase, Cost> cost, Function<Gaussian, Object> method) {
    return createOperation(name, cost, Problem::getCase, (p, _) -> method.apply(p));
  }

  Operation withSquareOperand() {
    return new Operation(name, cost, callFactory, true);
  }

  /** Whether the result is only accurate to a relative error of 1e-3. */
  boolean isEstimate() {
    return name.startsWith("estimate");
  }

  /** Whether the result is a random sample, which can only be compared in distribution. */
  public boolean isRandom() {
    return name.startsWith("sample");
  }
}
