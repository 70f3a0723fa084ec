package io.github.covary.examples;

import java.awt.Color;
import java.awt.geom.Ellipse2D;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.DecimalFormat;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.xy.DefaultXYDataset;

/** What the examples' JFreeChart plots share. */
final class Charts {
  private Charts() {}

  static XYPlot createPlot(String xLabel, String yLabel) {
    return new XYPlot(null, createAxis(xLabel), createAxis(yLabel), null);
  }

  private static NumberAxis createAxis(String label) {
    var axis = new NumberAxis(label);
    axis.setAutoRangeIncludesZero(false);
    axis.setNumberFormatOverride(new DecimalFormat("0"));
    return axis;
  }

  /** Adds a scatter plot. A layer with a lower index is drawn on top. */
  static void addPoints(
      XYPlot plot, int layerIndex, String label, Color color, double[] x, double[] y) {
    var dataset = new DefaultXYDataset();
    dataset.addSeries(label, new double[][] {x, y});
    var pointRenderer = new XYLineAndShapeRenderer(false, true);
    pointRenderer.setSeriesShape(0, new Ellipse2D.Double(-1.5, -1.5, 3, 3));
    pointRenderer.setSeriesPaint(0, color);
    plot.setDataset(layerIndex, dataset);
    plot.setRenderer(layerIndex, pointRenderer);
  }

  static void writePng(Path file, String title, XYPlot plot) throws IOException {
    var chart = new JFreeChart(title, plot);
    chart.setBackgroundPaint(Color.WHITE);
    Files.createDirectories(file.getParent());
    Files.write(file, ChartUtils.encodeAsPNG(chart.createBufferedImage(1200, 700)));
  }
}
