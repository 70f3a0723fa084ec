package io.github.covary.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.Backend;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Switches to the back end before each test class, and fails the class unless it is NAME. */
public final class ExpectedBackend implements BeforeAllCallback {
  public static final String NAME = System.getProperty("covary.expectedBackend", "simd");

  public static void verifySelection() {
    Backend backend = Backend.warmUp();
    assertThat(backend.vectorized() ? "simd" : "scalar").as(backend.reason()).isEqualTo(NAME);
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    verifySelection();
  }
}
