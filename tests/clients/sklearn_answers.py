"""Fits scikit-learn-intelex's estimators on the GPU, and says which agree with scikit-learn."""

import logging
from collections.abc import Callable
from typing import Any

import dpnp
import numpy
import sklearn.cluster
import sklearn.decomposition
import sklearn.ensemble
import sklearn.linear_model
import sklearn.neighbors
import sklearnex.cluster
import sklearnex.decomposition
import sklearnex.ensemble
import sklearnex.linear_model
import sklearnex.neighbors

RANDOM = numpy.random.default_rng(1)
CENTRES = 6 * RANDOM.normal(size=(3, 5))
LABELS = numpy.arange(150) % 3
POINTS = CENTRES[LABELS] + RANDOM.normal(size=(150, 5)) * [1.5, 1.2, 1, 0.7, 0.4]
VALUES = POINTS @ [1, -2, 3, 0, 5] + 7 + RANDOM.normal(size=150)

Place = Callable[[Any], Any]


def k_means(library: Any, place: Place) -> Any:
    fitted = library.cluster.KMeans(3, init=POINTS[:3], n_init=1).fit(place(POINTS))
    return fitted.cluster_centers_


def pca(library: Any, place: Place) -> Any:
    fitted = library.decomposition.PCA(3, svd_solver="covariance_eigh").fit(place(POINTS))
    return abs(fitted.transform(place(POINTS)))


def linear_regression(library: Any, place: Place) -> Any:
    fitted = library.linear_model.LinearRegression().fit(place(POINTS), place(VALUES))
    return fitted.predict(place(POINTS))


def nearest_neighbours(library: Any, place: Place) -> Any:
    fitted = library.neighbors.NearestNeighbors(n_neighbors=4, algorithm="brute")
    return fitted.fit(place(POINTS[:100])).kneighbors(place(POINTS[100:]))[0]


def random_forest(library: Any, place: Place) -> Any:
    """The forests are random, but the classes lie apart, so both must get every point right."""
    forest = library.ensemble.RandomForestClassifier(16, max_depth=4, random_state=1)
    return forest.fit(place(POINTS[:100]), place(LABELS[:100] * 1.0)).predict(place(POINTS))


class Paths(logging.Handler):
    """Keeps what scikit-learn-intelex says of where it runs, since it may fall back unasked."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.lines.append(record.getMessage())


def main() -> None:
    paths, logger = Paths(), logging.getLogger("sklearnex")
    logger.handlers, logger.propagate = [paths], False
    logger.setLevel(logging.INFO)
    for estimator in [k_means, pca, linear_regression, nearest_neighbours, random_forest]:
        paths.lines.clear()
        ours = dpnp.asnumpy(estimator(sklearnex, lambda it: dpnp.asarray(it, device="gpu")))
        is_on_gpu = bool(paths.lines) and all("version on GPU" in it for it in paths.lines)
        agrees = numpy.allclose(ours, estimator(sklearn, lambda it: it), atol=1e-5)
        print(estimator.__name__, "agrees" if agrees and is_on_gpu else (ours, paths.lines))


main()
