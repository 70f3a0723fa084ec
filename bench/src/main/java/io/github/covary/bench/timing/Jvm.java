package io.github.covary.bench.timing;

import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Command lines for child JVMs, on the JDK that runs the harness. */
public final class Jvm {
  public static final String VECTOR_MODULE_FLAG = "--add-modules=jdk.incubator.vector";

  private Jvm() {}

  public static ProcessBuilder createCommand(
      List<String> flags, List<Path> classPath, Class<?> mainClass, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(flags);
    command.add("-cp");
    command.add(
        classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator)));
    command.add(mainClass.getName());
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }

  /** The jar or the classes directory that type was loaded from. */
  public static Path getCodeSource(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }
}
