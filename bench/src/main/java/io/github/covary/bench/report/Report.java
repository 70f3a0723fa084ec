package io.github.covary.bench.report;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import io.github.covary.bench.timing.Environment;
import io.github.covary.bench.timing.RunLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** One suite's tables and chart, with the command and environment that produced them. */
public final class Report {
  private record RawResults(
      String command,
      Environment environment,
      List<String> notes,
      List<String> failures,
      List<RunLog.Entry> results) {}

  private final String title;
  private final String command;
  private final Environment environment;
  private final RunLog log;
  private final StringBuilder tables = new StringBuilder();
  private List<RatioChart.Bar> bars = List.of();

  public Report(String title, String command, Environment environment, RunLog log) {
    this.title = title;
    this.command = command;
    this.environment = environment;
    this.log = log;
  }

  /** Does nothing if table is empty. */
  public void addTable(String heading, String caption, Table<?> table) {
    if (!table.isEmpty()) {
      tables.append("### " + heading + "\n\n" + caption + "\n\n" + table.toMarkdown() + "\n");
    }
  }

  public void setChart(List<RatioChart.Bar> bars) {
    this.bars = bars;
  }

  /** Writes NAME.md, NAME.json and, with a chart, NAME.png, and returns the Markdown. */
  public String write(Path outputDirectory, String name) throws IOException {
    Files.createDirectories(outputDirectory);
    String markdown = render(outputDirectory, name + ".png");
    Gson gson = new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();
    var rawResults =
        new RawResults(command, environment, log.getNotes(), log.getFailures(), log.getEntries());
    Files.writeString(outputDirectory.resolve(name + ".json"), gson.toJson(rawResults));
    Files.writeString(outputDirectory.resolve(name + ".md"), markdown);
    return markdown;
  }

  /** Returns the Markdown, and writes any chart to chartLink, which is relative to directory. */
  String render(Path directory, String chartLink) throws IOException {
    String hardware = environment.cpu() + ", " + environment.coreCount() + " cores";
    StringBuilder markdown = new StringBuilder("## " + title + "\n\n");
    if (!bars.isEmpty()) {
      Path chartFile = directory.resolve(chartLink);
      Files.createDirectories(chartFile.getParent());
      RatioChart.write(
          chartFile,
          bars,
          hardware + "; " + environment.jdk() + "; commit " + environment.commit());
      markdown.append("![The fastest peer's time over Covary's](" + chartLink + ")\n\n");
    }
    markdown.append(tables);
    if (!log.getFailures().isEmpty()) {
      markdown.append("### Failures\n\n");
      log.getFailures().stream()
          .flatMap(String::lines)
          .forEach(line -> markdown.append("    " + line + "\n"));
      markdown.append('\n');
    }
    markdown.append(
        "<details><summary>Commit " + environment.commit() + " on " + hardware + "</summary>\n\n");
    markdown.append(
        "- Command: `" + command + "` (" + log.getElapsedSeconds() + " s for this suite)\n");
    markdown.append("- JDK: " + environment.jdk() + ", " + environment.operatingSystem() + "\n");
    log.getNotes().forEach(note -> markdown.append("- " + note + "\n"));
    return markdown.append("\n</details>\n").toString();
  }
}
