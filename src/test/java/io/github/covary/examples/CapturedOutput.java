package io.github.covary.examples;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.testkit.StandardOutput;
import java.util.Arrays;
import java.util.Map;

/** The standard output of an example, indexed by label. */
record CapturedOutput(Map<String, String> valuesByLabel) {
  static CapturedOutput capture(StandardOutput.Program example) throws Exception {
    return new CapturedOutput(
        StandardOutput.capture(example)
            .lines()
            .map(line -> line.split(": +", 2))
            .collect(toMap(parts -> parts[0], parts -> parts[1])));
  }

  String getText(String label) {
    assertThat(valuesByLabel).containsKey(label);
    return valuesByLabel.get(label);
  }

  double[] getNumbers(String label) {
    return Arrays.stream(getText(label).split(" ")).mapToDouble(Double::parseDouble).toArray();
  }

  double getNumber(String label) {
    return Double.parseDouble(getText(label));
  }
}
