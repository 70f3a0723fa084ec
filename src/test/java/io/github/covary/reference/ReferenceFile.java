package io.github.covary.reference;

import static io.github.covary.testkit.Matrices.flatten;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.covary.Gaussian;
import io.github.covary.Gradient;
import io.github.covary.KlGradient;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Parses the reference files into checks. The README in their directory specifies the format. */
public final class ReferenceFile {
  private ReferenceFile() {}

  public static List<ReferenceCheck> readAllChecks() {
    return Stream.of("core.txt", "structured.txt", "inference.txt", "probability.txt")
        .flatMap(file -> parseFile(file).stream())
        .toList();
  }

  private static List<ReferenceCheck> parseFile(String file) {
    List<ReferenceCheck> checks = new ArrayList<>();
    List<String> lines = readLines(file);
    String caseName = "";
    String gaussianText = "";
    for (int i = 0; i < lines.size(); i++) {
      String[] parts = lines.get(i).split(" ", 2);
      switch (parts[0]) {
        case "" -> {}
        case "case" -> caseName = parts[1];
        case "gaussian" -> gaussianText = parts[1];
        default -> {
          String name = file + ":" + (i + 1) + " " + caseName + " " + parts[0];
          checks.add(parseCheck(name, gaussianText, lines.get(i)));
        }
      }
    }
    return checks;
  }

  private static ReferenceCheck parseCheck(String name, String gaussianText, String line) {
    String[] callAndResult = line.split(" => ", 2);
    TokenReader expected = new TokenReader(callAndResult[1]);
    return new ReferenceCheck(
        name,
        () ->
            invokeMethod(
                new TokenReader(gaussianText).readGaussian(), new TokenReader(callAndResult[0])),
        expected.readDouble(),
        expected.readVector());
  }

  private static double[] invokeMethod(Gaussian gaussian, TokenReader call) {
    String method = call.readToken();
    return switch (method) {
      case "logProb" -> new double[] {gaussian.logProb(call.readVector())};
      case "entropy" -> new double[] {gaussian.entropy()};
      case "variance" -> gaussian.variance();
      case "klDivergence" -> new double[] {gaussian.klDivergence(call.readGaussian())};
      case "marginal" -> flattenResult(gaussian.marginal(call.readIndices()));
      case "condition" -> flattenResult(gaussian.condition(call.readIndices(), call.readVector()));
      case "transform" -> flattenResult(gaussian.transform(call.readMatrix(), call.readVector()));
      case "observe" ->
          flattenResult(
              gaussian
                  .observe(call.readMatrix(), call.readVector(), call.readCovariance())
                  .posterior());
      case "estimateProbability" ->
          new double[] {
            gaussian.estimateProbability(call.readVector(), call.readVector()).logProbability()
          };
      case "gradLogProb" -> gaussian.gradLogProb(call.readVector());
      case "parameterGradient" -> flattenResult(gaussian.parameterGradient(call.readVector()));
      case "klGradient" -> flattenResult(gaussian.klGradient(call.readGaussian()));
      default -> throw new IllegalArgumentException("unknown method " + method);
    };
  }

  private static double[] flattenResult(Gaussian gaussian) {
    return flatten(gaussian.mean(), flatten(gaussian.covarianceMatrix()));
  }

  private static double[] flattenResult(Gradient gradient) {
    return flatten(gradient.mean(), flatten(gradient.covariance()));
  }

  private static double[] flattenResult(KlGradient gradient) {
    return flatten(flattenResult(gradient.q()), flattenResult(gradient.p()));
  }

  private static List<String> readLines(String file) {
    try (InputStream in = ReferenceFile.class.getResourceAsStream(file)) {
      return new String(in.readAllBytes(), UTF_8).lines().toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
