package io.github.covary.bench.timing;

import io.github.covary.bench.report.Format;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Prints a suite's progress, and collects its raw results, notes and failures for the report. */
public final class RunLog {
  /** One raw result. */
  public record Entry(String caseName, String implementation, Measurement measurement) {}

  private static final long PROGRESS_INTERVAL_NANOS = 250_000_000;

  private final List<Entry> entries = new ArrayList<>();
  private final List<String> failures = new ArrayList<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private final long startNanos = System.nanoTime();
  private long lastPrintNanos = startNanos;
  private String progress = "";

  public void setProgress(int caseIndex, int caseCount) {
    progress = (caseIndex + 1) + "/" + caseCount;
  }

  public void addEntry(Entry entry) {
    entries.add(entry);
    if (System.nanoTime() - lastPrintNanos > PROGRESS_INTERVAL_NANOS) {
      lastPrintNanos = System.nanoTime();
      String time = Format.formatTime(entry.measurement().getMedianNanos());
      printLine("%-36s %-14s %9s".formatted(entry.caseName(), entry.implementation(), time));
    }
  }

  public void addNote(String note) {
    if (notes.add(note)) {
      printLine(note);
    }
  }

  void addFailure(String context, Exception cause) {
    String failure = context + ": " + Objects.requireNonNullElse(cause.getMessage(), cause);
    failures.add(failure);
    printLine("FAILED " + failure);
  }

  public List<Entry> getEntries() {
    return List.copyOf(entries);
  }

  public List<String> getNotes() {
    return List.copyOf(notes);
  }

  public List<String> getFailures() {
    return List.copyOf(failures);
  }

  public long getElapsedSeconds() {
    return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startNanos);
  }

  private void printLine(String text) {
    System.err.printf("[%3d s %9s] %s%n", getElapsedSeconds(), progress, text);
  }
}
