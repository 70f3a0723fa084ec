package io.github.covary;

import io.github.covary.reference.KnownStream;
import io.github.covary.reference.ReferenceCheck;
import io.github.covary.reference.ReferenceFile;
import java.util.ArrayList;
import java.util.List;

/**
 * Checks the back end, the reference cases and the known-answer stream on a JVM with nothing but
 * {@code java.base}. Usage: {@code Conformance simd|scalar [lanes=N] [fused=true|false]}.
 */
public final class Conformance {
  private Conformance() {}

  public static void main(String[] expectations) {
    // A forced back end is active at once, and C2 never compiles a width that the CPU lacks.
    Backend backend =
        System.getProperty("covary.backend") == null ? Backend.warmUp() : Backend.current();
    List<String> facts =
        List.of(
            backend.vectorized() ? "simd" : "scalar",
            "lanes=" + backend.lanes(),
            "fused=" + backend.fused());
    if (expectations.length == 0 || !facts.containsAll(List.of(expectations))) {
      throw new AssertionError(
          "expected " + List.of(expectations) + ", but got " + facts + ": " + backend.reason());
    }
    List<ReferenceCheck> checks = new ArrayList<>(ReferenceFile.readAllChecks());
    checks.addAll(KnownStream.createChecks());
    checks.forEach(ReferenceCheck::verify);
    System.out.println(checks.size() + " checks pass on " + facts + ": " + backend.reason());
  }
}
