#include "operations.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "libraries.h"
#include "problem.h"

#define LENGTH(array) ((int)(sizeof(array) / sizeof(array)[0]))

// Up to this dimension, a KL takes less time than a second thread saves.
enum { MAX_SEQUENTIAL_KL_DIMENSION = 96 };

// TRSM solves with the factor. TRMM and GEMM multiply by it, or by its cached inverse.
enum routine { TRSM, TRMM, GEMM };

struct variant {
  enum routine routine;
  int tile_width;
  bool uses_blas_threads;
};

static const struct variant SAMPLE_VARIANTS[] = {
    {TRMM, 128, false}, {TRMM, 512, false}, {GEMM, 128, false}, {GEMM, 512, false}};
static const struct variant LOG_PROB_VARIANTS[] = {
    {TRMM, 128, false}, {TRMM, 512, false}, {GEMM, 128, false}, {GEMM, 512, false},
    {TRSM, 128, false}, {TRSM, 512, false}, {TRMM, 256, false}};
static const struct variant MAP_VARIANTS[] = {
    {TRMM, 128, false}, {TRMM, 256, false}, {TRSM, 128, false}, {TRSM, 256, false}};
static const struct variant KL_VARIANTS[] = {
    {TRMM, 32, false}, {TRMM, 96, false}, {TRMM, 192, false}, {TRSM, 32, false},
    {TRSM, 96, false}, {GEMM, 32, false}, {GEMM, 96, false}};
static const struct variant FACTOR_VARIANTS[] = {{.uses_blas_threads = true},
                                                 {.uses_blas_threads = false}};

static struct problem problem;
static const struct variant* variants;
static struct variant variant;
static const double* (*operation)(void);
static size_t result_length;
static double *array_result, scalar_result;

// Per thread: an input tile, then an output tile for GEMM.
static double* workspace;
static size_t tile_capacity;

static int min(int a, int b) { return a < b ? a : b; }

static double* get_tile(void) { return workspace + 2 * tile_capacity * omp_get_thread_num(); }

// Each call allocates its result, as the other implementations do.
static double* allocate_result(size_t length) {
  free(array_result);
  return array_result = allocate_doubles(length);
}

static double sum_squares(const double* values, long length) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (long i = 0; i < length; i++) sum += values[i] * values[i];
  return sum;
}

// Applies variant.routine with the trailing row_count × row_count submatrix of triangle to tile.
static const double* apply_triangle(const double* triangle, double* tile, int row_count,
                                    int column_count) {
  const double one = 1, zero = 0;
  const double* trailing = triangle + (long)(problem.n - row_count) * (problem.n + 1);
  if (variant.routine == GEMM) {
    blas.dgemm("N", "N", &row_count, &column_count, &row_count, &one, trailing, &problem.n, tile,
               &row_count, &zero, tile + tile_capacity, &row_count);
    return tile + tile_capacity;
  }
  triangular_routine* routine = variant.routine == TRSM ? blas.dtrsm : blas.dtrmm;
  routine("L", "L", "N", "N", &row_count, &column_count, &one, trailing, &problem.n, tile,
          &row_count);
  return tile;
}

static const double* whiten_tile(double* tile, int row_count, int column_count) {
  const double* triangle = variant.routine == TRSM ? problem.p.lower : problem.p.inverse_lower;
  return apply_triangle(triangle, tile, row_count, column_count);
}

static const double* compute_samples(void) {
  const int n = problem.n, m = problem.m, tile_width = variant.tile_width;
  const double* restrict mean = problem.p.mean;
  double* samples = allocate_result(result_length);
#pragma omp parallel for schedule(dynamic)
  for (int start = 0; start < m; start += tile_width) {
    int point_count = min(tile_width, m - start);
    double* tile = get_tile();
    generate_normals(tile, n * point_count);
    const double* restrict product = apply_triangle(problem.p.lower, tile, n, point_count);
    double* restrict output = samples + (long)start * n;
    for (long offset = 0; offset < (long)point_count * n; offset += n) {
#pragma omp simd
      for (int i = 0; i < n; i++) output[offset + i] = product[offset + i] + mean[i];
    }
  }
  return samples;
}

static const double* compute_log_probs(void) {
  const int n = problem.n, m = problem.m, tile_width = variant.tile_width;
  const double* restrict mean = problem.p.mean;
  const double log_normalizer = -0.5 * (n * log(2 * M_PI) + problem.p.log_determinant);
  double* log_probs = allocate_result(result_length);
#pragma omp parallel for schedule(dynamic)
  for (int start = 0; start < m; start += tile_width) {
    int point_count = min(tile_width, m - start);
    double* tile = get_tile();
    const double* restrict input = problem.points + (long)start * n;
    for (long offset = 0; offset < (long)point_count * n; offset += n) {
#pragma omp simd
      for (int i = 0; i < n; i++) tile[offset + i] = input[offset + i] - mean[i];
    }
    const double* whitened = whiten_tile(tile, n, point_count);
    for (long j = 0; j < point_count; j++) {
      log_probs[start + j] = log_normalizer - 0.5 * sum_squares(whitened + j * n, n);
    }
  }
  return log_probs;
}

// Whitens the points in the result array. A solve also applies the transpose.
static const double* map_points(bool is_solve) {
  const int n = problem.n, m = problem.m, tile_width = variant.tile_width;
  const double one = 1;
  double* results = allocate_result(result_length);
#pragma omp parallel for schedule(dynamic)
  for (int start = 0; start < m; start += tile_width) {
    int point_count = min(tile_width, m - start);
    double* tile = results + (long)start * n;
    memcpy(tile, problem.points + (long)start * n, sizeof *tile * point_count * n);
    whiten_tile(tile, n, point_count);
    if (is_solve && variant.routine == TRSM) {
      blas.dtrsm("L", "L", "T", "N", &n, &point_count, &one, problem.p.lower, &n, tile, &n);
    } else if (is_solve) {
      blas.dtrmm("L", "L", "T", "N", &n, &point_count, &one, problem.p.inverse_lower, &n, tile, &n);
    }
  }
  return results;
}

static const double* compute_whitened(void) { return map_points(false); }

static const double* compute_solutions(void) { return map_points(true); }

static const double* compute_log_determinant(void) {
  double* lower = malloc(sizeof *lower * problem.n * problem.n);
  scalar_result = factor_covariance(problem.p.covariance, lower, problem.n);
  free(lower);
  return &scalar_result;
}

// The columns of Lq from index start are zero above row start, so only their remaining rows are
// whitened. The first block has one more column, for the difference of the means.
static double compute_kl_block(int start) {
  const int n = problem.n, row_count = n - start;
  int column_count = min(variant.tile_width, row_count);
  double* tile = get_tile();
  for (long j = 0; j < column_count; j++) {
    memcpy(tile + j * row_count, problem.q.lower + (start + j) * n + start,
           row_count * sizeof *tile);
  }
  if (start == 0) {
    double* difference = tile + (long)column_count++ * n;
    for (int i = 0; i < n; i++) difference[i] = problem.q.mean[i] - problem.p.mean[i];
  }
  return sum_squares(whiten_tile(tile, row_count, column_count), (long)row_count * column_count);
}

static const double* compute_kl(void) {
  const int n = problem.n, tile_width = variant.tile_width;
  double sum = problem.p.log_determinant - problem.q.log_determinant - n;
  // An OpenMP if clause would still create a team, which takes longer than the smallest cases.
  if (n <= MAX_SEQUENTIAL_KL_DIMENSION) {
    for (int start = 0; start < n; start += tile_width) sum += compute_kl_block(start);
  } else {
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
    for (int start = 0; start < n; start += tile_width) sum += compute_kl_block(start);
  }
  scalar_result = 0.5 * sum;
  return &scalar_result;
}

int prepare_operation(const char* name, int n, int m) {
  free_problem(&problem);
  problem.n = n;
  problem.m = m;
  blas.set_thread_count(1);
  if (strcmp(name, "sample") == 0) {
    problem.p = load_operand("p", n, false);
    operation = compute_samples;
    result_length = (size_t)n * m;
    variants = SAMPLE_VARIANTS;
    return LENGTH(SAMPLE_VARIANTS);
  }
  if (strcmp(name, "logProb") == 0) {
    problem.p = load_operand("p", n, true);
    problem.points = read_input("points", (size_t)n * m);
    operation = compute_log_probs;
    result_length = m;
    variants = LOG_PROB_VARIANTS;
    return LENGTH(LOG_PROB_VARIANTS);
  }
  if (strcmp(name, "whiten") == 0 || strcmp(name, "solve") == 0) {
    problem.p = load_operand("p", n, true);
    problem.points = read_input("points", (size_t)n * m);
    operation = strcmp(name, "solve") == 0 ? compute_solutions : compute_whitened;
    result_length = (size_t)n * m;
    variants = MAP_VARIANTS;
    return LENGTH(MAP_VARIANTS);
  }
  if (strcmp(name, "factor") == 0) {
    problem.p.covariance = read_input("p_matrix", (size_t)n * n);
    operation = compute_log_determinant;
    result_length = 1;
    variants = FACTOR_VARIANTS;
    return LENGTH(FACTOR_VARIANTS);
  }
  if (strcmp(name, "kl") == 0) {
    problem.p = load_operand("p", n, true);
    problem.q = load_operand("q", n, false);
    operation = compute_kl;
    result_length = 1;
    variants = KL_VARIANTS;
    return LENGTH(KL_VARIANTS);
  }
  return 0;
}

void select_variant(int index) {
  variant = variants[index];
  blas.set_thread_count(variant.uses_blas_threads ? omp_get_max_threads() : 1);
  // Eight more columns hold KL's extra one, and keep every tile aligned to a cache line.
  tile_capacity = (size_t)problem.n * (variant.tile_width + 8);
  free(workspace);
  workspace = allocate_doubles(2 * tile_capacity * omp_get_max_threads());
}

const double* run_operation(void) { return operation(); }

size_t get_result_length(void) { return result_length; }
