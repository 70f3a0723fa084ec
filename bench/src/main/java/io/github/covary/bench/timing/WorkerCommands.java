package io.github.covary.bench.timing;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The command line and environment variables of each implementation's worker. */
final class WorkerCommands {
  /** The first access to a heap page is a page fault, which a long-running JVM no longer takes. */
  private static final List<String> HEAP_FLAGS = List.of("-Xms1g", "-XX:+AlwaysPreTouch");

  /**
   * Idle BLAS threads spin for about 5 ms, not 100 or more, so that they have stopped before the
   * next worker is timed.
   */
  private static final Map<String, String> NATIVE_ENVIRONMENT =
      Map.of("OPENBLAS_THREAD_TIMEOUT", "24", "KMP_BLOCKTIME", "5");

  /** If set, these select OpenBLAS kernels that may be slower than its own choice for the CPU. */
  private static final Set<String> KERNEL_OVERRIDES =
      Set.of("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE");

  private final Settings settings;

  WorkerCommands(Settings settings) {
    this.settings = settings;
  }

  /** The files that implementation needs and that are not installed. */
  List<Path> listMissingFiles(Implementation implementation) {
    Stream<Path> requiredFiles =
        switch (implementation) {
          case C_OPENBLAS -> Stream.of(settings.openblasLibrary, settings.mklLibrary);
          case C_MKL -> Stream.of(settings.mklLibrary);
          case MKL_SAMPLER -> Stream.of(settings.pythonExecutable, settings.mklLibrary);
          case SCIPY, JAX, NUMPYRO, SCIKIT_LEARN -> Stream.of(settings.pythonExecutable);
          case MVTNORM -> Stream.of(settings.rscriptExecutable);
          case TORCH -> Stream.of(settings.torchExecutable);
          default -> Stream.empty();
        };
    return requiredFiles.filter(Files::notExists).toList();
  }

  ProcessBuilder createCommand(
      Implementation implementation, Path exchangeDirectory, List<String> extraJvmFlags)
      throws IOException, InterruptedException {
    return switch (implementation.getKind()) {
      case COVARY, JAVA_PEER, JAVA_LOOP ->
          Jvm.createCommand(
              listJvmFlags(implementation, extraJvmFlags),
              listClassPath(implementation),
              JvmWorker.class,
              exchangeDirectory.toString(),
              implementation.name());
      case PYTHON_PEER -> createPythonCommand(implementation, exchangeDirectory);
      case R_PEER ->
          createNativeCommand(
              settings.rscriptExecutable,
              Settings.getHomeDirectory().resolve("r/worker.R"),
              exchangeDirectory);
      case C_PEER -> createCCommand(implementation, exchangeDirectory);
    };
  }

  ProcessBuilder createPeakCommand() {
    return Jvm.createCommand(
        listJvmFlags(Implementation.COVARY, List.of("-Xms256m")),
        listClassPath(Implementation.COVARY),
        PeakThroughput.class);
  }

  List<String> listJvmFlags(Implementation implementation, List<String> extraJvmFlags) {
    List<String> flags = new ArrayList<>(List.of(Jvm.VECTOR_MODULE_FLAG));
    flags.addAll(HEAP_FLAGS);
    if (implementation.usesScalarBackend()) {
      flags.add("-Dcovary.backend=scalar");
    }
    flags.addAll(extraJvmFlags);
    flags.addAll(settings.getJvmFlags());
    return flags;
  }

  /** The baseline comes first, so its classes shadow those of the harness's own build. */
  private List<Path> listClassPath(Implementation implementation) {
    return Stream.concat(
            settings.getBaseline().filter(_ -> implementation == Implementation.BASELINE).stream(),
            Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of))
        .toList();
  }

  private ProcessBuilder createPythonCommand(Implementation peer, Path exchangeDirectory) {
    ProcessBuilder command =
        createNativeCommand(
            peer == Implementation.TORCH ? settings.torchExecutable : settings.pythonExecutable,
            "-B",
            Settings.getHomeDirectory().resolve("python/worker.py"),
            exchangeDirectory,
            peer);
    command.environment().put("MKL_RT", settings.mklLibrary.toString());
    return command;
  }

  private ProcessBuilder createCCommand(Implementation peer, Path exchangeDirectory)
      throws IOException, InterruptedException {
    Path executable = exchangeDirectory.resolve("c-worker");
    if (Files.notExists(executable)) {
      Path buildScript = Settings.getHomeDirectory().resolve("c/build");
      Commands.run(new ProcessBuilder(buildScript.toString(), executable.toString()));
    }
    ProcessBuilder command =
        createNativeCommand(executable, exchangeDirectory, settings.mklLibrary);
    if (peer == Implementation.C_OPENBLAS) {
      command.command().add(settings.openblasLibrary.toString());
    }
    // MKL's default OpenMP runtime would compete with the C peer's for the cores.
    command.environment().put("MKL_THREADING_LAYER", "GNU");
    return command;
  }

  private static ProcessBuilder createNativeCommand(Object... words) {
    var command = new ProcessBuilder(Stream.of(words).map(Object::toString).toArray(String[]::new));
    command.environment().keySet().removeAll(KERNEL_OVERRIDES);
    command.environment().putAll(NATIVE_ENVIRONMENT);
    return command;
  }
}
