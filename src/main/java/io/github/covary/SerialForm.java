package io.github.covary;

import io.github.covary.internal.covariance.CovarianceDescriptor;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.MeanError;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.Serial;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The serialization proxy of every serializable type. Streams name this class, {@link Node}, their
 * fields and the type tags, so those never change. They name no other class, because users' filters
 * allow only this package.
 */
final class SerialForm implements Serializable {
  /** Version 1 wrote this type and {@link Node} as records, whose default is 0. */
  @Serial private static final long serialVersionUID = 0;

  private static final int VERSION = 2;

  private final int version;
  private final String type;
  private final long[] integers;
  private final double[] numbers;
  private final @Nullable Node covariance;

  /** Covers every other field. Version 1 has no such field, so it reads as 0. */
  final int checksum;

  SerialForm(
      int version,
      String type,
      long[] integers,
      double[] numbers,
      @Nullable Node covariance,
      int checksum) {
    this.version = version;
    this.type = type;
    this.integers = integers;
    this.numbers = numbers;
    this.covariance = covariance;
    this.checksum = checksum;
  }

  /** A structure's {@link CovarianceDescriptor}. A stream stores each instance once. */
  static final class Node implements Serializable {
    @Serial private static final long serialVersionUID = 0;

    /** Release 0.1.0 had no limit, but overflowed a 1 MiB stack below this depth. */
    private static final int MAX_DEPTH = 1000;

    /**
     * The kind of an outermost node that holds the drift of a mean, with the structure as its part.
     */
    private static final String MEAN_ERROR = "meanError";

    final String kind;
    final int dimension;
    final double[][] numbers;
    private final Node[] parts;

    /** The number of levels, counting this one; 0 while this node is being read. */
    private transient int depth;

    /** Covers the fields, and the checksums of the parts. */
    private transient int checksum;

    /** Cached, so that all forms that refer to this node resolve to one covariance. */
    private transient @Nullable Covariance resolved;

    /** Copies {@code numbers}, so that a stream subclass cannot modify the source's arrays. */
    Node(String kind, int dimension, double[][] numbers, List<Node> parts) {
      this.kind = kind;
      this.dimension = dimension;
      this.numbers = Arrays.stream(numbers).map(double[]::clone).toArray(double[][]::new);
      this.parts = parts.toArray(Node[]::new);
      computeDepthAndChecksum();
    }

    static Node fromCovariance(Covariance covariance) {
      Node node =
          PartGraph.foldDescriptors(
              covariance.covarianceMatrix,
              (descriptor, parts) ->
                  new Node(descriptor.kind(), descriptor.dimension(), descriptor.numbers(), parts));
      return covariance.meanError.isNone()
          ? node
          : new Node(MEAN_ERROR, node.dimension, covariance.meanError.toRows(), List.of(node));
    }

    List<Node> getParts() {
      return Arrays.asList(parts);
    }

    private void computeDepthAndChecksum() {
      ContentChecksum content =
          new ContentChecksum().addString(Arguments.requireNonNull(kind, "kind"));
      content.addLong(dimension).addLong(Arguments.requireNonNull(numbers, "numbers").length);
      for (double[] array : numbers) {
        content.addDoubles(Arguments.requireNonNull(array, "an array in numbers"));
      }
      int maxPartDepth = 0;
      for (Node part : Arguments.requireNonNull(parts, "parts")) {
        if (Arguments.requireNonNull(part, "a part").depth == 0) {
          throw new IllegalArgumentException("parts must not form a cycle");
        }
        maxPartDepth = Math.max(maxPartDepth, part.depth);
        content.addLong(part.checksum);
      }
      depth = PartGraph.checkDepth(maxPartDepth + 1, MAX_DEPTH);
      checksum = content.computeValue();
    }

    Covariance resolveCovariance() {
      if (resolved == null) {
        List<Covariance> resolvedParts = new ArrayList<>();
        for (Node part : parts) {
          resolvedParts.add(part.resolveCovariance());
        }
        try {
          resolved = createCovariance(resolvedParts);
        } catch (IllegalArgumentException cause) {
          throw new IllegalArgumentException(
              "kind = " + kind + ", dimension = " + dimension + ": " + cause.getMessage(), cause);
        }
      }
      return resolved;
    }

    private Covariance createCovariance(List<Covariance> resolvedParts) {
      List<CovarianceMatrix> structures =
          resolvedParts.stream().map(part -> part.covarianceMatrix).toList();
      if (kind.equals(MEAN_ERROR) && structures.size() == 1) {
        return new Covariance(
            structures.getFirst(),
            MeanError.fromRows(numbers, structures.getFirst().getDimension()));
      }
      CovarianceMatrix matrix =
          new CovarianceDescriptor(kind, dimension, numbers, structures).createCovariance();
      // Version 1 stores the squared errors of the mean inside each square root.
      return new Covariance(
          matrix,
          switch (kind) {
            case "squareRoot" -> MeanError.fromVersionOne(numbers[1]);
            case "blockDiagonal" ->
                MeanError.concatenate(
                    resolvedParts.stream().map(part -> part.meanError).toList(), structures);
            default -> MeanError.NONE;
          });
    }

    /** Not {@code readObject}, which would double the stack use per level. */
    @Serial
    private Object readResolve() throws InvalidObjectException {
      try {
        computeDepthAndChecksum();
        return this;
      } catch (RuntimeException cause) {
        throw createInvalidException("Covariance", cause);
      }
    }
  }

  static SerialForm createForm(
      String type, long[] integers, double[] numbers, @Nullable Node covariance) {
    int checksum = computeChecksum(VERSION, type, integers, numbers, covariance);
    return new SerialForm(VERSION, type, integers, numbers, covariance, checksum);
  }

  private static int computeChecksum(
      int version, String type, long[] integers, double[] numbers, @Nullable Node covariance) {
    return new ContentChecksum()
        .addLong(version)
        .addString(Arguments.requireNonNull(type, "type"))
        .addLongs(Arguments.requireNonNull(integers, "integers"))
        .addDoubles(Arguments.requireNonNull(numbers, "numbers"))
        .addLong(covariance == null ? 0 : covariance.checksum)
        .computeValue();
  }

  static InvalidObjectException createBypassException() {
    return new InvalidObjectException("the stream bypasses Covary's versioned form");
  }

  private static InvalidObjectException createInvalidException(String type, Exception cause) {
    return new InvalidObjectException(
        "invalid serialized " + type + ": " + cause.getMessage(), cause);
  }

  /** The JDK reads nested nodes recursively, before any of them can check its depth. */
  @Serial
  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    try {
      in.defaultReadObject();
    } catch (StackOverflowError _) {
      throw new InvalidObjectException(
          "invalid serialized Covariance: its parts are nested too deeply for this thread's stack");
    }
  }

  @Serial
  private Object readResolve() throws InvalidObjectException {
    if (version < 1 || version > VERSION) {
      throw new InvalidObjectException(
          "this release of Covary reads versions 1 to %s, but the stream has version %s"
              .formatted(VERSION, version));
    }
    try {
      verifyChecksum();
      return new SerialContent(type, integers, numbers, covariance).resolveValue();
    } catch (RuntimeException cause) {
      throw createInvalidException(type, cause);
    }
  }

  /** Expects 0 for version 1, so that a corrupt version number cannot disable the check. */
  private void verifyChecksum() {
    int expected = version == 1 ? 0 : computeChecksum(version, type, integers, numbers, covariance);
    if (checksum != expected) {
      throw new IllegalArgumentException(
          "the data is corrupt: its checksum is %08x, but version %s with this content has %08x"
              .formatted(checksum, version, expected));
    }
  }
}
