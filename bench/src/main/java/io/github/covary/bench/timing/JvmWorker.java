package io.github.covary.bench.timing;

import io.github.covary.bench.workload.BenchmarkCase;
import io.github.covary.bench.workload.Call;
import io.github.covary.bench.workload.Problem;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The main class of a {@link Worker} that runs Covary or a pure-Java peer. */
final class JvmWorker {
  private final ExchangeDirectory exchangeDirectory;
  private final Implementation implementation;
  private List<Function<Problem, Call>> variants = List.of();
  private @Nullable Problem problem;
  private @Nullable Call call;

  private JvmWorker(ExchangeDirectory exchangeDirectory, Implementation implementation) {
    this.exchangeDirectory = exchangeDirectory;
    this.implementation = implementation;
  }

  /** Takes the exchange directory and the name of an {@link Implementation}. */
  static void main(String[] arguments) {
    Implementation implementation = Implementation.valueOf(arguments[1]);
    var worker = new JvmWorker(new ExchangeDirectory(Path.of(arguments[0])), implementation);
    // Reading the back end also selects it, which Covary otherwise defers until a large workload.
    IO.println(
        "ok "
            + (implementation.isPeer() && implementation != Implementation.GAUSSIAN_LOOP
                ? Versions.describeJavaPeer(implementation)
                : Versions.describeBackend()));
    for (String request = IO.readln(); request != null; request = IO.readln()) {
      try {
        IO.println("ok " + worker.handleRequest(request.split(" ", -1)));
      } catch (RuntimeException | LinkageError | OutOfMemoryError failure) {
        IO.println("error " + failure.toString().replace('\n', ' '));
      }
    }
  }

  private String handleRequest(String[] words) {
    return switch (words[0]) {
      case "prepare" -> {
        var benchmarkCase =
            BenchmarkCase.parse("%s.%s:%s:%s".formatted(words[1], words[2], words[3], words[4]));
        call = null;
        problem = new Problem(benchmarkCase);
        variants = implementation.listVariants(benchmarkCase);
        yield Integer.toString(variants.size());
      }
      case "select" -> {
        // Frees the previous variant's workspace before the next one is allocated.
        call = null;
        call = variants.get(Integer.parseInt(words[1])).apply(Objects.requireNonNull(problem));
        yield "";
      }
      case "result" -> {
        exchangeDirectory.writeResult(getCall().computeResults(Integer.parseInt(words[1])));
        yield "";
      }
      case "time" -> formatSample(InProcessTimer.measure(getCall(), Double.parseDouble(words[1])));
      case "warmup" ->
          Boolean.toString(SteadyState.warmUp(getCall(), Double.parseDouble(words[1])));
      default -> throw new IllegalArgumentException("unknown request: " + words[0]);
    };
  }

  private Call getCall() {
    return Objects.requireNonNull(call, "no variant is selected");
  }

  private static String formatSample(Worker.Sample sample) {
    return sample.nanosPerCall() + " " + sample.bytesPerCall();
  }
}
