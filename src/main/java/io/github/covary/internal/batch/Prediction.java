package io.github.covary.internal.batch;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Gram;
import io.github.covary.internal.conditioning.AffineTransform;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseCovariance;
import io.github.covary.internal.covariance.MeanError;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.covariance.RowErrors;
import io.github.covary.internal.decomposition.Tolerances;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.kernel.InterleavedKernels;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A x + noise for each member x, where either A or the noise may be absent. The lanes factor (A L)
 * (A L)ᵀ + Q, and leave a result that is ill-conditioned or may be singular to the single route.
 */
final class Prediction {
  private final Members source;
  private final double @Nullable [][] a;
  private final @Nullable CovarianceMatrix noise;
  private final MeanError noiseError;
  private final int dimension;

  /** Null if no member can be computed in the lanes. */
  private final @Nullable LaneOperands operands;

  private Prediction(
      Members source,
      double @Nullable [][] a,
      @Nullable CovarianceMatrix noise,
      MeanError noiseError) {
    this.source = source;
    this.a = a;
    this.noise = noise;
    this.noiseError = noiseError;
    dimension = a == null ? source.getDimension() : a.length;
    boolean canUseLanes =
        MemberPanel.hasLanes(Math.max(dimension, source.getDimension()))
            && (noise == null || noise.isPositiveSemidefinite());
    operands = canUseLanes ? new LaneOperands() : null;
  }

  /** Copies A. */
  static Prediction fromTransform(Members source, double[][] a) {
    double[][] copy = new double[a.length][];
    Arrays.setAll(copy, i -> a[i].clone());
    return new Prediction(source, copy, null, MeanError.NONE);
  }

  static Prediction fromNoise(Members source, CovarianceMatrix noise, MeanError noiseError) {
    return new Prediction(source, null, noise, noiseError);
  }

  Prediction withNoise(CovarianceMatrix newNoise, MeanError newNoiseError) {
    return new Prediction(source, a, newNoise, newNoiseError);
  }

  boolean hasNoise() {
    return noise != null;
  }

  int getDimension() {
    return dimension;
  }

  double estimateFlops() {
    return 5 * LaneFactors.estimateFlops(Math.max(dimension, source.getDimension()));
  }

  void fillPanel(MemberPanel out, Workspace workspace) {
    if (operands != null) {
      operands.fillLanes(source.readPanel(out.firstMember, workspace), out, workspace);
    }
    MemberLoop.forEachLane(
        out,
        ~(out.entryLanes | out.factorLanes),
        lane -> out.setMember(lane, predictMember(source.getMember(out.firstMember + lane))));
  }

  private Moments predictMember(Moments member) {
    Moments image = a == null ? member : AffineTransform.transform(member, a, null);
    if (noise == null) {
      return image;
    }
    CovarianceMatrix sum = image.covariance().plus(noise);
    MeanError meanError =
        image
            .meanError()
            .withReferenceMean(image.mean())
            .orElse(noiseError)
            .rescaleToMean(image.mean());
    return new Moments(image.mean(), sum, sum.allowsSingular() ? meanError : MeanError.NONE);
  }

  /** A and Q in the layouts of the kernels. */
  private final class LaneOperands {
    private final int n = source.getDimension();
    private final double[] rowMajor = new double[a == null ? 0 : dimension * n];
    private final double[] noiseTriangle = new double[Triangles.countRows(dimension)];

    /** Whether the single route gives a dense member and this noise a dense sum. */
    private final boolean addsEntries;

    /** With the variances v of x, the margins are weights v + constants; null if Σ is definite. */
    private final double @Nullable [] marginWeights;

    private final double[] marginConstants;

    LaneOperands() {
      for (int i = 0; a != null && i < dimension; i++) {
        System.arraycopy(a[i], 0, rowMajor, i * n, n);
      }
      addsEntries =
          a == null
              && noise != null
              && DenseCovariance.of(SymmetricMatrix.of(n, (i, j) -> i == j ? 1 : 0)).plus(noise)
                  instanceof DenseCovariance;
      double[] inheritedErrors = new double[dimension];
      boolean isDefinite = a == null;
      int columnCount = n;
      if (noise != null) {
        Factorization root = noise.getInferenceFactorization(a == null);
        packNoise(addsEntries ? noise.toSymmetric() : Gram.computeProduct(root.toMatrix()));
        inheritedErrors = RowErrors.fromFactorization(noise, root).inherited();
        isDefinite |= noise.getSemidefiniteResult().isPositiveDefinite();
        columnCount += root.getRank();
      }
      // A row's margin is the square of its error bound in RankDecision, times this ratio.
      double ratio = Tolerances.GRAM_MARGIN * dimension;
      double[] errors =
          Vectors.scale(ratio * Tolerances.computeRowTolerance(dimension, columnCount), rowMajor);
      marginWeights = isDefinite ? null : Vectors.multiplyElements(errors, errors);
      marginConstants = new double[isDefinite ? 0 : dimension * TILE];
      for (int i = 0; i < marginConstants.length; i++) {
        double error = ratio * inheritedErrors[i / TILE];
        marginConstants[i] = dimension * error * error + LaneFactors.MIN_MARGIN;
      }
    }

    private void packNoise(SymmetricMatrix matrix) {
      for (int j = 0, row = 0; j < dimension; j++) {
        for (int i = j; i < dimension; i++) {
          noiseTriangle[row++] = matrix.get(i, j);
        }
      }
    }

    void fillLanes(MemberPanel prior, MemberPanel out, Workspace workspace) {
      // Without A, a retained member may keep its structure.
      int excludedLanes =
          a != null ? 0 : prior.retainedLanes | (addsEntries ? prior.entryLanes : 0);
      if (a == null) {
        System.arraycopy(prior.means, 0, out.means, 0, n * TILE);
      } else {
        Kernels.getInterleaved()
            .multiplyShared(rowMajor, 0, n, dimension, prior.means, 0, n, out.means, 0);
      }
      if (((prior.entryLanes | prior.factorLanes) & ~excludedLanes) != 0) {
        LaneFactors factors = LaneFactors.fromPanel(prior, workspace);
        out.factorLanes =
            new LaneFactors(dimension, out.triangles, factors.lanes() & ~excludedLanes)
                .factorizeGram(
                    acquireGram(factors.lower(), workspace),
                    acquireMargins(factors.lower(), workspace),
                    workspace);
      }
      // With noise that may be singular, the form of the sum depends on the member's rank.
      if (addsEntries && noise != null && !noise.allowsSingular()) {
        addEntries(prior, out);
      }
    }

    private void addEntries(MemberPanel prior, MemberPanel out) {
      for (int i = 0; i < noiseTriangle.length * TILE; i++) {
        if (Lanes.contains(prior.entryLanes, i % TILE)) {
          out.triangles[i] = prior.triangles[i] + noiseTriangle[i / TILE];
        }
      }
      out.entryLanes = prior.entryLanes;
    }

    private double[] acquireGram(double[] lower, Workspace workspace) {
      InterleavedKernels kernels = Kernels.getInterleaved();
      double[] root;
      if (a == null) {
        root = Triangles.acquireSquare(lower, n, workspace);
      } else {
        root = workspace.acquire(dimension * n * TILE);
        for (int j = 0; j < n; j++) {
          int column = Triangles.getOffset(n, j, j);
          kernels.multiplyShared(
              rowMajor, j, n, dimension, lower, column, n - j, root, j * dimension * TILE);
        }
      }
      double[] gram = workspace.acquire(noiseTriangle.length * TILE);
      kernels.addGram(root, dimension, n, noiseTriangle, gram);
      return gram;
    }

    private double[] acquireMargins(double[] lower, Workspace workspace) {
      if (marginWeights == null) {
        return LaneFactors.MIN_MARGINS;
      }
      double[] variances = Triangles.acquireVariances(lower, n, workspace);
      double[] margins = workspace.acquire(dimension * TILE);
      Kernels.getInterleaved()
          .multiplyShared(marginWeights, 0, n, dimension, variances, 0, n, margins, 0);
      Kernels.getVector().axpy(1, marginConstants, 0, margins, 0, margins, 0, dimension * TILE);
      return margins;
    }
  }
}
