"""scikit-learn's mixtures and shrinkage, without validation, on all cores or one."""

import warnings
from functools import partial

import numpy as np
import sklearn
from problem import Variant
from sklearn.covariance import LedoitWolf
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_info, threadpool_limits

THREAD_COUNTS = sorted({1, max(pool["num_threads"] for pool in threadpool_info())})

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
warnings.simplefilter("ignore", ConvergenceWarning)


def get_version():
    return f"scikit-learn {sklearn.__version__}"


def create_variants(call, read_result=lambda result: result):
    return [
        Variant(call, read_result, partial(threadpool_limits, count)) for count in THREAD_COUNTS
    ]


def prepare_ledoit_wolf(problem):
    data = problem.points / (0.1 + problem.scales)
    # One block avoids a Python loop over blocks, and the inverse is not part of the result.
    estimator = LedoitWolf(store_precision=False, block_size=problem.n + 1)
    return create_variants(lambda: estimator.fit(data).covariance_)


def create_mixture(problem, covariance_type):
    is_full = covariance_type == "full"
    variances = np.diagonal(problem.covariances, axis1=1, axis2=2)
    return GaussianMixture(
        len(problem.means),
        covariance_type=covariance_type,
        reg_covar=0,
        max_iter=1,
        weights_init=problem.mixture_weights / problem.mixture_weights.sum(),
        means_init=problem.means,
        precisions_init=np.linalg.inv(problem.covariances) if is_full else 1 / variances,
    )


def list_parameters(mixture):
    covariances = mixture.covariances_
    variances = covariances if covariances.ndim == 2 else np.diagonal(covariances, axis1=1, axis2=2)
    return mixture.weights_, mixture.means_, variances


def prepare_refine_fit(covariance_type, problem):
    mixture = create_mixture(problem, covariance_type)
    return create_variants(lambda: mixture.fit(problem.points), list_parameters)


def prepare_scoring(method, problem):
    # With no iteration, fit only installs the initial parameters, except for the covariances.
    mixture = create_mixture(problem, "full").set_params(max_iter=0)
    mixture.covariances_ = problem.covariances
    mixture.fit(problem.points)
    return create_variants(lambda: method(mixture, problem.points))


OPERATIONS = {
    "dense.fitLedoitWolf": prepare_ledoit_wolf,
    "dense.refineFit": partial(prepare_refine_fit, "full"),
    "dense.refineFitDiagonal": partial(prepare_refine_fit, "diag"),
    "dense.mixtureLogProb": partial(prepare_scoring, GaussianMixture.score_samples),
    "dense.computeResponsibilities": partial(prepare_scoring, GaussianMixture.predict_proba),
}
