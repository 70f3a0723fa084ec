// The inputs of one case, and the factors that its timed calls find cached.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Matrices are column-major, so the harness's row-major batch has one point per column.
struct operand {
  double *mean, *covariance, *lower, *inverse_lower;
  double log_determinant;
};

struct problem {
  int n, m;
  struct operand p, q;
  double* points;
};

// Aligned to a cache line. Exits if the allocation fails.
double* allocate_doubles(size_t count);

// Reads count doubles from the file name in the working directory.
double* read_input(const char* name, size_t count);

// Reads the inputs NAME_mean and NAME_matrix, and computes the factor and optionally its inverse.
struct operand load_operand(const char* name, int n, bool needs_inverse);

// Factors the lower triangle of covariance into that of lower, and returns the log-determinant.
double factor_covariance(const double* covariance, double* lower, int n);

void free_problem(struct problem* problem);
