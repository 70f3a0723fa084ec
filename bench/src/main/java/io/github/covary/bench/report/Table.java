package io.github.covary.bench.report;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** A Markdown table with a row per item. A column that has no value is omitted. */
public final class Table<T> {
  private final List<T> items;
  private final List<List<String>> columns = new ArrayList<>();

  public Table(List<T> items) {
    this.items = items;
  }

  public Table<T> addColumn(String title, Function<T, String> text) {
    List<String> entries = items.stream().map(text).toList();
    if (!entries.stream().allMatch(Format.MISSING::equals)) {
      columns.add(Stream.concat(Stream.of(title), entries.stream()).toList());
    }
    return this;
  }

  public Table<T> addNumberColumn(String title, ToDoubleFunction<T> value) {
    return addColumn(title, item -> Format.formatNumber(value.applyAsDouble(item)));
  }

  boolean isEmpty() {
    return items.isEmpty();
  }

  /** Padded, so that it is also aligned in a terminal. */
  String toMarkdown() {
    int[] widths =
        columns.stream()
            .mapToInt(column -> column.stream().mapToInt(String::length).max().orElseThrow())
            .toArray();
    StringBuilder text = new StringBuilder();
    for (int row = 0; row <= items.size(); row++) {
      for (int i = 0; i < widths.length; i++) {
        String format = i == 0 ? "| %-" + widths[i] + "s " : "| %" + widths[i] + "s ";
        text.append(String.format(format, columns.get(i).get(row)));
      }
      text.append("|\n");
      if (row == 0) {
        for (int i = 0; i < widths.length; i++) {
          text.append('|').append("-".repeat(widths[i] + 1)).append(i == 0 ? '-' : ':');
        }
        text.append("|\n");
      }
    }
    return text.toString();
  }
}
