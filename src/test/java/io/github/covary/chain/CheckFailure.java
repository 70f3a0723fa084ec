package io.github.covary.chain;

/** A disagreement between the library and the oracle. */
final class CheckFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  final String checkName;

  CheckFailure(String checkName, Object expression, Object expected, Object actual) {
    super("%s: expected %s, actual %s".formatted(expression, expected, actual), null, false, false);
    this.checkName = checkName;
  }
}
