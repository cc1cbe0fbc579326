import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import pdist, squareform

import clusterbook as cb
from clusterbook.core import hierarchy

ORACLE = json.loads((Path(__file__).parent / "oracle" / "diana.json").read_text())


@pytest.mark.parametrize("case", ORACLE["sets"])
def test_equals_r(monkeypatch, case):
    # Ruspini's points have tied distances, which R settles by row order.
    monkeypatch.setattr(hierarchy, "matrix_ranks", lambda D: np.arange(len(D)))
    X = case.get("X") or getattr(cb.datasets, case["data"])()
    order, expected = case["order"], np.zeros((len(X), len(X)))
    for place, row in enumerate(order):
        expected[row, order[place + 1 :]] = np.maximum.accumulate(
            case["heights"][place:]
        )
    given = cb.pairwise_distances(X, metric=case["metric"])
    for data, metric in ((X, case["metric"]), (given, "precomputed")):
        model = cb.DivisiveClustering(metric=metric).fit(data)
        assert np.allclose(
            squareform(cophenet(model.dendrogram_)), expected + expected.T
        )
        assert model.divisive_coefficient_ == pytest.approx(case["dc"])


def plain_joining_heights(D):
    """The definition, with ties to the first row, and no copy of a row left behind."""
    joined, waiting, followed = np.zeros_like(D), [list(range(len(D)))], 0
    while waiting:
        splinter, rest = [], waiting.pop()
        diameter = D[np.ix_(rest, rest)].max()
        while diameter and len(rest) > 1:
            gains = D[np.ix_(rest, rest)].sum(axis=1) / (len(rest) - 1)
            gains -= D[np.ix_(rest, splinter)].sum(axis=1) / max(len(splinter), 1)
            if gains.max() <= 1e-11 * diameter:
                gains = 1.0 * (D[np.ix_(rest, splinter)] == 0).any(axis=1)
                if not gains.any():
                    break
                followed += 1
            splinter.append(
                rest.pop(np.argmax(gains >= gains.max() - 1e-11 * diameter))
            )
        if splinter:
            joined[np.ix_(rest, splinter)] = joined[np.ix_(splinter, rest)] = diameter
            waiting += [sorted(splinter), rest]
    return joined, followed


def assert_follows_the_definition(X, metric="euclidean"):
    X = X[np.lexsort(X.T[::-1])]
    expected, _ = plain_joining_heights(cb.pairwise_distances(X, metric=metric))
    tree = cb.DivisiveClustering(1, metric=metric).fit(X).dendrogram_
    np.testing.assert_allclose(squareform(cophenet(tree)), expected, rtol=1e-9)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "hamming"])
def test_ties_and_duplicates_follow_the_definition(metric):
    random = np.random.default_rng(0)
    for n, d in [(2, 1), (3, 2), (30, 1), (40, 2), (64, 3), (130, 5)]:
        assert_follows_the_definition(random.integers(4, size=(n, d)), metric)


def test_running_sums_survive_huge_outliers():
    X = np.random.default_rng(0).normal(size=(80, 3))
    X[:6] *= 10.0 ** np.arange(3, 21, 3)[:, None]
    assert_follows_the_definition(X)


def test_a_large_table_needs_no_matrix_and_heights_are_diameters():
    X = cb.datasets.blobs(8000, k=20).points
    model = cb.DivisiveClustering(12)
    model.fit(X[:50])
    tracemalloc.start()
    model.fit(X)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 500 * len(X)
    widest = max(pdist(X[model.labels_ == label]).max() for label in range(12))
    assert widest == pytest.approx(model.dendrogram_.heights[-12])


def test_the_splinter_group_grows_one_point_at_a_time():
    steps = list(cb.DivisiveClustering().steps([[12], [0], [7], [4], [9]]))
    assert [step.labels.sum() for step in steps[:-1]] == [0, 1, 2, 2]
    assert [step.focus.tolist() for step in steps[1:3]] == [[1], [3]]
    assert steps[2].working["Gain"].max() == pytest.approx(4 / 3)
    assert steps[3].working["Gain"].max() == -1.5


def test_too_many_rows_are_refused():
    with pytest.raises(ValueError, match=r"at most 200,000 rows.*sample"):
        cb.DivisiveClustering().fit(np.arange(200_001)[:, None])


def test_no_copy_of_a_row_is_left_behind():
    random, rescued = np.random.default_rng(0), 0
    for _ in range(600):
        size = random.integers(5, 12)
        upper = np.triu(random.choice([1.0, 2, 9, 20], size=(size, size)), 1)
        rows = np.r_[0:size, 0]
        D = (upper + upper.T)[np.ix_(rows, rows)]
        expected, followed = plain_joining_heights(D)
        if followed:
            tree = cb.DivisiveClustering(metric="precomputed").fit(D).dendrogram_
            assert (squareform(cophenet(tree)) == expected).all()
            assert tree.linkage_matrix[0].tolist() == [0, size, 0, 2]
            rescued += 1
    assert rescued
