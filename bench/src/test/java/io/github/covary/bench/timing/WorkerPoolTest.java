package io.github.covary.bench.timing;

import static io.github.covary.bench.timing.Implementation.COVARY;
import static io.github.covary.bench.timing.Implementation.C_MKL;
import static io.github.covary.bench.timing.Implementation.C_OPENBLAS;
import static io.github.covary.bench.timing.Implementation.EJML;
import static io.github.covary.bench.timing.Implementation.JAX;
import static io.github.covary.bench.timing.Implementation.MKL_SAMPLER;
import static io.github.covary.bench.timing.Implementation.OJALGO;
import static io.github.covary.bench.timing.Implementation.SCALAR;
import static io.github.covary.bench.timing.Implementation.SCIPY;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class WorkerPoolTest {
  @Test
  void screeningKeepsPeersNearFastestOfAnyOfTheirGroups() {
    Map<Implementation, Double> nanos =
        Map.of(
            COVARY,
            1.0,
            SCALAR,
            900.0,
            C_OPENBLAS,
            10.0,
            C_MKL,
            14.0,
            MKL_SAMPLER,
            16.0,
            SCIPY,
            50.0,
            JAX,
            80.0,
            EJML,
            200.0,
            OJALGO,
            290.0);
    assertThat(nanos.keySet())
        .filteredOn(implementation -> WorkerPool.isSlowPeer(implementation, nanos))
        .containsExactlyInAnyOrder(MKL_SAMPLER, JAX);
  }
}
