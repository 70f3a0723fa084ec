package io.github.covary.internal.kernel;

import static io.github.covary.internal.kernel.cases.KernelCases.MAX_WARM_UP_SIZE;

import io.github.covary.internal.kernel.cases.KernelCases;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/**
 * Runs the cases of one SIMD implementation until C2 has compiled it. A call that still allocates
 * is repeated, and the warm-up ends with a pass in which no call does.
 */
final class FamilyWarmUp {
  /** Ends a warm-up whose allocation cannot be measured. It is far above C2's thresholds. */
  private static final int MAX_PASS_COUNT = 2000;

  final KernelFamily family;
  final Object implementation;
  private final KernelCases cases;
  private final List<String> kernelNames;
  private final int callCount;
  private final List<Runnable> calls = new ArrayList<>();
  private final Queue<Runnable> pendingCalls = new ArrayDeque<>();
  private boolean hasPassAllocated;
  private int stepCount;

  FamilyWarmUp(KernelFamily family, Object implementation) {
    this.family = family;
    this.implementation = implementation;
    cases = family.createCases(implementation);
    kernelNames = cases.listKernelNames();
    callCount = kernelNames.size() * (MAX_WARM_UP_SIZE + 1);
  }

  /** Returns whether every call has run once. A first run may load classes. */
  boolean isLinked() {
    return calls.size() == callCount;
  }

  /** Runs one call, and returns whether the warm-up has ended. */
  boolean runStep() {
    if (!isLinked()) {
      String kernelName = kernelNames.get(calls.size() % kernelNames.size());
      calls.add(cases.prepareCall(kernelName, calls.size() / kernelNames.size()));
      cases.runCall(calls.getLast());
      return false;
    }
    if (pendingCalls.isEmpty()) {
      pendingCalls.addAll(calls);
      hasPassAllocated = false;
    }
    Runnable call = pendingCalls.remove();
    long bytesBefore = AllocationCounter.readBytes();
    cases.runCall(call);
    if (bytesBefore < 0 || AllocationCounter.readBytes() != bytesBefore) {
      pendingCalls.add(call);
      hasPassAllocated = true;
    }
    return (pendingCalls.isEmpty() && !hasPassAllocated)
        || ++stepCount >= MAX_PASS_COUNT * callCount;
  }
}
