package io.github.covary.internal.decomposition;

import io.github.covary.internal.matrix.PackedMatrix;

/**
 * A square root with one column per unit of rank, whose pivot rows form a lower triangle.
 *
 * @param columns the root, with its rows in their original order
 * @param pivots the pivot row of each column
 * @param rowErrors per row, the standard deviation by which it may lie off the true support, given
 *     the pivot rows; zero for those
 */
@SuppressWarnings("ArrayRecordComponent") // A bundle of results, never compared.
public record RankRevealingFactor(
    PackedMatrix columns, int[] pivots, double[] rowErrors, RankQuality quality) {}
