package io.github.covary.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.covary.Backend;
import io.github.covary.Covariance;
import io.github.covary.Gaussian;
import io.github.covary.Parallelism;
import io.github.covary.RandomKey;
import io.github.covary.testkit.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Deploys the library in a class loader of its own, as a server would, and then undeploys it. */
class FootprintTest {
  /** The application: its draws need work arrays of 16 MB or more. */
  public static final class Job implements Runnable {
    @Override
    public void run() {
      int n = 2_000_000;
      Covariance covariance =
          Covariance.kronecker(Covariance.isotropic(1000, 1), Covariance.isotropic(2000, 1));
      Gaussian gaussian = new Gaussian(new double[n], covariance);
      System.out.println(Parallelism.sequential().call(Backend::current).reason());
      System.out.println(gaussian.logProb(gaussian.sample(RandomKey.of(1), 2))[1]);
      Gaussian small = Gaussian.standard(20);
      System.out.println(small.logProb(small.sample(RandomKey.of(1), 20_000))[1]);
    }
  }

  @Test
  void leavesNoThreadScratchMemoryOrClassLoaderBehind() throws Exception {
    assertThat(
            ChildJvm.run(List.of(ChildJvm.VECTOR_MODULE), FootprintTest.class)
                .requireSuccessOutput())
        .contains("undeployed");
  }

  public static void main(String[] arguments) throws Exception {
    WeakReference<ClassLoader> loader = deployAndRun();
    for (int i = 0; i < 50 && loader.get() != null; i++) {
      System.gc();
      Thread.sleep(20);
    }
    assertThat(loader.get()).isNull();
    System.out.println("undeployed");
  }

  private static WeakReference<ClassLoader> deployAndRun()
      throws IOException, ReflectiveOperationException {
    URL[] path = {location(Gaussian.class), location(Job.class)};
    try (URLClassLoader loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
      long heapBefore = liveHeap();
      Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();
      loader
          .loadClass(Job.class.getName())
          .asSubclass(Runnable.class)
          .getConstructor()
          .newInstance()
          .run();
      long retained = liveHeap() - heapBefore;
      Set<Thread> started = new HashSet<>(Thread.getAllStackTraces().keySet());
      started.removeAll(threadsBefore);

      assertThat(retained).as("bytes retained").isLessThan(8 << 20);
      assertThat(started).allMatch(thread -> thread.getName().contains("commonPool"));
      return new WeakReference<>(loader);
    }
  }

  private static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private static URL location(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }
}
