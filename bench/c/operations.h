// sample, logProb, factor and kl on a dense covariance, tiled for the cache and threaded by OpenMP.
#pragma once

#include <stddef.h>

// Loads the inputs, and returns the number of variants: 0 if the operation is unsupported.
int prepare_operation(const char* name, int n, int m);

void select_variant(int index);

// The timed call. The result is valid until the next call, and has get_result_length() entries.
const double* run_operation(void);

size_t get_result_length(void);
