"""Ask for work past each limit, in 8 GB of memory, and time the refusals. Linux only.

python scripts/refusals.py
"""

import resource
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

import clusterbook as cb

_SCRATCH = Path(tempfile.gettempdir(), "refusals.html")


def _with_cluster(X: Any) -> Any:
    X[::3, :20] = 2
    return X


def _with_factor(X: Any) -> Any:
    X[:, 1:] += 0.7 * X[:, :1]
    return X


# What to call, and a shape that is too large for it.
TOO_LARGE: dict[str, tuple[Callable[[Any], object], tuple[int, int]]] = {
    "average linkage": (cb.AgglomerativeClustering(linkage="average").fit, (10**6, 2)),
    "pairwise_distances": (cb.pairwise_distances, (10**6, 2)),
    "KMedoids": (cb.KMedoids().fit, (10**6, 2)),
    "DivisiveClustering": (cb.DivisiveClustering().fit, (10**6, 2)),
    "GaussianMixture": (cb.GaussianMixture().fit, (100, 20_000)),
    "CLIQUE": (cb.CLIQUE().fit, (5000, 200)),
    "CLIQUE, a cluster in 20 columns": (
        lambda X: cb.CLIQUE().fit(_with_cluster(X)),
        (200_000, 60),
    ),
    "CLIQUE, weakly related columns": (
        lambda X: cb.CLIQUE().fit(_with_factor(X)),
        (500_000, 60),
    ),
    "a demo of many runs": (
        lambda X: cb.demo(cb.KMeans(12), X, {"random_state": range(5000)}),
        (2000, 2),
    ),
    "export_steps": (
        lambda X: cb.export_steps(cb.DivisiveClustering(len(X) // 10), X, _SCRATCH),
        (2000, 2),
    ),
    "segment": (cb.segment, (5000, 600)),
    "demo": (lambda X: cb.demo(cb.KMeans(3), X), (10**6, 2)),
    "hand_calculation": (lambda X: cb.hand_calculation(cb.KMeans(3), X), (10**6, 2)),
}


def main() -> int:
    """Fail if any work is not refused within a second."""
    resource.setrlimit(resource.RLIMIT_AS, (8 * 10**9, 8 * 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (300, 300))
    random, slowest = np.random.default_rng(0), 0.0
    for name, (work, shape) in TOO_LARGE.items():
        with suppress(ValueError):  # compile first
            work(random.normal(size=(20, 2)))
            work(random.normal(size=(200, min(shape[1], 20))))
        X, start = random.normal(size=shape), time.monotonic()
        try:
            work(X)
        except (MemoryError, ValueError) as refusal:
            delay = time.monotonic() - start
            print(f"{delay:5.2f} s  {name}: {refusal}", flush=True)
        else:
            sys.exit(f"{name} was not refused.")
        slowest = max(slowest, delay)
    return slowest > 1


if __name__ == "__main__":
    sys.exit(main())
