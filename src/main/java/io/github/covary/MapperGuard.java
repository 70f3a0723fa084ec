package io.github.covary;

import java.util.AbstractCollection;
import java.util.Collection;
import java.util.Iterator;

/**
 * Makes reflection-based serializers throw on writing. They ignore {@code writeReplace} and skip
 * transient fields, so they would otherwise write an empty object without an error. Annotations
 * would do the same, but need each serializer as a dependency.
 */
abstract class MapperGuard {
  private static final String MESSAGE =
      "Covary's types cannot be mapped by fields or getters. For JSON, write"
          + " Covariance.toParameters() and the arrays of Gaussian, Points or Gradient. For Kryo,"
          + " register the type with JavaSerializer";

  private static final Collection<Object> UNWRITABLE_COLLECTION = new UnwritableCollection();

  /** Gson and Kryo read fields, and iterate over any that holds a collection. */
  @SuppressWarnings({"unused", "FieldCanBeStatic"}) // Serializers skip static fields.
  private final Collection<Object> mapperGuard = UNWRITABLE_COLLECTION;

  MapperGuard() {}

  /**
   * Not API: Jackson calls every public getter, and this one stops it.
   *
   * @return never
   * @throws UnsupportedOperationException always
   * @hidden
   */
  // @DoNotCall would be a dependency, and Error Prone does not know the standard tag @hidden.
  @SuppressWarnings({"DoNotCallSuggester", "InvalidBlockTag"})
  public final Object getMapperGuard() {
    throw new UnsupportedOperationException(MESSAGE);
  }

  private static final class UnwritableCollection extends AbstractCollection<Object> {
    @Override
    public Iterator<Object> iterator() {
      throw new UnsupportedOperationException(MESSAGE);
    }

    @Override
    public int size() {
      throw new UnsupportedOperationException(MESSAGE);
    }

    @Override
    public String toString() {
      return "MapperGuard";
    }
  }
}
