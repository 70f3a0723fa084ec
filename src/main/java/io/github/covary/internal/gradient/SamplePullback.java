package io.github.covary.internal.gradient;

import static io.github.covary.internal.gradient.VectorBatches.mapVectors;
import static io.github.covary.internal.gradient.VectorBatches.sliceVectors;
import static io.github.covary.internal.gradient.VectorBatches.transposeGrids;
import static io.github.covary.internal.gradient.VectorBatches.viewRows;
import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.blas.Norms;
import io.github.covary.internal.blas.PanelLoop;
import io.github.covary.internal.blas.ScaledProducts;
import io.github.covary.internal.covariance.BandedCovariance;
import io.github.covary.internal.covariance.BlockDiagonalCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.KroneckerCovariance;
import io.github.covary.internal.covariance.ToeplitzCovariance;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.kernel.Kernels;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.PanelMap;
import io.github.covary.internal.matrix.PanelOperations;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.Vectors;
import io.github.covary.internal.runtime.Lazy;
import io.github.covary.internal.runtime.OperatorCost;
import io.github.covary.internal.runtime.Workspace;
import java.util.Arrays;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/**
 * Twice the gradient of Σₛ gₛᵀ R zₛ with respect to Σ = R Rᵀ.
 *
 * <p>With W = R⁻¹ and S = W dΣ Wᵀ, the root moves by dR = R (M ∘ S), where M[i][j] is 1, ½ or 0 as
 * the {@linkplain RootLevels level} of i is above, equal to or below that of j. For a triangular R
 * that is the exact derivative. For any other it differs by a rotation of z, which has no effect in
 * expectation. With uₛ = Rᵀ gₛ and X = M ∘ Σₛ uₛ zₛᵀ, the term is Wᵀ (X + Xᵀ) W.
 */
final class SamplePullback implements GradientTerm {
  private final CovarianceMatrix covariance;
  private final Factorization factorization;
  private final int dimension;
  private final int drawCount;

  /** g and z, draw by draw. */
  private final double[] gradients;

  private final double[] normals;
  private final Lazy<SymmetricMatrix> matrix = Lazy.of(this::computeMatrix);
  private final Lazy<Generators> generators = Lazy.of(this::computeGenerators);

  /** The generators u and z of the semiseparable X, coordinate by coordinate. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Generators(double[] u, double[] z, int[] levels, int[] order) {}

  /** Takes ownership of the arrays. The covariance is positive definite. */
  SamplePullback(CovarianceMatrix covariance, double[] gradients, double[] normals) {
    this.covariance = covariance;
    this.gradients = gradients;
    this.normals = normals;
    factorization = covariance.getFactorization();
    dimension = covariance.getDimension();
    drawCount = gradients.length / dimension;
  }

  int getDrawCount() {
    return drawCount;
  }

  private double[] computeWhitenedGradients() {
    return mapVectors(factorization::unwhitenTransposed, factorization.getCost(), gradients);
  }

  /** Returns Σₛ gₛ zₛᵀ, the gradient with respect to a lower triangular R. */
  ParameterGradient.ColumnPanels createRootGradient() {
    PackedMatrix left = packColumns(gradients);
    PackedMatrix right = packColumns(normals);
    return (first, panel) -> {
      Arrays.fill(panel, first * TILE, dimension * TILE, 0);
      for (int row = first; row < dimension; row += TILE) {
        PanelOperations.gemm(
            left.getPanelForRow(row),
            0,
            right.getPanelForRow(first),
            0,
            drawCount,
            panel,
            row * TILE,
            left.getPanelRowCount(row / TILE),
            TILE);
      }
    };
  }

  /** Returns the matrix with one column per draw. */
  private PackedMatrix packColumns(double[] vectors) {
    return PackedMatrix.of(viewRows(vectors, dimension)).transpose();
  }

  @Override
  public SymmetricMatrix toMatrix() {
    return matrix.get();
  }

  private SymmetricMatrix computeMatrix() {
    PackedMatrix half =
        factorization
            .applyToRows(Factorization::whitenTransposed, computeWhitenedMatrix().toMatrix())
            .transpose();
    return SymmetricMatrix.of(
        dimension, factorization.applyToRows(Factorization::whitenTransposed, half)::get);
  }

  /** Returns X + Xᵀ. */
  private SymmetricMatrix computeWhitenedMatrix() {
    PackedMatrix product =
        ScaledProducts.computeWeightedProduct(
            PackedMatrix.of(viewRows(computeWhitenedGradients(), dimension)),
            Vectors.createFilled(drawCount, 1),
            PackedMatrix.of(viewRows(normals, dimension)));
    int[] levels = RootLevels.computeLevels(covariance);
    return SymmetricMatrix.of(
        dimension,
        (i, j) -> {
          if (levels[i] == levels[j]) {
            return 0.5 * (product.get(i, j) + product.get(j, i));
          }
          return levels[i] > levels[j] ? product.get(i, j) : product.get(j, i);
        });
  }

  private Generators computeGenerators() {
    int[] levels = RootLevels.computeLevels(covariance);
    return new Generators(
        transposeGrids(computeWhitenedGradients(), drawCount, dimension),
        transposeGrids(normals, drawCount, dimension),
        levels,
        RootLevels.sortByLevel(levels));
  }

  @Override
  public void multiply(double[] x, int offset, int width) {
    factorization.whiten(x, offset, width);
    Workspace workspace = Workspace.getForCurrentThread();
    double[] product = PanelOperations.acquireZeros(workspace, dimension * width);
    addMaskedProduct(false, x, offset, product, width);
    addMaskedProduct(true, x, offset, product, width);
    System.arraycopy(product, 0, x, offset, dimension * width);
    workspace.release();
    factorization.whitenTransposed(x, offset, width);
  }

  /** out += X x or Xᵀ x, from a running sum per draw over the levels passed so far. */
  private void addMaskedProduct(
      boolean isTransposed, double[] x, int offset, double[] out, int width) {
    Generators parts = generators.get();
    double[] rows = isTransposed ? parts.z : parts.u;
    double[] columns = isTransposed ? parts.u : parts.z;
    int step = isTransposed ? -1 : 1;
    int last = isTransposed ? -1 : dimension;
    Workspace workspace = Workspace.getForCurrentThread();
    double[] sums = PanelOperations.acquireZeros(workspace, drawCount * width);
    for (int start = last - step * dimension, end = start; start != last; start = end) {
      while (end != last && parts.levels[parts.order[end]] == parts.levels[parts.order[start]]) {
        end += step;
      }
      // A level is added in two halves, and its own rows read the sums in between.
      for (int k = start; k != end; k += step) {
        addHalfColumn(columns, parts.order[k], x, offset, sums, width);
      }
      for (int k = start; k != end; k += step) {
        int i = parts.order[k];
        PanelOperations.gemvRow(
            rows, i * drawCount, 1, sums, 0, drawCount, out, i * width, 1, 1, width);
      }
      for (int k = start; k != end; k += step) {
        addHalfColumn(columns, parts.order[k], x, offset, sums, width);
      }
    }
    workspace.release();
  }

  private void addHalfColumn(
      double[] columns, int index, double[] x, int offset, double[] sums, int width) {
    if (width == TILE) {
      Kernels.getRankUpdate()
          .gerPanel(columns, index * drawCount, x, offset + index * TILE, 0.5, sums, 0, drawCount);
    } else {
      Kernels.getVector()
          .axpy(0.5 * x[offset + index], columns, index * drawCount, sums, 0, sums, 0, drawCount);
    }
  }

  @Override
  public OperatorCost getCost() {
    OperatorCost cost = factorization.getCost();
    return new OperatorCost(
        dimension, 2 * cost.flops() + 24.0 * dimension * (drawCount + 4), false);
  }

  /** Whether M ∘ S = S / 2, so that the term acts as Σₛ gₛ (Wᵀ zₛ)ᵀ. */
  private static boolean isMaskUniform(CovarianceMatrix covariance, boolean isDirectionDiagonal) {
    return (isDirectionDiagonal && covariance instanceof DiagonalCovariance)
        || RootLevels.countLevels(covariance) == 1;
  }

  private SamplePullback selectBlock(BlockDiagonalCovariance blocks, int block) {
    int from = blocks.getBlockStart(block);
    int to = blocks.getBlockStart(block + 1);
    return new SamplePullback(
        blocks.getBlocks().get(block),
        sliceVectors(gradients, dimension, from, to),
        sliceVectors(normals, dimension, from, to));
  }

  @Override
  public double[] computeDiagonal() {
    if (isMaskUniform(covariance, true)) {
      double[] scores =
          mapVectors(factorization::whitenTransposed, factorization.getCost(), normals);
      return VectorBatches.computeOuterDiagonal(gradients, scores, dimension);
    }
    if (covariance instanceof BlockDiagonalCovariance blocks) {
      return IntStream.range(0, blocks.getBlocks().size())
          .mapToObj(b -> selectBlock(blocks, b).computeDiagonal())
          .flatMapToDouble(Arrays::stream)
          .toArray();
    }
    return TermTraces.hasDenseCost(covariance)
        ? TermTraces.toMatrixWithinHeap(this, covariance).getDiagonal()
        : PanelLoop.computeDiagonal(this::multiply, getCost());
  }

  @Override
  public CovarianceMatrix getCovariance() {
    return covariance;
  }

  @Override
  public OptionalDouble computeStructuredTrace(CovarianceMatrix direction) {
    if (isMaskUniform(covariance, false)) {
      return OptionalDouble.of(
          Norms.dot(gradients, applyDirection(covariance, direction, normals)));
    }
    return switch (covariance) {
      case BlockDiagonalCovariance blocks ->
          TermTraces.sumOverBlocks(blocks, direction, b -> selectBlock(blocks, b));
      case BandedCovariance banded when BandTangent.isBanded(direction) ->
          OptionalDouble.of(
              2 * new BandTangent(banded, direction, 0).sumBilinearForms(gradients, normals));
      case ToeplitzCovariance series when ToeplitzTangent.isToeplitz(direction) ->
          OptionalDouble.of(
              2 * ToeplitzTangent.sumBilinearForms(series, direction, gradients, normals));
      case KroneckerCovariance product
          when direction instanceof KroneckerCovariance change
              && TermTraces.isSeparable(product, change) ->
          computeKroneckerTrace(product, change);
      default -> OptionalDouble.empty();
    };
  }

  /** Returns R S z = dΣ Wᵀ z for each vector z. */
  private static double[] applyDirection(
      CovarianceMatrix covariance, CovarianceMatrix direction, double[] vectors) {
    Factorization root = covariance.getFactorization();
    return mapVectors(
        (x, offset, width) -> {
          root.whitenTransposed(x, offset, width);
          direction.multiply(x, offset, width);
        },
        root.getCost().plusFlops(direction.getCost().flops()),
        vectors);
  }

  /**
   * For A ⊗ B with a triangular root of A, and E = diag(Sa), M ∘ (Sa ⊗ Sb) is (Ma ∘ Sa) ⊗ Sb + E ⊗
   * (Mb ∘ Sb) − ½ E ⊗ Sb. Each factor treats the fibers along it as draws of its own.
   */
  private OptionalDouble computeKroneckerTrace(
      KroneckerCovariance product, KroneckerCovariance direction) {
    CovarianceMatrix left = product.getLeft();
    CovarianceMatrix right = product.getRight();
    int p = left.getDimension();
    int q = right.getDimension();
    double[] leftFibers = transposeGrids(normals, p, q);
    if (isMaskUniform(left, direction.getLeft() instanceof DiagonalCovariance)) {
      double[] moved = transposeGrids(applyDirection(left, direction.getLeft(), leftFibers), q, p);
      return OptionalDouble.of(
          TermTraces.computeTrace(
              new SamplePullback(right, gradients, moved), direction.getRight()));
    }
    if (RootLevels.countLevels(left) < p) {
      return OptionalDouble.empty();
    }
    PanelMap applyDiagonal = createDiagonalMap(left.getFactorization(), direction.getLeft());
    OperatorCost leftCost = left.getFactorization().getCost();
    double[] leftGradients = transposeGrids(gradients, p, q);
    double[] rightMoved =
        transposeGrids(applyDirection(right, direction.getRight(), normals), p, q);
    double[] leftMoved = transposeGrids(mapVectors(applyDiagonal, leftCost, leftFibers), q, p);
    return OptionalDouble.of(
        TermTraces.computeTrace(
                new SamplePullback(left, leftGradients, rightMoved), direction.getLeft())
            + TermTraces.computeTrace(
                new SamplePullback(right, gradients, leftMoved), direction.getRight())
            - Norms.dot(leftGradients, mapVectors(applyDiagonal, leftCost, rightMoved)));
  }

  /** Returns the map R diag(S). */
  private static PanelMap createDiagonalMap(Factorization root, CovarianceMatrix direction) {
    double[] diagonal =
        PanelLoop.computeDiagonal(
            (x, offset, width) -> {
              root.whitenTransposed(x, offset, width);
              direction.multiply(x, offset, width);
              root.whiten(x, offset, width);
            },
            root.getCost().plusFlops(root.getCost().flops() + direction.getCost().flops()));
    return (x, offset, width) -> {
      PanelOperations.scaleRows(diagonal, x, offset, width);
      root.unwhiten(x, offset, width);
    };
  }
}
