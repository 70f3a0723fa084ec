package io.github.covary.internal.covariance;

import java.util.Arrays;
import java.util.IdentityHashMap;

/** Compares two structures' descriptors, visiting a part that they use repeatedly only once. */
final class CovarianceEquality {
  /** A union-find forest of the structures found equal so far. */
  private final IdentityHashMap<CovarianceMatrix, CovarianceMatrix> parents =
      new IdentityHashMap<>(2);

  @SuppressWarnings("ReferenceEquality") // Identity is what detects a shared part.
  boolean areEqual(CovarianceMatrix first, CovarianceMatrix second) {
    CovarianceMatrix a = findRepresentative(first);
    CovarianceMatrix b = findRepresentative(second);
    if (a == b) {
      return true;
    }
    if (a.getDimension() != b.getDimension()
        || !a.getKind().equals(b.getKind())
        || !areEqual(a.toDescriptor(), b.toDescriptor())) {
      return false;
    }
    parents.put(a, b);
    return true;
  }

  private boolean areEqual(CovarianceDescriptor a, CovarianceDescriptor b) {
    boolean isEqual =
        a.parts().size() == b.parts().size() && Arrays.deepEquals(a.numbers(), b.numbers());
    for (int i = 0; isEqual && i < a.parts().size(); i++) {
      isEqual = areEqual(a.parts().get(i), b.parts().get(i));
    }
    return isEqual;
  }

  private CovarianceMatrix findRepresentative(CovarianceMatrix covariance) {
    CovarianceMatrix current = covariance;
    for (CovarianceMatrix parent = parents.get(current);
        parent != null;
        parent = parents.get(current)) {
      CovarianceMatrix grandparent = parents.getOrDefault(parent, parent);
      parents.put(current, grandparent);
      current = grandparent;
    }
    return current;
  }
}
