"""NumPyro's LowRankMultivariateNormal under jit."""

import jax
import numpyro
from jax_peer import compile_call
from numpyro.distributions import LowRankMultivariateNormal


def get_version():
    return f"NumPyro {numpyro.__version__}"


def get_parameters(problem):
    return jax.device_put((problem.p_mean, problem.p_w, problem.p_diagonal))


def create_distribution(*arguments):
    return LowRankMultivariateNormal(*arguments, validate_args=False)


def prepare_log_prob(problem):
    return [
        compile_call(
            lambda p, x: p.log_prob(x),
            create_distribution(*get_parameters(problem)),
            problem.points,
        )
    ]


def prepare_log_prob_fresh(problem):
    return [
        compile_call(
            lambda p, x: create_distribution(*p).log_prob(x), get_parameters(problem), problem.point
        )
    ]


def prepare_sample(problem):
    p = create_distribution(*get_parameters(problem))
    return [compile_call(lambda p, key: p.sample(key, (problem.m,)), p, jax.random.key(1))]


OPERATIONS = {
    "lowRank.logProb": prepare_log_prob,
    "lowRank.logProbFresh": prepare_log_prob_fresh,
    "lowRank.sample": prepare_sample,
}
