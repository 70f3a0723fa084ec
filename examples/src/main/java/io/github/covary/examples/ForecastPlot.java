package io.github.covary.examples;

import io.github.covary.Gaussian;
import io.github.covary.Points;
import java.awt.BasicStroke;
import java.awt.Color;
import java.io.IOException;
import java.nio.file.Path;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.DeviationRenderer;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.xy.DefaultXYDataset;
import org.jfree.data.xy.YIntervalSeries;
import org.jfree.data.xy.YIntervalSeriesCollection;

/** Plots the measurements, a forecast's 95% credible band and its draws with JFreeChart. */
final class ForecastPlot {
  static final Color MEASUREMENT_COLOR = new Color(0x1A1A2E);
  static final Color BAND_COLOR = new Color(0xC6DBEF);
  static final Color DRAW_COLOR = new Color(0xD95F02);
  private static final BasicStroke LINE_STROKE = new BasicStroke(1.5f);

  private ForecastPlot() {}

  static void writePng(
      Path file, MaunaLoa data, double[] futureYears, Gaussian forecast, Points draws)
      throws IOException {
    var plot = Charts.createPlot("year", "CO2 (ppm)");
    Charts.addPoints(
        plot, 0, "measured (Keeling and Whorf)", MEASUREMENT_COLOR, data.years, data.ppm);
    addDraws(plot, futureYears, draws);
    addBand(plot, futureYears, forecast);
    Charts.writePng(file, "CO2 at Mauna Loa: a Gaussian-process forecast", plot);
  }

  private static void addDraws(XYPlot plot, double[] futureYears, Points draws) {
    var dataset = new DefaultXYDataset();
    var lineRenderer = new XYLineAndShapeRenderer(true, false);
    for (int i = 0; i < draws.count(); i++) {
      dataset.addSeries(i, new double[][] {futureYears, draws.point(i)});
      lineRenderer.setSeriesPaint(i, DRAW_COLOR);
      lineRenderer.setSeriesStroke(i, LINE_STROKE);
      lineRenderer.setSeriesVisibleInLegend(i, i == 0);
    }
    lineRenderer.setLegendItemLabelGenerator((_, _) -> "draws");
    plot.setDataset(1, dataset);
    plot.setRenderer(1, lineRenderer);
  }

  private static void addBand(XYPlot plot, double[] futureYears, Gaussian forecast) {
    double[] mean = forecast.mean();
    double[] stddev = forecast.stddev();
    var series = new YIntervalSeries("mean and 95% band");
    for (int i = 0; i < futureYears.length; i++) {
      series.add(futureYears[i], mean[i], mean[i] - 1.96 * stddev[i], mean[i] + 1.96 * stddev[i]);
    }
    var dataset = new YIntervalSeriesCollection();
    dataset.addSeries(series);
    var bandRenderer = new DeviationRenderer(true, false);
    bandRenderer.setSeriesPaint(0, new Color(0x08519C));
    bandRenderer.setSeriesStroke(0, LINE_STROKE);
    bandRenderer.setSeriesFillPaint(0, BAND_COLOR);
    bandRenderer.setAlpha(1);
    plot.setDataset(2, dataset);
    plot.setRenderer(2, bandRenderer);
  }
}
