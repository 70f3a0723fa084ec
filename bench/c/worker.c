// The C peer's worker process. Worker.java specifies the protocol.
// Usage: worker EXCHANGE_DIRECTORY MKL_LIBRARY [OPENBLAS_LIBRARY]
#include <err.h>
#include <limits.h>
#include <malloc.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libraries.h"
#include "operations.h"

static void write_results(int call_count) {
  FILE* file = fopen("result", "wb");
  if (!file) err(EXIT_FAILURE, "cannot open the result file");
  for (int i = 0; i < call_count; i++) {
    fwrite(run_operation(), sizeof(double), get_result_length(), file);
  }
  if (ferror(file) || fclose(file) != 0) err(EXIT_FAILURE, "cannot write the result file");
}

// Batches grow with the call count, so that reading the clock takes a negligible fraction.
static double measure_nanos_per_call(double seconds) {
  double start = omp_get_wtime(), elapsed;
  long call_count = 0;
  do {
    for (long remaining = 1 + call_count / 8; remaining > 0; remaining--, call_count++) {
      run_operation();
    }
    elapsed = omp_get_wtime() - start;
  } while (elapsed < seconds);
  return 1e9 * elapsed / call_count;
}

static void handle_request(const char* request) {
  char structure[64], operation[64];
  int n, m, argument;
  double seconds;
  if (sscanf(request, "prepare %63s %63s %d %d", structure, operation, &n, &m) == 4) {
    printf("ok %d\n", strcmp(structure, "dense") == 0 ? prepare_operation(operation, n, m) : 0);
  } else if (sscanf(request, "select %d", &argument) == 1) {
    select_variant(argument);
    puts("ok");
  } else if (sscanf(request, "result %d", &argument) == 1) {
    write_results(argument);
    puts("ok");
  } else if (sscanf(request, "time %lf", &seconds) == 1) {
    printf("ok %.3f\n", measure_nanos_per_call(seconds));
  } else {
    printf("error unknown request: %s", request);
  }
}

int main(int argument_count, char** arguments) {
  if (argument_count < 3) {
    errx(EXIT_FAILURE, "usage: EXCHANGE_DIRECTORY MKL_LIBRARY [OPENBLAS_LIBRARY]");
  }
  // Freed results stay in the heap, as in a JVM, so that no timed call takes page faults.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  load_libraries(arguments[2], arguments[3]);
  if (chdir(arguments[1]) != 0) err(EXIT_FAILURE, "%s", arguments[1]);
  setvbuf(stdout, NULL, _IOLBF, 0);
  printf("ok %s, C compiler %s\n", blas.version, __VERSION__);
  char request[256];
  while (fgets(request, sizeof request, stdin)) handle_request(request);
  return EXIT_SUCCESS;
}
