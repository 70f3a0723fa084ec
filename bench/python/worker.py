"""The worker process of one Python peer. Worker.java specifies the protocol.

Usage: worker.py EXCHANGE_DIRECTORY PEER_NAME

A peer is a module NAME_peer with get_version() and OPERATIONS, which maps STRUCTURE.OPERATION to a
function from a Problem to a list of Variants.
"""

import importlib
import sys
import time
from pathlib import Path

import numpy as np
from problem import Problem

# A checked call that takes this long is also the timed one: it needs no warm-up.
MIN_UNREPEATED_SECONDS = 5


def flatten_result(result):
    if isinstance(result, tuple):
        return np.concatenate([flatten_result(part) for part in result])
    return np.asarray(result, dtype=np.float64).ravel()


def measure_nanos_per_call(call, seconds):
    """Batches grow with the call count, so that reading the clock takes a negligible fraction."""
    start, call_count = time.perf_counter(), 0
    while True:
        batch_size = 1 + call_count // 8
        for _ in range(batch_size):
            call()
        call_count += batch_size
        elapsed = time.perf_counter() - start
        if elapsed >= seconds:
            return 1e9 * elapsed / call_count


class Worker:
    def __init__(self, exchange_directory, peer):
        self.exchange_directory, self.peer = exchange_directory, peer
        self.variants, self.variant = [], None
        self.checked_seconds = 0

    def handle_request(self, request):
        match request.split():
            case ["prepare", structure, operation, n, m]:
                self.variants, self.variant = [], None
                if prepare := self.peer.OPERATIONS.get(f"{structure}.{operation}"):
                    problem = Problem(self.exchange_directory, structure, int(n), int(m))
                    self.variants = prepare(problem)
                return len(self.variants)
            case ["select", index]:
                self.variant = self.variants[int(index)]
                self.variant.activate()
                self.checked_seconds = 0
                return ""
            case ["result", call_count]:
                with open(self.exchange_directory / "result", "wb") as file:
                    for _ in range(int(call_count)):
                        start = time.perf_counter()
                        result = self.variant.call()
                        self.checked_seconds = time.perf_counter() - start
                        flatten_result(self.variant.read_result(result)).tofile(file)
                return ""
            case ["time", _] if self.checked_seconds >= MIN_UNREPEATED_SECONDS:
                return 1e9 * self.checked_seconds
            case ["time", seconds]:
                return measure_nanos_per_call(self.variant.call, float(seconds))
        raise ValueError(f"unknown request: {request}")


def main():
    exchange_directory, peer_name = sys.argv[1:]
    peer = importlib.import_module(f"{peer_name}_peer")
    worker = Worker(Path(exchange_directory), peer)
    print("ok", peer.get_version(), flush=True)
    for request in sys.stdin:
        try:
            print("ok", worker.handle_request(request), flush=True)
        except Exception as failure:  # noqa: BLE001 - the harness reports it for this case
            print("error", *repr(failure).splitlines(), flush=True)


if __name__ == "__main__":
    main()
