package io.github.covary.internal.factor;

import io.github.covary.internal.decomposition.RankQuality;
import io.github.covary.internal.matrix.Vectors;
import java.util.function.Supplier;

/** R = A ⊗ B. */
public final class KroneckerFactor extends CompositeFactor {
  private final Factorization left;
  private final Factorization right;
  private final KroneckerOperator<Factorization> operator;

  /** The variances of A Aᵀ and B Bᵀ, which only a singular product needs. */
  private final Supplier<double[]> leftVariance;

  private final Supplier<double[]> rightVariance;

  public KroneckerFactor(
      Factorization left,
      Factorization right,
      Supplier<double[]> leftVariance,
      Supplier<double[]> rightVariance) {
    KroneckerOperator<Factorization> operator = new KroneckerOperator<>(left, right);
    super(operator.getCost(), left.getRank() * right.getRank());
    this.left = left;
    this.right = right;
    this.operator = operator;
    this.leftVariance = leftVariance;
    this.rightVariance = rightVariance;
  }

  @Override
  void applyToParts(PartMap<Factorization> map, double[] x, int offset, int width) {
    operator.apply(map, x, offset, width);
  }

  @Override
  double computeLogDeterminant() {
    return right.getRank() * left.getLogDeterminant() + left.getRank() * right.getLogDeterminant();
  }

  @Override
  public double[] computePrecisionDiagonal() {
    return Vectors.computeKroneckerProduct(
        left.computePrecisionDiagonal(), right.computePrecisionDiagonal());
  }

  @Override
  public double[] getRowErrors() {
    return Vectors.add(
        Vectors.computeKroneckerProduct(
            Support.getRowErrors(left), Vectors.computeStddev(rightVariance.get())),
        Vectors.computeKroneckerProduct(
            Vectors.computeStddev(leftVariance.get()), Support.getRowErrors(right)));
  }

  @Override
  public RankQuality getRankQuality() {
    return Support.getRankQuality(left).selectWorse(Support.getRankQuality(right));
  }

  @Override
  public FactorizationFailure getFirstDependency() {
    if (left.isPositiveDefinite()) {
      return right.requireSupport().getFirstDependency();
    }
    FactorizationFailure dependency = left.requireSupport().getFirstDependency();
    return dependency.withIndex(dependency.index() * right.getDimension());
  }
}
