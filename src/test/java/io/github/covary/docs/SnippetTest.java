package io.github.covary.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.covary.testkit.StandardOutput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.AccessibleObject;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compiles and runs each Java block of the README and the docs. A block is either a compact source
 * file, or optional imports followed by statements. If the next paragraph is "Output:" and a text
 * block, the snippet must print exactly that text.
 */
class SnippetTest {
  private static final Path README = Path.of("README.md");
  private static final Pattern JAVA_BLOCK =
      Pattern.compile(
          "^ *```java\\b[^\\n]*\\n(?<code>.*?)^ *```(?:\\s+Output:\\s+```text\\R(?<output>.*?)^```)?",
          Pattern.MULTILINE | Pattern.DOTALL);

  record Snippet(String location, String code, @Nullable String expectedOutput) {
    String toSourceFile() {
      if (code.contains("void main(")) {
        return code;
      }
      return """
      import io.github.covary.*;
      %s
      void main() throws Exception {
      %s
      }
      """
          .formatted(
              code.lines().filter(Snippet::isImport).collect(joining("\n")),
              code.lines().filter(line -> !isImport(line)).collect(joining("\n")));
    }

    private static boolean isImport(String line) {
      return line.strip().startsWith("import ");
    }

    @Override
    public String toString() {
      return location;
    }
  }

  @TempDir Path outputDirectory;

  static List<Snippet> findAllSnippets() throws IOException {
    List<Snippet> snippets = new ArrayList<>(readSnippets(README));
    try (Stream<Path> files = Files.walk(Path.of("docs"))) {
      for (Path page : files.filter(file -> file.toString().endsWith(".md")).sorted().toList()) {
        snippets.addAll(readSnippets(page));
      }
    }
    return snippets;
  }

  @ParameterizedTest
  @MethodSource("findAllSnippets")
  void snippetCompilesAndRuns(Snippet snippet) throws Exception {
    verifySnippet(snippet);
  }

  @Test
  void snippetsAndExpectedOutputsAreFound() throws IOException {
    assertThat(readSnippets(README)).isNotEmpty();
    assertThat(findAllSnippets()).anyMatch(snippet -> snippet.expectedOutput() != null);
  }

  @Test
  void compileErrorFailsVerification() {
    var snippet = new Snippet("test", "Gaussian.standard(2).noSuchMethod();", null);
    assertThatThrownBy(() -> verifySnippet(snippet)).hasMessageContaining("noSuchMethod");
  }

  @Test
  void runtimeExceptionFailsVerification() {
    var snippet = new Snippet("test", "Gaussian.standard(2).logProb(new double[3]);", null);
    assertThatThrownBy(() -> verifySnippet(snippet))
        .hasRootCauseInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void unexpectedOutputFailsVerification() {
    var snippet = new Snippet("test", "IO.println(6 * 7);", "41\n");
    assertThatThrownBy(() -> verifySnippet(snippet)).hasMessageContainingAll("41", "42");
  }

  private static List<Snippet> readSnippets(Path page) throws IOException {
    String markdown = Files.readString(page);
    return JAVA_BLOCK
        .matcher(markdown)
        .results()
        .map(block -> {
          long lineNumber = markdown.substring(0, block.start()).lines().count() + 1;
          return new Snippet(page + ":" + lineNumber, block.group("code"), block.group("output"));
        })
        .toList();
  }

  private void verifySnippet(Snippet snippet) throws Exception {
    compileSnippet(snippet);
    String output = StandardOutput.capture(this::runCompiledSnippet);
    if (snippet.expectedOutput() != null) {
      assertThat(output)
          .as("output of %s", snippet)
          .isEqualToNormalizingNewlines(snippet.expectedOutput());
    }
  }

  private void compileSnippet(Snippet snippet) throws IOException {
    Path sourceFile =
        Files.writeString(outputDirectory.resolve("SnippetProgram.java"), snippet.toSourceFile());
    String[] arguments = {
      "-proc:none", "-cp", System.getProperty("java.class.path"), sourceFile.toString()
    };
    var diagnostics = new ByteArrayOutputStream();
    int exitCode =
        ToolProvider.getSystemJavaCompiler().run(null, diagnostics, diagnostics, arguments);
    assertThat(exitCode).as("javac on %s:%n%s", snippet, diagnostics.toString(UTF_8)).isZero();
  }

  private void runCompiledSnippet() throws IOException, ReflectiveOperationException {
    URL[] classPath = {outputDirectory.toUri().toURL()};
    try (var loader = new URLClassLoader(classPath, getClass().getClassLoader())) {
      Class<?> program = loader.loadClass("SnippetProgram");
      var constructor = program.getDeclaredConstructor();
      var main = program.getDeclaredMethod("main");
      AccessibleObject.setAccessible(new AccessibleObject[] {constructor, main}, true);
      main.invoke(constructor.newInstance());
    }
  }
}
