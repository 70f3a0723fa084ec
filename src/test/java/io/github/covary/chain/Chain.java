package io.github.covary.chain;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** One seeded chain: its random inputs, and the source of the steps so far. */
final class Chain {
  private static final int MAX_OPERATION_COUNT = 8;

  final RandomInputs inputs;
  final CovarianceGenerator generator;
  private final List<JavaSource> statements = new ArrayList<>();
  private String operationName = "start";

  private Chain(long seed) {
    inputs = new RandomInputs(seed);
    generator = new CovarianceGenerator(inputs);
  }

  /** Runs a chain up to its first failure. Its inputs depend only on the seed and the oracle. */
  static void runChain(long seed, ChainReport report) {
    var chain = new Chain(seed);
    report.incrementCount(ChainReport.CHAINS);
    try {
      chain.runSteps(new Comparison(new RandomInputs(~seed), report), report);
    } catch (IllConditionedException _) {
      report.incrementCount(ChainReport.ILL_CONDITIONED_CHAINS);
    } catch (CheckFailure failure) {
      report.addFailure(chain.describeFailure(seed, failure.checkName, failure.getMessage()));
    } catch (RuntimeException thrown) {
      report.addFailure(
          chain.describeFailure(
              seed,
              thrown.getClass().getSimpleName(),
              thrown
                  + List.of(thrown.getStackTrace()).stream()
                      .limit(4)
                      .map(frame -> "\n//   at " + frame)
                      .collect(Collectors.joining())));
    }
  }

  private void runSteps(Comparison comparison, ChainReport report) {
    ChainState state = new Starts(this).drawStart();
    for (int remaining = inputs.drawInteger(2, MAX_OPERATION_COUNT); ; remaining--) {
      report.countStep(operationName, state.oracle());
      comparison.checkState(state);
      if (remaining == 0) {
        return;
      }
      state = new Operations(this, state).applyRandomOperation();
    }
  }

  int getStepCount() {
    return statements.size();
  }

  /** Records a step. It precedes the library call, so that an exception prints that call too. */
  void recordStep(String name, String template, Object... arguments) {
    operationName = name;
    statements.add(JavaSource.of(template, arguments));
  }

  private ChainReport.Failure describeFailure(long seed, String checkName, String message) {
    String source =
        statements.stream().map(statement -> statement + ";\n").collect(Collectors.joining());
    return new ChainReport.Failure(
        operationName, checkName, "// seed %d%n%s// %s%n".formatted(seed, source, message));
  }
}
