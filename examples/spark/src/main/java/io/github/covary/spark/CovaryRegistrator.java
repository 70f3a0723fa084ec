package io.github.covary.spark;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.serializers.JavaSerializer;
import io.github.covary.BatchUpdate;
import io.github.covary.Covariance;
import io.github.covary.CovarianceParameters;
import io.github.covary.Gaussian;
import io.github.covary.GaussianBatch;
import io.github.covary.GaussianMixture;
import io.github.covary.Marginals;
import io.github.covary.MixtureFit;
import io.github.covary.MixtureOptions;
import io.github.covary.MomentAccumulator;
import io.github.covary.Points;
import io.github.covary.Predictor;
import io.github.covary.RandomKey;
import io.github.covary.Update;
import java.util.List;
import org.apache.spark.serializer.KryoRegistrator;

/**
 * Writes Covary's types through Java serialization. Kryo ignores {@code writeReplace}, so without
 * this registration it throws on writing them.
 */
public final class CovaryRegistrator implements KryoRegistrator {
  @Override
  public void registerClasses(Kryo kryo) {
    for (Class<?> type :
        List.of(
            Gaussian.class,
            Predictor.class,
            Marginals.class,
            Covariance.class,
            CovarianceParameters.class,
            Update.class,
            GaussianBatch.class,
            BatchUpdate.class,
            GaussianMixture.class,
            MixtureFit.class,
            MixtureOptions.class,
            MomentAccumulator.class,
            RandomKey.class,
            Points.class)) {
      kryo.register(type, new JavaSerializer());
    }
  }
}
