package io.github.covary.examples;

import io.github.covary.Gaussian;
import io.github.covary.Points;
import java.awt.BasicStroke;
import java.awt.Color;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.xy.DefaultXYDataset;

/** Plots two-dimensional data, and the ellipse that holds 95% of each component. */
final class MixturePlot {
  static final Color DATA_COLOR = new Color(0xA6B1BF);
  static final List<Color> COMPONENT_COLORS =
      List.of(new Color(0x08519C), new Color(0x1B9E77), new Color(0xD95F02));

  /** In two dimensions, a Mahalanobis distance exceeds r with probability exp(−r² / 2). */
  private static final double RADIUS = Math.sqrt(-2 * Math.log(0.05));

  private static final int SEGMENT_COUNT = 120;

  private MixturePlot() {}

  static void writePng(Path file, Points data, List<Gaussian> components) throws IOException {
    XYPlot plot = Charts.createPlot("x", "y");
    plot.getDomainAxis().setStandardTickUnits(NumberAxis.createIntegerTickUnits());
    plot.getRangeAxis().setStandardTickUnits(NumberAxis.createIntegerTickUnits());
    var dataset = new DefaultXYDataset();
    var lineRenderer = new XYLineAndShapeRenderer(true, false);
    for (int k = 0; k < components.size(); k++) {
      double[][] vertices = computeEllipse(components.get(k));
      dataset.addSeries(
          "component " + k, new double[][] {selectColumn(vertices, 0), selectColumn(vertices, 1)});
      lineRenderer.setSeriesPaint(k, COMPONENT_COLORS.get(k));
      lineRenderer.setSeriesStroke(k, new BasicStroke(3));
    }
    plot.setDataset(0, dataset);
    plot.setRenderer(0, lineRenderer);
    double[][] rows = data.toRows();
    Charts.addPoints(plot, 1, "data", DATA_COLOR, selectColumn(rows, 0), selectColumn(rows, 1));
    Charts.writePng(file, "A Gaussian mixture: the 95% ellipse of each component", plot);
  }

  /** Maps a circle through the covariance's square root. */
  static double[][] computeEllipse(Gaussian gaussian) {
    double[] mean = gaussian.mean();
    double[][] vertices = new double[SEGMENT_COUNT + 1][];
    for (int i = 0; i <= SEGMENT_COUNT; i++) {
      double angle = 2 * Math.PI * i / SEGMENT_COUNT;
      double[] offset =
          gaussian
              .covariance()
              .unwhiten(new double[] {RADIUS * Math.cos(angle), RADIUS * Math.sin(angle)});
      vertices[i] = new double[] {mean[0] + offset[0], mean[1] + offset[1]};
    }
    return vertices;
  }

  private static double[] selectColumn(double[][] rows, int column) {
    return Arrays.stream(rows).mapToDouble(row -> row[column]).toArray();
  }
}
