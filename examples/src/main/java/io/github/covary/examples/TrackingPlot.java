package io.github.covary.examples;

import io.github.covary.Points;
import java.awt.BasicStroke;
import java.awt.Color;
import java.io.IOException;
import java.nio.file.Path;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** Plots one sensor's detections, its tracks, and the steps at which a track had no detection. */
final class TrackingPlot {
  static final Color DETECTION_COLOR = new Color(0xA0A0A0);
  static final Color TRACK_COLOR = new Color(0x08519C);
  static final Color MISS_COLOR = new Color(0xD95F02);

  private final XYSeries detections = new XYSeries("detections and false alarms", false);
  private final XYSeries misses = new XYSeries("no detection in the gate", false);
  private final XYSeriesCollection tracks = new XYSeriesCollection();

  void addStep(Points scan, Points states, boolean[] isObserved) {
    for (double[] detection : scan.toRows()) {
      detections.add(detection[0], detection[1]);
    }
    for (int i = 0; i < states.count(); i++) {
      if (i == tracks.getSeriesCount()) {
        tracks.addSeries(new XYSeries(i, false));
      }
      double[] state = states.point(i);
      tracks.getSeries(i).add(state[0], state[1]);
      if (!isObserved[i]) {
        misses.add(state[0], state[1]);
      }
    }
  }

  void writePng(Path file) throws IOException {
    var plot = Charts.createPlot("x (m)", "y (m)");
    addPoints(plot, 0, misses, MISS_COLOR);
    var lineRenderer = new XYLineAndShapeRenderer(true, false);
    for (int i = 0; i < tracks.getSeriesCount(); i++) {
      lineRenderer.setSeriesPaint(i, TRACK_COLOR);
      lineRenderer.setSeriesStroke(i, new BasicStroke(1.5f));
      lineRenderer.setSeriesVisibleInLegend(i, i == 0);
    }
    lineRenderer.setLegendItemLabelGenerator((_, _) -> "tracks");
    plot.setDataset(1, tracks);
    plot.setRenderer(1, lineRenderer);
    addPoints(plot, 2, detections, DETECTION_COLOR);
    Charts.writePng(file, "The tracks of one sensor", plot);
  }

  private static void addPoints(XYPlot plot, int layerIndex, XYSeries points, Color color) {
    double[][] coordinates = points.toArray();
    Charts.addPoints(
        plot, layerIndex, points.getKey().toString(), color, coordinates[0], coordinates[1]);
  }
}
