package io.github.covary.internal.batch;

import static io.github.covary.internal.kernel.Kernels.TILE;

import io.github.covary.internal.covariance.CholeskyCovariance;
import io.github.covary.internal.covariance.CovarianceMatrix;
import io.github.covary.internal.covariance.DenseCovariance;
import io.github.covary.internal.covariance.DiagonalCovariance;
import io.github.covary.internal.covariance.Moments;
import io.github.covary.internal.factor.Factorization;
import io.github.covary.internal.matrix.SymmetricMatrix;
import io.github.covary.internal.matrix.SymmetricMatrix.EntryFunction;
import io.github.covary.internal.matrix.TriangularMatrix;
import io.github.covary.internal.runtime.Workspace;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive members of a batch: TILE of them, or one above {@link #MAX_LANE_DIMENSION}. Only the
 * task that creates a panel modifies its members.
 *
 * <p>A lane's triangle holds the entries of a dense covariance, or a factor with a positive
 * diagonal. A member of another structure is retained as an object, and its lane holds its factor
 * if that is such a triangle.
 */
final class MemberPanel {
  /** From about 48, the single kernels factor a member as fast as the lanes do (AVX2). */
  static final int MAX_LANE_DIMENSION = 40;

  private static final double[] EMPTY = {};

  final int dimension;
  final int firstMember;
  final int memberCount;
  final double[] means;
  final double[] triangles;
  int entryLanes;
  int factorLanes;
  int retainedLanes;
  private @Nullable Moments @Nullable [] retained;

  // The cache of LaneFactors.fromPanel. Threads that race compute the same factors.
  boolean wasFactorized;
  volatile @Nullable LaneFactors cachedFactors;

  private MemberPanel(int dimension, int batchCount, int index, @Nullable Workspace workspace) {
    this.dimension = dimension;
    firstMember = index * getWidth(dimension);
    memberCount = Math.min(getWidth(dimension), batchCount - firstMember);
    means = hasLanes(dimension) ? createRows(dimension, workspace) : EMPTY;
    triangles = hasLanes(dimension) ? createRows(Triangles.countRows(dimension), workspace) : EMPTY;
  }

  /** Returns panel {@code index} of a batch, with no member set and zeros in its arrays. */
  static MemberPanel allocate(int dimension, int batchCount, int index) {
    return new MemberPanel(dimension, batchCount, index, null);
  }

  /** Returns a temporary panel, with no member set and any numbers in its arrays. */
  static MemberPanel acquire(int dimension, int batchCount, int index, Workspace workspace) {
    return new MemberPanel(dimension, batchCount, index, workspace);
  }

  private static double[] createRows(int rowCount, @Nullable Workspace workspace) {
    return workspace == null ? new double[rowCount * TILE] : workspace.acquire(rowCount * TILE);
  }

  static boolean hasLanes(int dimension) {
    return dimension <= MAX_LANE_DIMENSION;
  }

  /** Returns the number of members in a full panel. */
  static int getWidth(int dimension) {
    return hasLanes(dimension) ? TILE : 1;
  }

  int getMemberLanes() {
    return (1 << memberCount) - 1;
  }

  Moments getMember(int lane) {
    Moments member = retained == null ? null : retained[lane];
    if (member != null) {
      return member;
    }
    double[] mean = new double[dimension];
    for (int i = 0; i < dimension; i++) {
      mean[i] = means[i * TILE + lane];
    }
    EntryFunction entries = (i, j) -> triangles[Triangles.getOffset(dimension, i, j) + lane];
    return new Moments(
        mean,
        Lanes.contains(entryLanes, lane)
            ? DenseCovariance.of(SymmetricMatrix.of(dimension, entries))
            : CholeskyCovariance.ofPositiveDefinite(TriangularMatrix.of(dimension, entries)));
  }

  /** Sets a lane that is in none of the masks. */
  void setMember(int lane, Moments member) {
    if (hasLanes(dimension) && packMember(lane, member)) {
      return;
    }
    if (retained == null) {
      retained = new Moments[memberCount];
    }
    retained[lane] =
        new Moments(
            member.mean(),
            member.covariance(),
            member.meanError().withReferenceMean(member.mean()));
    retainedLanes |= 1 << lane;
  }

  /** Returns whether {@link #getMember} can restore the member from its lane. */
  private boolean packMember(int lane, Moments member) {
    for (int i = 0; i < dimension; i++) {
      means[i * TILE + lane] = member.mean()[i];
    }
    CovarianceMatrix covariance = member.covariance();
    if (covariance instanceof DenseCovariance dense
        && dense.isDecidedByCholesky()
        && !dense.allowsSingular()) {
      packTriangle(lane, dense.toSymmetric()::get);
      entryLanes |= 1 << lane;
      return true;
    }
    EntryFunction lower = findLowerFactor(covariance);
    if (lower == null) {
      return false;
    }
    packTriangle(lane, lower);
    factorLanes |= 1 << lane;
    return covariance instanceof CholeskyCovariance;
  }

  /** Returns the R that draws use, or null unless it is lower triangular with positive diagonal. */
  private static @Nullable EntryFunction findLowerFactor(CovarianceMatrix covariance) {
    if (!(covariance.getFactorizationResult() instanceof Factorization factorization)
        || !factorization.isPositiveDefinite()) {
      return null;
    }
    if (covariance instanceof DiagonalCovariance diagonal) {
      return (i, j) -> i == j ? Math.sqrt(diagonal.getVariance(i)) : 0;
    }
    TriangularMatrix lower = factorization.getDenseTriangle();
    return lower != null
            && IntStream.range(0, lower.getSize()).allMatch(i -> lower.getDiagonalEntry(i) > 0)
        ? lower.getMatrix()::get
        : null;
  }

  private void packTriangle(int lane, EntryFunction entries) {
    for (int j = 0, index = lane; j < dimension; j++) {
      for (int i = j; i < dimension; i++, index += TILE) {
        triangles[index] = entries.getEntry(i, j);
      }
    }
  }

  /** Sets lanes that are in none of the masks to the same lanes of {@code source}. */
  void copyMembers(MemberPanel source, int lanes) {
    int packedLanes = lanes & ~source.retainedLanes;
    Lanes.copyLanes(source.means, means, dimension, packedLanes);
    Lanes.copyLanes(source.triangles, triangles, triangles.length / TILE, packedLanes);
    entryLanes |= source.entryLanes & packedLanes;
    factorLanes |= source.factorLanes & packedLanes;
    MemberLoop.forEachLane(
        this, lanes & source.retainedLanes, lane -> setMember(lane, source.getMember(lane)));
  }
}
