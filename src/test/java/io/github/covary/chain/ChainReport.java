package io.github.covary.chain;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The coverage counts and the failures of a run of chains. */
final class ChainReport {
  static final String CHAINS = "chains";
  static final String ILL_CONDITIONED_CHAINS = "chains ended as ill-conditioned";
  static final String FAILED_CHAINS = "chains failed";
  static final String STEPS = "steps";
  static final String SINGULAR_STEPS = "steps with a singular result";
  static final String MULTI_TILE_STEPS = "steps with dimension above 16";
  static final String DENSITIES = "densities";
  static final String IMPRECISE_DENSITIES = "densities with tolerance above 1e-6";

  private static final int EXAMPLES_PER_CLASS = 2;

  record Failure(String operationName, String checkName, String description) {}

  private final Map<String, Integer> counts = new TreeMap<>();
  private final Map<String, Integer> failureCounts = new TreeMap<>();
  private final Map<String, List<String>> shortestFailures = new TreeMap<>();

  void incrementCount(String name) {
    counts.merge(name, 1, Integer::sum);
  }

  int getCount(String name) {
    return counts.getOrDefault(name, 0);
  }

  void countStep(String operationName, OracleGaussian result) {
    incrementCount(STEPS);
    incrementCount(operationName);
    if (result.isSingular()) {
      incrementCount(SINGULAR_STEPS);
    }
    if (result.getDimension() > 16) {
      incrementCount(MULTI_TILE_STEPS);
    }
  }

  void addFailure(Failure failure) {
    String failureClass = failure.checkName() + " after " + failure.operationName();
    incrementCount(FAILED_CHAINS);
    failureCounts.merge(failureClass, 1, Integer::sum);
    List<String> examples = shortestFailures.computeIfAbsent(failureClass, _ -> new ArrayList<>());
    examples.add(failure.description());
    examples.sort(Comparator.comparingInt(String::length));
    if (examples.size() > EXAMPLES_PER_CLASS) {
      examples.removeLast();
    }
  }

  /** Returns the counts, a histogram of the failures, and the shortest chains of each class. */
  String formatReport() {
    var text = new StringBuilder(counts + "\n");
    failureCounts.forEach((name, count) -> text.append("%7d  %s%n".formatted(count, name)));
    shortestFailures.forEach((name, examples) ->
        text.append("\n== ").append(name).append('\n').append(String.join("", examples)));
    return text.toString();
  }
}
