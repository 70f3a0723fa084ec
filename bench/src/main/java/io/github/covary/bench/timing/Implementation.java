package io.github.covary.bench.timing;

import io.github.covary.Parallelism;
import io.github.covary.bench.peer.CommonsMath;
import io.github.covary.bench.peer.Ejml;
import io.github.covary.bench.peer.GaussianLoop;
import io.github.covary.bench.peer.Netlib;
import io.github.covary.bench.peer.OjAlgo;
import io.github.covary.bench.peer.PlainJavaKalman;
import io.github.covary.bench.workload.BenchmarkCase;
import io.github.covary.bench.workload.Call;
import io.github.covary.bench.workload.Problem;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** A library in one configuration: a column of the tables. */
public enum Implementation {
  COVARY("covary", "Covary", Kind.COVARY),
  BASELINE("baseline", "Baseline", Kind.COVARY),
  ONE_CORE("one-core", "Covary, one core", Kind.COVARY),
  SCALAR("scalar", "Covary, scalar", Kind.COVARY),
  SCALAR_ONE_CORE("scalar-one-core", "Covary, scalar, one core", Kind.COVARY),
  C_OPENBLAS("c-openblas", "C + OpenBLAS", Kind.C_PEER),
  C_MKL("c-mkl", "C + MKL", Kind.C_PEER),
  SCIPY("openblas", "SciPy", Kind.PYTHON_PEER),
  JAX("jax", "JAX", Kind.PYTHON_PEER),
  MKL_SAMPLER("mkl", "MKL sampler", Kind.PYTHON_PEER),
  NUMPYRO("numpyro", "NumPyro", Kind.PYTHON_PEER),
  SCIKIT_LEARN("sklearn", "scikit-learn", Kind.PYTHON_PEER),
  TORCH("torch", "PyTorch", Kind.PYTHON_PEER),
  GAUSSIAN_LOOP("gaussian-loop", "Gaussian loop", Kind.JAVA_LOOP),
  PLAIN_JAVA("plain-java", "plain Java", Kind.JAVA_LOOP),
  MVTNORM("mvtnorm", "R mvtnorm", Kind.R_PEER),
  EJML("ejml", "EJML", Kind.JAVA_PEER),
  OJALGO("ojalgo", "ojAlgo", Kind.JAVA_PEER),
  COMMONS_MATH("commons-math", "Commons Math", Kind.JAVA_PEER),
  NETLIB("netlib", "RNG + netlib", Kind.JAVA_PEER);

  /** Decides which program the worker process runs. */
  enum Kind {
    COVARY,
    JAVA_PEER,
    /** A loop that a user would write instead of a batch. */
    JAVA_LOOP,
    PYTHON_PEER,
    R_PEER,
    C_PEER
  }

  private final String id;
  private final String title;
  private final Kind kind;

  Implementation(String id, String title, Kind kind) {
    this.id = id;
    this.title = title;
    this.kind = kind;
  }

  public String getTitle() {
    return title;
  }

  Kind getKind() {
    return kind;
  }

  public boolean isPeer() {
    return kind != Kind.COVARY;
  }

  boolean runsInJvm() {
    return kind == Kind.COVARY || kind == Kind.JAVA_PEER || kind == Kind.JAVA_LOOP;
  }

  boolean usesScalarBackend() {
    return this == SCALAR || this == SCALAR_ONE_CORE;
  }

  /** The call factories for benchmarkCase in this JVM; empty if it is unsupported here. */
  public List<Function<Problem, Call>> listVariants(BenchmarkCase benchmarkCase) {
    Function<Problem, Call> callFactory = benchmarkCase.operation().callFactory();
    return switch (this) {
      case COVARY, BASELINE, SCALAR -> List.of(callFactory);
      case ONE_CORE, SCALAR_ONE_CORE -> List.of(callFactory.andThen(Implementation::toSequential));
      case GAUSSIAN_LOOP -> GaussianLoop.listVariants(benchmarkCase);
      case PLAIN_JAVA -> PlainJavaKalman.listVariants(benchmarkCase);
      case EJML -> new Ejml().listVariants(benchmarkCase);
      case OJALGO -> new OjAlgo().listVariants(benchmarkCase);
      case COMMONS_MATH -> new CommonsMath().listVariants(benchmarkCase);
      case NETLIB -> new Netlib().listVariants(benchmarkCase);
      default -> List.of();
    };
  }

  /** Whether one call takes too long to be repeated until the JIT has compiled it. */
  boolean needsWarmupCase(BenchmarkCase benchmarkCase) {
    return benchmarkCase.isExpensive() && (kind == Kind.JAVA_PEER || usesScalarBackend());
  }

  private static Call toSequential(Call call) {
    Parallelism sequential = Parallelism.sequential();
    Supplier<Object> task = call::run;
    return () -> sequential.call(task);
  }

  @Override
  public String toString() {
    return id;
  }
}
