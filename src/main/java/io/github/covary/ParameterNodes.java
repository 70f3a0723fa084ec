package io.github.covary;

import io.github.covary.SerialForm.Node;
import io.github.covary.internal.covariance.NamedArrays;
import java.util.ArrayList;
import java.util.List;

/**
 * Converts {@link CovarianceParameters}, valid for their kind or not, to and from serialized nodes.
 *
 * <p>The parts of a node are its named entries, followed by its nested parameters; its one number
 * is the entry count. An entry has its name as the kind, and its number of axes as the dimension.
 */
final class ParameterNodes {
  private ParameterNodes() {}

  static Node encodeParameters(CovarianceParameters parameters) {
    return PartGraph.foldNodes(parameters, CovarianceParameters::parts, ParameterNodes::encodeNode);
  }

  private static Node encodeNode(CovarianceParameters parameters, List<Node> nestedNodes) {
    List<Node> parts = new ArrayList<>();
    NamedArrays arrays = parameters.viewArrays();
    arrays
        .scalars()
        .forEach((name, value) -> parts.add(encodeEntry(name, 0, new double[] {value})));
    arrays.vectors().forEach((name, vector) -> parts.add(encodeEntry(name, 1, vector)));
    arrays.matrices().forEach((name, rows) -> parts.add(encodeEntry(name, 2, rows)));
    double[][] entryCount = {{parts.size()}};
    parts.addAll(nestedNodes);
    return new Node(parameters.kind(), parameters.dimension(), entryCount, parts);
  }

  private static Node encodeEntry(String name, int axisCount, double[]... rows) {
    return new Node(name, axisCount, rows, List.of());
  }

  static CovarianceParameters decodeParameters(Node root) {
    return PartGraph.foldNodes(
        root,
        node -> node.getParts().subList(getEntryCount(node), node.getParts().size()),
        ParameterNodes::decodeNode);
  }

  private static CovarianceParameters decodeNode(Node node, List<CovarianceParameters> parts) {
    NamedArrays arrays = NamedArrays.createEmpty();
    for (Node entry : node.getParts().subList(0, getEntryCount(node))) {
      switch (entry.dimension) {
        case 0 -> arrays.scalars().put(entry.kind, entry.numbers[0][0]);
        case 1 -> arrays.vectors().put(entry.kind, entry.numbers[0]);
        case 2 -> arrays.matrices().put(entry.kind, entry.numbers);
        default ->
            throw new IllegalArgumentException(
                entry.kind + " must have 0, 1 or 2 axes, but has " + entry.dimension);
      }
    }
    return CovarianceParameters.fromArrays(node.kind, node.dimension, arrays, parts);
  }

  private static int getEntryCount(Node node) {
    return (int) node.numbers[0][0];
  }
}
