package io.github.covary;

import io.github.covary.internal.covariance.CovarianceDescriptor;
import io.github.covary.internal.covariance.CovarianceMatrix;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * Traversal of nested covariances, in any representation. Parts may be shared, so a traversal that
 * visited every path could take time exponential in the depth.
 */
final class PartGraph {
  private PartGraph() {}

  /** Calls {@code combine} once per distinct node, with the results for that node's parts. */
  static <N, R> R foldNodes(
      N root, Function<N, List<N>> getParts, BiFunction<N, List<R>, R> combine) {
    return foldNodes(root, getParts, combine, new IdentityHashMap<>());
  }

  private static <N, R> R foldNodes(
      N node,
      Function<N, List<N>> getParts,
      BiFunction<N, List<R>, R> combine,
      IdentityHashMap<N, R> results) {
    R result = results.get(node);
    if (result == null) {
      List<R> partResults = new ArrayList<>();
      for (N part : getParts.apply(node)) {
        partResults.add(foldNodes(part, getParts, combine, results));
      }
      result = combine.apply(node, partResults);
      results.put(node, result);
    }
    return result;
  }

  /** Calls {@code combine} once per distinct structure, with that structure's definition. */
  static <R> R foldDescriptors(
      CovarianceMatrix root, BiFunction<CovarianceDescriptor, List<R>, R> combine) {
    // definition() copies the numbers, so call it only once per structure.
    IdentityHashMap<CovarianceMatrix, CovarianceDescriptor> descriptors = new IdentityHashMap<>();
    Function<CovarianceMatrix, CovarianceDescriptor> getDescriptor =
        covariance -> descriptors.computeIfAbsent(covariance, CovarianceMatrix::toDescriptor);
    return PartGraph.<CovarianceMatrix, R>foldNodes(
        root,
        covariance -> getDescriptor.apply(covariance).parts(),
        (covariance, parts) -> combine.apply(getDescriptor.apply(covariance), parts));
  }

  /** Checks a number of levels, counting the leaf, against the limit that bounds a recursion. */
  static int checkDepth(int depth, int maxDepth) {
    if (depth > maxDepth) {
      throw new IllegalArgumentException(
          "parts must be nested at most " + maxDepth + " levels deep");
    }
    return depth;
  }
}
