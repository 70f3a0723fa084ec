package io.github.covary.chain;

/** Thrown by the oracle alone, when the exact problem is too ill-conditioned for doubles. */
final class IllConditionedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  IllConditionedException() {
    super("the error bound of the exact problem exceeds the limit", null, false, false);
  }
}
