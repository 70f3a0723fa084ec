package io.github.covary;

import io.github.covary.SerialForm.Node;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.Moments;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * The contents of the {@link SerialForm} of a batch: the means as its numbers, and a node whose
 * parts are the members' covariances. The integers are the bits of an update's log-evidence.
 */
final class BatchForms {
  private static final String MEMBERS = "members";

  private BatchForms() {}

  static SerialForm fromBatch(GaussianBatch batch) {
    return createForm("GaussianBatch", new long[0], batch);
  }

  static SerialForm fromUpdate(BatchUpdate update) {
    long[] bits = Arrays.stream(update.logEvidence()).mapToLong(Double::doubleToLongBits).toArray();
    return createForm("BatchUpdate", bits, update.posterior());
  }

  private static SerialForm createForm(String type, long[] integers, GaussianBatch batch) {
    var sharedNodes = new IdentityHashMap<CovarianceMatrix, Node>();
    List<Node> parts = new ArrayList<>();
    for (int i = 0; i < batch.count(); i++) {
      Moments member = batch.members.getMember(i);
      Covariance covariance = new Covariance(member.covariance(), member.meanError());
      parts.add(
          member.meanError().isNone()
              ? sharedNodes.computeIfAbsent(
                  member.covariance(), _ -> Node.fromCovariance(covariance))
              : Node.fromCovariance(covariance));
    }
    Node node = new Node(MEMBERS, batch.dimension(), new double[0][], parts);
    return SerialForm.createForm(type, integers, batch.getMeans().data(), node);
  }

  static GaussianBatch resolveBatch(double[] numbers, Node node) {
    if (!node.kind.equals(MEMBERS)) {
      throw new IllegalArgumentException("kind must be " + MEMBERS + ", but is " + node.kind);
    }
    List<Node> parts = node.getParts();
    Points means =
        Points.wrap(
            Arguments.requireLength(numbers, (long) parts.size() * node.dimension, "numbers"),
            node.dimension);
    List<Gaussian> gaussians = new ArrayList<>();
    for (int i = 0; i < parts.size(); i++) {
      gaussians.add(new Gaussian(means.point(i), parts.get(i).resolveCovariance()));
    }
    return parts.isEmpty()
        ? GaussianBatch.fromArrays(means, numbers)
        : GaussianBatch.fromGaussians(gaussians);
  }

  static BatchUpdate resolveUpdate(long[] integers, double[] numbers, Node node) {
    return new BatchUpdate(
        resolveBatch(numbers, node),
        Arrays.stream(integers).mapToDouble(Double::longBitsToDouble).toArray());
  }
}
