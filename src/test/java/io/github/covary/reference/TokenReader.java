package io.github.covary.reference;

import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import java.util.Arrays;
import java.util.Iterator;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Reads the values on one line of a reference file, from left to right. */
final class TokenReader {
  private final Iterator<String> tokens;

  TokenReader(String line) {
    tokens = Arrays.asList(line.split(" ", -1)).iterator();
  }

  String readToken() {
    return tokens.next();
  }

  double readDouble() {
    return Double.parseDouble(readToken());
  }

  double[] readVector() {
    return readDoubles(readCount());
  }

  int[] readIndices() {
    return Arrays.stream(readVector()).mapToInt(index -> (int) index).toArray();
  }

  double[][] readMatrix() {
    int rowCount = readCount();
    int columnCount = readCount();
    return Stream.generate(() -> readDoubles(columnCount)).limit(rowCount).toArray(double[][]::new);
  }

  Gaussian readGaussian() {
    return new Gaussian(readVector(), readCovariance());
  }

  Covariance readCovariance() {
    String factory = readToken();
    return switch (factory) {
      case "dense" -> Covariance.dense(readMatrix());
      case "diagonal" -> Covariance.diagonal(readVector());
      case "isotropic" -> Covariance.isotropic(readCount(), readDouble());
      case "fromCholesky" -> Covariance.fromCholesky(readMatrix());
      case "fromPrecision" -> Covariance.fromPrecision(readMatrix());
      case "semidefinite" -> Covariance.semidefinite(readMatrix());
      case "lowRankPlusDiagonal" -> Covariance.lowRankPlusDiagonal(readMatrix(), readVector());
      case "kronecker" -> Covariance.kronecker(readCovariance(), readCovariance());
      case "blockDiagonal" ->
          Covariance.blockDiagonal(
              Stream.generate(this::readCovariance).limit(readCount()).toArray(Covariance[]::new));
      case "banded" ->
          Covariance.banded(
              Stream.generate(this::readVector).limit(readCount()).toArray(double[][]::new));
      default -> throw new IllegalArgumentException("unknown factory " + factory);
    };
  }

  private int readCount() {
    return Integer.parseInt(readToken());
  }

  private double[] readDoubles(int count) {
    return DoubleStream.generate(this::readDouble).limit(count).toArray();
  }
}
