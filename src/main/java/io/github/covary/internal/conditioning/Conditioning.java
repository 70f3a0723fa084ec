package io.github.covary.internal.conditioning;

import io.github.covary.internal.covariance.BandedCovariance;
import io.github.covary.internal.covariance.BlockDiagonalCovariance;
import io.github.covary.internal.covariance.CholeskyCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseCovariance;
import io.github.covary.internal.covariance.DenseOperation;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.GramCovariance;
import io.github.covary.internal.covariance.InverseCovariance;
import io.github.covary.internal.covariance.KroneckerCovariance;
import io.github.covary.internal.covariance.LowRankCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.covariance.PrecisionCovariance;
import io.github.covary.internal.covariance.RankDeficientCovariance;
import io.github.covary.internal.covariance.SemidefiniteView;
import io.github.covary.internal.covariance.ShiftedKroneckerCovariance;
import io.github.covary.internal.covariance.ToeplitzCovariance;
import io.github.covary.internal.decomposition.Cholesky;
import io.github.covary.internal.decomposition.CholeskyResult;
import io.github.covary.internal.decomposition.Triangularization;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.matrix.PackedMatrix;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.matrix.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The distribution of the other coordinates, given exact values for some. */
public final class Conditioning {
  private final Moments prior;
  private final int[] indices;
  private final double[] values;
  private final int[] remainingIndices;

  private Conditioning(Moments prior, int[] indices, double[] values) {
    this.prior = prior;
    this.indices = indices;
    this.values = values;
    remainingIndices = Vectors.computeComplement(indices, prior.mean().length);
  }

  /** At least one coordinate must remain. */
  public static Moments conditionOnValues(Moments prior, int[] indices, double[] values) {
    return indices.length == 0 ? prior : new Conditioning(prior, indices, values).selectRoute();
  }

  private Moments selectRoute() {
    return switch (prior.covariance()) {
      case LowRankCovariance lowRank when lowRank.hasPositiveDefiniteForm() ->
          CoordinateUpdates.updateLowRank(
                  prior.mean(), lowRank, indices, values, new double[indices.length])
              .moments()
              .selectMarginal(remainingIndices);
      case DenseCovariance dense when dense.isDecidedByCholesky() -> conditionDense(dense);
      case BlockDiagonalCovariance blocks -> conditionBlocks(blocks);
      case DiagonalCovariance diagonal -> conditionDiagonal(diagonal);
      case InverseCovariance precision -> conditionPrecision(precision);
      case BandedCovariance _,
          CholeskyCovariance _,
          DenseCovariance _,
          GramCovariance _,
          KroneckerCovariance _,
          LowRankCovariance _,
          RankDeficientCovariance _,
          SemidefiniteView _,
          ShiftedKroneckerCovariance _,
          ToeplitzCovariance _ ->
          conditionFactor();
    };
  }

  private double[] computeResiduals() {
    return Vectors.subtract(values, Vectors.gatherAtIndices(prior.mean(), indices));
  }

  private double[] selectRemainingMean() {
    return Vectors.gatherAtIndices(prior.mean(), remainingIndices);
  }

  /** Factors the matrix with the observed coordinates first, which also validates it. */
  private Moments conditionDense(DenseCovariance dense) {
    DenseOperation.CONDITION_DENSE.requireHeap(dense);
    CholeskyResult<TriangularMatrix> joint =
        Cholesky.factorizeInPlace(
            dense.toSymmetric().selectSubmatrix(Vectors.concatenate(indices, remainingIndices)));
    return joint.findFailureIndex() < 0
        ? conditionJointFactor(joint.getFactor().getMatrix())
        : conditionFactor();
  }

  private Moments conditionDiagonal(DiagonalCovariance diagonal) {
    requireSemidefinite(diagonal, "covariance");
    requireOnSupport(prior, indices, values);
    return prior.selectMarginal(remainingIndices);
  }

  /** The general route, from any factorization. */
  private Moments conditionFactor() {
    CovarianceMatrix covariance = prior.covariance();
    Factorization factorization = covariance.getSemidefiniteFactorization();
    if (!factorization.isPositiveDefinite()) {
      DenseOperation.CONDITION_SINGULAR.requireHeap(covariance, indices.length);
      LinearImage posterior = conditionSingular();
      return posterior.toMoments(
          () -> Math.min(remainingIndices.length, posterior.rows().getColumnCount()));
    }
    if (remainingIndices.length < indices.length && factorization.getDenseTriangle() == null) {
      DenseOperation.CONDITION_FEW_REMAINING.requireHeap(covariance, remainingIndices.length);
      return conditionByLeastSquares(factorization);
    }
    DenseOperation.CONDITION.requireHeap(covariance);
    PackedMatrix rows = factorization.selectRows(Vectors.concatenate(indices, remainingIndices));
    return conditionJointFactor(Triangularization.computeLowerFactor(rows).getMatrix());
  }

  /** A singular precision passes, because conditioning can make it a proper distribution. */
  static void requireSemidefinite(CovarianceMatrix covariance, String name) {
    if (covariance instanceof InverseCovariance precision && !covariance.isCovarianceDefined()) {
      precision.requireSemidefinitePrecision(name);
    } else if (covariance instanceof BlockDiagonalCovariance blocks
        && !covariance.isCovarianceDefined()) {
      for (int b = 0; b < blocks.getBlocks().size(); b++) {
        requireSemidefinite(blocks.getBlocks().get(b), "block " + b + " of " + name);
      }
    } else {
      covariance.requireSemidefinite(name);
    }
  }

  private LinearImage conditionSingular() {
    LinearImage joint = LinearImage.fromCoordinates(prior);
    int minRank = joint.rows().getColumnCount() - remainingIndices.length;
    return ExactConditioning.compute(
            joint.selectRows(indices),
            values,
            joint.selectRows(remainingIndices),
            () -> minRank,
            "values")
        .posterior();
  }

  private static void requireOnSupport(Moments prior, int[] indices, double[] values) {
    if (prior.covariance().isCovarianceDefined()
        && !prior.covariance().getSemidefiniteResult().isPositiveDefinite()) {
      ExactConditioning.requireOnSupport(
          prior.selectMarginal(indices), values, "values", prior.covariance().isRankDefined());
    }
  }

  private Moments conditionBlocks(BlockDiagonalCovariance blocks) {
    requireSemidefinite(blocks, "covariance");
    IndicesByBlock indicesByBlock = new IndicesByBlock(blocks, indices);
    List<Moments> parts = new ArrayList<>();
    for (int b = 0; b < blocks.getBlocks().size(); b++) {
      Moments block = prior.selectBlock(blocks, b);
      int[] localIndices = indicesByBlock.getLocalIndices(b);
      double[] blockValues = Vectors.gatherAtIndices(values, indicesByBlock.getPositions(b));
      if (localIndices.length < block.mean().length) {
        parts.add(conditionOnValues(block, localIndices, blockValues));
      } else {
        requireOnSupport(block, localIndices, blockValues);
      }
    }
    return Moments.concatenateBlocks(parts);
  }

  /** The conditional precision is the submatrix Λᵣᵣ, and the mean shifts by −Λᵣᵣ⁻¹ Λᵣₒ d. */
  private Moments conditionPrecision(InverseCovariance covariance) {
    if (covariance instanceof PrecisionCovariance) {
      DenseOperation.CONDITION_DENSE.requireHeap(covariance);
    }
    requireSemidefinite(covariance, "covariance");
    double[] informationVector =
        Vectors.scatterToIndices(computeResiduals(), indices, covariance.getDimension());
    covariance.toPrecisionMatrix().multiply(informationVector, 0, 1);
    InverseCovariance conditional = covariance.selectConditional(remainingIndices);
    conditional.requirePositiveDefinite("the conditional covariance");
    double[] negatedShift =
        conditional.multiplyCopy(Vectors.gatherAtIndices(informationVector, remainingIndices));
    return new Moments(Vectors.subtract(selectRemainingMean(), negatedShift), conditional);
  }

  /** Minimizes ‖W (x − μ)‖ over the remaining coordinates, which forms no n × n matrix. */
  private Moments conditionByLeastSquares(Factorization factorization) {
    int n = factorization.getDimension();
    PackedMatrix system =
        PackedMatrix.createSelectionMatrix(remainingIndices, n)
            .appendRow(Vectors.scatterToIndices(computeResiduals(), indices, n));
    LeastSquares leastSquares =
        new LeastSquares(factorization.applyToRows(Factorization::whiten, system), 0);
    PackedMatrix posteriorFactor =
        leastSquares.solveRightTransposed(PackedMatrix.createIdentity(remainingIndices.length));
    return new Moments(
        Vectors.subtract(selectRemainingMean(), leastSquares.solution),
        GramCovariance.ofPositiveDefinite(posteriorFactor));
  }

  /**
   * With the joint factor [L₁₁ 0; L₂₁ L₂₂], the mean shifts by L₂₁ L₁₁⁻¹ d and the factor is L₂₂.
   */
  private Moments conditionJointFactor(PackedMatrix joint) {
    int observedCount = indices.length;
    PackedMatrix trailingFactor =
        joint.selectSubmatrix(
            Vectors.createRange(observedCount, joint.getRowCount()),
            observedCount,
            joint.getColumnCount());
    return new Moments(
        computeConditionalMean(joint),
        CholeskyCovariance.ofPositiveDefinite(TriangularMatrix.of(trailingFactor)));
  }

  private double[] computeConditionalMean(PackedMatrix joint) {
    int observedCount = indices.length;
    double[] whitened = Arrays.copyOf(computeResiduals(), joint.getColumnCount());
    TriangularMatrix.copyLeadingBlock(joint, observedCount).apply(true, false, whitened, 0, 1);
    return Vectors.add(
        selectRemainingMean(),
        Arrays.copyOfRange(joint.multiplyVector(whitened), observedCount, joint.getRowCount()));
  }
}
