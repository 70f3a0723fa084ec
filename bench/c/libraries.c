#define _GNU_SOURCE
#include "libraries.h"

#include <dlfcn.h>
#include <err.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Constants of mkl_vsl_defines.h, for the fastest generator and transform.
enum { BRNG_SFMT19937 = 13 << 20, METHOD_ICDF = 2 };

struct libraries blas;

static void** streams;
static int (*fill_gaussian)(int method, void* stream, int count, double* output, double mean,
                            double stddev);

static void* open_library(const char* path) {
  // Both libraries export the BLAS names, and each must bind to its own.
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  if (!library) errx(EXIT_FAILURE, "%s", dlerror());
  return library;
}

static void* get_symbol(void* library, const char* name) {
  void* symbol = dlsym(library, name);
  if (!symbol) errx(EXIT_FAILURE, "%s", dlerror());
  return symbol;
}

static void create_streams(void* mkl) {
  int (*create_stream)(void**, int, unsigned) = get_symbol(mkl, "vslNewStream");
  fill_gaussian = get_symbol(mkl, "vdRngGaussian");
  streams = calloc(omp_get_max_threads(), sizeof *streams);
  for (int thread = 0; thread < omp_get_max_threads(); thread++) {
    int status = create_stream(&streams[thread], BRNG_SFMT19937, thread + 1);
    if (status != 0) errx(EXIT_FAILURE, "vslNewStream returned status %d", status);
  }
}

static void read_version(void* mkl, void* openblas) {
  if (openblas) {
    const char* (*get_config)(void) = get_symbol(openblas, "openblas_get_config");
    snprintf(blas.version, sizeof blas.version, "%s", get_config());
  } else {
    void (*get_version)(char*, int) = get_symbol(mkl, "MKL_Get_Version_String");
    get_version(blas.version, sizeof blas.version - 1);
    char* build = strstr(blas.version, " Build");
    if (build) *build = '\0';
  }
}

void load_libraries(const char* mkl_path, const char* openblas_path) {
  void* mkl = open_library(mkl_path);
  void* openblas = openblas_path ? open_library(openblas_path) : NULL;
  void* library = openblas ? openblas : mkl;
  blas.dtrsm = get_symbol(library, "dtrsm_");
  blas.dtrmm = get_symbol(library, "dtrmm_");
  blas.dgemm = get_symbol(library, "dgemm_");
  blas.dpotrf = get_symbol(library, "dpotrf_");
  blas.dtrtri = get_symbol(library, "dtrtri_");
  blas.set_thread_count =
      get_symbol(library, openblas ? "openblas_set_num_threads" : "MKL_Set_Num_Threads");
  create_streams(mkl);
  read_version(mkl, openblas);
}

void generate_normals(double* output, int count) {
  int status = fill_gaussian(METHOD_ICDF, streams[omp_get_thread_num()], count, output, 0, 1);
  if (status != 0) errx(EXIT_FAILURE, "vdRngGaussian returned status %d", status);
}
