// BLAS, LAPACK and MKL's random number generator, loaded at run time so that one executable serves
// both OpenBLAS and MKL and compiles without their headers.
#pragma once

typedef void triangular_routine(const char* side, const char* uplo, const char* transa,
                                const char* diag, const int* m, const int* n, const double* alpha,
                                const double* a, const int* lda, double* b, const int* ldb);

struct libraries {
  triangular_routine *dtrsm, *dtrmm;
  void (*dgemm)(const char* transa, const char* transb, const int* m, const int* n, const int* k,
                const double* alpha, const double* a, const int* lda, const double* b,
                const int* ldb, const double* beta, double* c, const int* ldc);
  void (*dpotrf)(const char* uplo, const int* n, double* a, const int* lda, int* info);
  void (*dtrtri)(const char* uplo, const char* diag, const int* n, double* a, const int* lda,
                 int* info);
  void (*set_thread_count)(int thread_count);
  char version[256];
};

extern struct libraries blas;

// Uses MKL's BLAS if openblas_path is NULL. The generator is always MKL's: OpenBLAS has none.
void load_libraries(const char* mkl_path, const char* openblas_path);

// Writes count standard normals from the calling OpenMP thread's own stream.
void generate_normals(double* output, int count);
