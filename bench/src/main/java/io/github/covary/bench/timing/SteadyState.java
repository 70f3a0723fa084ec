package io.github.covary.bench.timing;

import io.github.covary.bench.workload.Call;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** Repeats a call until the JIT is idle and the heap has stopped growing. */
final class SteadyState {
  private static final int INTERVALS_PER_WARMUP = 3;

  /** The timeout, in multiples of the warm-up time. */
  private static final int TIMEOUT_FACTOR = 25;

  /** The fraction of an interval that the JIT may spend compiling. */
  private static final double MAX_JIT_FRACTION = 0.05;

  /** C2 compiles a method without loops after 5,000 calls, and the count is polled every 1,024. */
  private static final int C2_CALL_THRESHOLD = 6500;

  /** In a longer call, the methods that dominate are called many times, or contain long loops. */
  private static final double MAX_SHORT_CALL_SECONDS = 200e-6;

  private static final int MAX_EXTENSION_FACTOR = 4;

  private SteadyState() {}

  /** Returns true after steadySeconds of steady state, or false at the timeout. */
  static boolean warmUp(Call call, double steadySeconds) {
    double deadline = getClockSeconds() + TIMEOUT_FACTOR * steadySeconds;
    double steadyStart = getClockSeconds();
    while (getClockSeconds() < deadline) {
      double start = getClockSeconds();
      double startJitSeconds = getJitSeconds();
      long startHeapBytes = Runtime.getRuntime().totalMemory();
      Worker.Sample sample = InProcessTimer.measure(call, steadySeconds / INTERVALS_PER_WARMUP);
      double end = getClockSeconds();
      if (getJitSeconds() - startJitSeconds > MAX_JIT_FRACTION * (end - start)
          || Runtime.getRuntime().totalMemory() > startHeapBytes
          || isC2Compiling()) {
        steadyStart = end;
      }
      if (end - steadyStart >= computeRequiredSeconds(sample.nanosPerCall() / 1e9, steadySeconds)) {
        return true;
      }
    }
    return false;
  }

  /** The JIT is also idle while a short call's methods are still below C2's threshold. */
  private static double computeRequiredSeconds(double secondsPerCall, double steadySeconds) {
    return secondsPerCall > MAX_SHORT_CALL_SECONDS
        ? steadySeconds
        : Math.clamp(
            C2_CALL_THRESHOLD * secondsPerCall,
            steadySeconds,
            MAX_EXTENSION_FACTOR * steadySeconds);
  }

  private static double getClockSeconds() {
    return System.nanoTime() / 1e9;
  }

  private static double getJitSeconds() {
    return ManagementFactory.getCompilationMXBean().getTotalCompilationTime() / 1e3;
  }

  /** The total compilation time omits a running compilation, which can outlast the warm-up. */
  private static boolean isC2Compiling() {
    try {
      return ManagementFactory.getPlatformMBeanServer()
          .invoke(
              new ObjectName("com.sun.management:type=DiagnosticCommand"),
              "compilerQueue",
              null,
              null)
          .toString()
          .contains("C2 CompilerThread");
    } catch (JMException failure) {
      throw new IllegalStateException("cannot read the compiler queue", failure);
    }
  }
}
