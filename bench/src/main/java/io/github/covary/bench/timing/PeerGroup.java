package io.github.covary.bench.timing;

import java.util.Arrays;
import java.util.List;

/** A set of peers whose fastest member is the numerator of a reported ratio. */
public enum PeerGroup {
  ALL("fastest peer of any kind"),
  SCIPY_AND_JAX("faster of SciPy and JAX"),
  PURE_JAVA("fastest pure-Java library");

  private final String title;

  PeerGroup(String title) {
    this.title = title;
  }

  public String getTitle() {
    return title;
  }

  public List<Implementation> getMembers() {
    return Arrays.stream(Implementation.values()).filter(this::contains).toList();
  }

  boolean contains(Implementation implementation) {
    return switch (this) {
      case ALL -> implementation.isPeer();
      case SCIPY_AND_JAX ->
          implementation == Implementation.SCIPY || implementation == Implementation.JAX;
      case PURE_JAVA -> implementation.getKind() == Implementation.Kind.JAVA_PEER;
    };
  }
}
