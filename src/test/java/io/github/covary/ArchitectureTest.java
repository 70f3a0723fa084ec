package io.github.covary;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.github.covary.internal.io.RowMajorView;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String API = "io.github.covary";
  private static final String RUNTIME = API + ".internal.runtime";
  private static final String KERNEL = API + ".internal.kernel";
  private static final String SCALAR = KERNEL + ".scalar";
  private static final String SIMD = KERNEL + ".simd";
  private static final String RANDOM_STREAM = API + ".internal.random.stream";
  private static final String[] TOP_DOWN = {
    API,
    API + ".internal.probability",
    API + ".internal.batch",
    API + ".internal.estimation",
    API + ".internal.gradient",
    API + ".internal.conditioning",
    API + ".internal.divergence",
    API + ".internal.sampling",
    API + ".internal.density",
    API + ".internal.covariance",
    API + ".internal.factor",
    API + ".internal.decomposition",
    API + ".internal.blas",
    API + ".internal.matrix",
    API + ".internal.io",
    API + ".internal.random",
    API + ".internal.special",
    RUNTIME,
    KERNEL + "..",
    RANDOM_STREAM
  };

  private static final JavaClasses LIBRARY =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages(API);

  @Test
  void importsPointDownExceptToTheException() {
    classes().should().resideInAnyPackage(TOP_DOWN).check(LIBRARY);
    for (int layer = 1; layer < TOP_DOWN.length; layer++) {
      noClasses()
          .that()
          .resideInAPackage(TOP_DOWN[layer])
          .should()
          .dependOnClassesThat(
              resideInAnyPackage(Arrays.copyOf(TOP_DOWN, layer))
                  .and(not(equivalentTo(NotPositiveDefiniteException.class))))
          .check(LIBRARY);
    }
  }

  @Test
  void onlySimdPackageUsesVectorApi() {
    noClasses()
        .that()
        .resideOutsideOfPackage(SIMD)
        .should()
        .dependOnClassesThat()
        .resideInAPackage("jdk.incubator.vector")
        .check(LIBRARY);
  }

  @Test
  void kernelImplementationsAreReachedOnlyThroughSelector() {
    classes()
        .that()
        .resideInAPackage(SIMD)
        .should()
        .onlyHaveDependentClassesThat()
        .haveNameMatching(
            SIMD + "\\..*|" + KERNEL + "\\.(KernelSelector|KernelWarmUp|BackendSelection)")
        .check(LIBRARY);
    classes()
        .that()
        .resideInAPackage(SCALAR)
        .and()
        .doNotHaveSimpleName("ScalarBlas")
        .should()
        .onlyHaveDependentClassesThat()
        .resideInAPackage(KERNEL + "..")
        .check(LIBRARY);
  }

  /** Two widths in one JVM make C2 box vectors, which is up to a hundred times slower. */
  @Test
  void allKernelsShareOneVectorWidth() {
    noFields()
        .that()
        .doNotHaveFullName(SIMD + ".Species.DOUBLES")
        .and()
        .doNotHaveFullName(SIMD + ".Species.LONGS")
        .should()
        .haveRawType("jdk.incubator.vector.VectorSpecies")
        .check(LIBRARY);
    noClasses()
        .should()
        .accessFieldWhere(target(nameMatching("SPECIES_(\\d+|MAX)")))
        .check(LIBRARY);
  }

  /** The kernel package decides a result's bits, which must not depend on a timing. */
  @Test
  void kernelsReadNoClock() {
    noClasses()
        .that()
        .resideInAPackage(KERNEL + "..")
        .should()
        .callMethodWhere(target(nameMatching("nanoTime|currentTimeMillis")))
        .orShould()
        .dependOnClassesThat()
        .resideInAPackage("java.time..")
        .check(LIBRARY);
  }

  @Test
  void onlyTheRuntimePackageCallsForkJoin() {
    noClasses()
        .that()
        .resideOutsideOfPackage(RUNTIME)
        .should()
        .accessClassesThat()
        .haveSimpleNameStartingWith("ForkJoin")
        .check(LIBRARY);
  }

  /** Other point storage then needs no change outside the io package. */
  @Test
  void densitiesAndFitsReadPointsOnlyThroughPointReader() {
    noClasses()
        .that()
        .resideInAnyPackage(API + ".internal.density", API + ".internal.estimation")
        .should()
        .dependOnClassesThat(equivalentTo(RowMajorView.class))
        .check(LIBRARY);
  }
}
