"""MKL's multivariate normal sampler, from the shared library that MKL_RT names."""

import ctypes
import os

import numpy as np
from problem import Variant

MKL = ctypes.CDLL(os.environ["MKL_RT"])

# Constants of mkl_vsl_defines.h, for the fastest generator and transform.
BRNG_SFMT19937 = 13 << 20
METHOD_ICDF = 2
MATRIX_STORAGE_FULL = 0


def get_version():
    text = ctypes.create_string_buffer(200)
    MKL.MKL_Get_Version_String(text, len(text))
    return text.value.decode().split(" Build")[0]


def check_status(status):
    if status != 0:
        raise RuntimeError(f"MKL returned status {status}")


def prepare_sample(problem):
    stream, lower = ctypes.c_void_p(), np.linalg.cholesky(problem.p_matrix)
    check_status(MKL.vslNewStream(ctypes.byref(stream), BRNG_SFMT19937, 1))

    def call():
        samples = np.empty((problem.m, problem.n))
        status = MKL.vdRngGaussianMV(
            METHOD_ICDF,
            stream,
            problem.m,
            samples.ctypes,
            problem.n,
            MATRIX_STORAGE_FULL,
            problem.p_mean.ctypes,
            lower.ctypes,
        )
        check_status(status)
        return samples

    return [Variant(call)]


OPERATIONS = {"dense.sample": prepare_sample}
