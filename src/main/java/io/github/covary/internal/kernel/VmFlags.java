package io.github.covary.internal.kernel;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.Optional;

/** HotSpot's flags. {@code java.vm.info} would be cheaper, but misses cases where C2 is off. */
final class VmFlags {
  private VmFlags() {}

  static boolean isOn(String flag) {
    return read(flag).orElse("").equals("true");
  }

  /**
   * Returns the flag's value. It is empty if the VM has no such flag, or if the management classes
   * are absent from the runtime image or hidden by this library's class loader.
   */
  static Optional<String> read(String flag) {
    try {
      HotSpotDiagnosticMXBean bean =
          ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
      return bean == null ? Optional.empty() : Optional.of(bean.getVMOption(flag).getValue());
    } catch (IllegalArgumentException | LinkageError _) {
      return Optional.empty();
    }
  }
}
