package io.github.covary.chain;

import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Java source text, formatted only when a failure prints it. */
final class JavaSource {
  private final Supplier<String> text;

  private JavaSource(Supplier<String> text) {
    this.text = text;
  }

  /** Replaces each %s of {@code template} with an argument; arrays become Java literals. */
  static JavaSource of(String template, Object... arguments) {
    return new JavaSource(() ->
        template.formatted(Arrays.stream(arguments).map(JavaSource::formatLiteral).toArray()));
  }

  private static String formatLiteral(Object value) {
    return switch (value) {
      case int[] indices ->
          "new int[] " + Arrays.toString(indices).replace('[', '{').replace(']', '}');
      case double[] vector -> "new double[] " + formatVector(vector);
      case double[][] rows ->
          Arrays.stream(rows)
              .map(JavaSource::formatVector)
              .collect(Collectors.joining(", ", "new double[][] {", "}"));
      default -> value.toString();
    };
  }

  private static String formatVector(double[] vector) {
    return Arrays.stream(vector)
        .mapToObj(x -> x == (int) x ? Integer.toString((int) x) : Double.toString(x))
        .collect(Collectors.joining(", ", "{", "}"));
  }

  @Override
  public String toString() {
    return text.get();
  }
}
