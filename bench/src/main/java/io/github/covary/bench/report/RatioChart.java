package io.github.covary.bench.report;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.CategoryAxis;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.axis.NumberTickUnitSource;
import org.jfree.chart.plot.CategoryPlot;
import org.jfree.chart.plot.PlotOrientation;
import org.jfree.chart.plot.ValueMarker;
import org.jfree.chart.renderer.category.BarRenderer;
import org.jfree.chart.renderer.category.StandardBarPainter;
import org.jfree.chart.title.TextTitle;
import org.jfree.chart.ui.RectangleInsets;
import org.jfree.data.category.DefaultCategoryDataset;

/** A bar chart of the speedup over the fastest peer, per case. */
public final class RatioChart {
  /** One case. */
  public record Bar(String label, double ratio) {}

  private static final Font FONT = new Font(Font.SANS_SERIF, Font.PLAIN, 14);
  private static final Color BAR_COLOR = new Color(0x4c8dc9);
  private static final int WIDTH = 1000;
  private static final int MARGIN_HEIGHT = 160;
  private static final int BAR_HEIGHT = 26;

  private RatioChart() {}

  static void write(Path file, List<Bar> bars, String subtitle) throws IOException {
    DefaultCategoryDataset ratios = new DefaultCategoryDataset();
    for (Bar bar : bars) {
      ratios.addValue(bar.ratio(), "measured", bar.label());
    }
    CategoryAxis caseAxis = new CategoryAxis();
    caseAxis.setTickLabelFont(FONT);
    caseAxis.setMaximumCategoryLabelWidthRatio(0.5f);
    caseAxis.setLowerMargin(0.01);
    caseAxis.setUpperMargin(0.01);
    NumberAxis speedupAxis =
        new NumberAxis("fastest peer's time / Covary's time (dashed line: equal speed)");
    speedupAxis.setLabelFont(FONT);
    speedupAxis.setTickLabelFont(FONT);
    speedupAxis.setStandardTickUnits(new NumberTickUnitSource(true, null));

    CategoryPlot plot = new CategoryPlot(ratios, caseAxis, speedupAxis, createBarRenderer());
    plot.setOrientation(PlotOrientation.HORIZONTAL);
    plot.setOutlineVisible(false);
    float[] dashes = {5, 4};
    var dashed = new BasicStroke(1.5f, BasicStroke.CAP_BUTT, BasicStroke.JOIN_MITER, 1, dashes, 0);
    plot.addRangeMarker(new ValueMarker(1, Color.DARK_GRAY, dashed));

    JFreeChart chart =
        new JFreeChart(
            "Covary against the fastest peer", FONT.deriveFont(Font.BOLD, 20), plot, false);
    chart.addSubtitle(new TextTitle(subtitle, FONT));
    chart.setBackgroundPaint(Color.WHITE);
    chart.setPadding(new RectangleInsets(8, 8, 8, 16));
    ChartUtils.saveChartAsPNG(
        file.toFile(), chart, WIDTH, MARGIN_HEIGHT + BAR_HEIGHT * bars.size());
  }

  private static BarRenderer createBarRenderer() {
    BarRenderer renderer = new BarRenderer();
    renderer.setBarPainter(new StandardBarPainter());
    renderer.setShadowVisible(false);
    renderer.setSeriesPaint(0, BAR_COLOR);
    return renderer;
  }
}
