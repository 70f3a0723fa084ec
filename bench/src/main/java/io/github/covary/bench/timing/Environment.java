package io.github.covary.bench.timing;

import oshi.SystemInfo;

/** The commit, machine and JDK of a run. */
public record Environment(
    String commit, String cpu, int coreCount, String operatingSystem, String jdk) {
  public static Environment detect() throws InterruptedException {
    var cpu = new SystemInfo().getHardware().getProcessor().getProcessorIdentifier();
    return new Environment(
        Versions.describeCommit(),
        cpu.getName().strip() + " (" + cpu.getMicroarchitecture() + ")",
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("os.name") + " " + System.getProperty("os.arch"),
        System.getProperty("java.vendor") + " " + Runtime.version());
  }
}
