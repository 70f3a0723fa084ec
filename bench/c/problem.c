#include "problem.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libraries.h"

enum { CACHE_LINE_BYTES = 64 };

double* allocate_doubles(size_t count) {
  void* memory;
  if (posix_memalign(&memory, CACHE_LINE_BYTES, count * sizeof(double)) != 0) {
    errx(EXIT_FAILURE, "cannot allocate %zu doubles", count);
  }
  return memory;
}

double* read_input(const char* name, size_t count) {
  double* values = allocate_doubles(count);
  FILE* file = fopen(name, "rb");
  if (!file || fread(values, sizeof *values, count, file) != count) {
    errx(EXIT_FAILURE, "cannot read %zu doubles from %s", count, name);
  }
  fclose(file);
  return values;
}

double factor_covariance(const double* covariance, double* lower, int n) {
  for (long j = 0; j < n; j++) {
    memcpy(lower + j * n + j, covariance + j * n + j, (n - j) * sizeof *lower);
  }
  int info;
  blas.dpotrf("L", &n, lower, &n, &info);
  if (info != 0) errx(EXIT_FAILURE, "dpotrf returned info = %d", info);
  double sum = 0;
  for (long j = 0; j < n; j++) sum += log(lower[j * n + j]);
  return 2 * sum;
}

struct operand load_operand(const char* name, int n, bool needs_inverse) {
  size_t entry_count = (size_t)n * n, byte_count = entry_count * sizeof(double);
  struct operand operand = {0};
  char file_name[32];
  snprintf(file_name, sizeof file_name, "%s_mean", name);
  operand.mean = read_input(file_name, n);
  snprintf(file_name, sizeof file_name, "%s_matrix", name);
  operand.covariance = read_input(file_name, entry_count);
  // dgemm reads the upper triangle too.
  operand.lower = memset(allocate_doubles(entry_count), 0, byte_count);
  operand.log_determinant = factor_covariance(operand.covariance, operand.lower, n);
  if (needs_inverse) {
    int info;
    operand.inverse_lower = memcpy(allocate_doubles(entry_count), operand.lower, byte_count);
    blas.dtrtri("L", "N", &n, operand.inverse_lower, &n, &info);
    if (info != 0) errx(EXIT_FAILURE, "dtrtri returned info = %d", info);
  }
  return operand;
}

static void free_operand(struct operand* operand) {
  free(operand->mean);
  free(operand->covariance);
  free(operand->lower);
  free(operand->inverse_lower);
}

void free_problem(struct problem* problem) {
  free_operand(&problem->p);
  free_operand(&problem->q);
  free(problem->points);
  *problem = (struct problem){0};
}
