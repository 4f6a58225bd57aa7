import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from digitree.core import KNNClassifier
from digitree.core.model.vote import distance_weights


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_scikit_learn_accepts_it(weights):
    check_estimator(KNNClassifier(weights=weights), on_skip=None)


def test_the_published_result_on_scikit_learn_digits():
    X, y = load_digits(return_X_y=True)
    train, test = np.split(np.random.RandomState(0).permutation(len(X)), [int(0.8 * len(X))])
    assert np.sum(KNNClassifier().fit(X[train], y[train]).predict(X[test]) == y[test]) == 354


def test_pipeline_and_grid_search():
    choices = {"knnclassifier__n_neighbors": [3, 300], "knnclassifier__p": [1, 2]}
    search = GridSearchCV(make_pipeline(StandardScaler(), KNNClassifier()), choices, cv=2)
    search.fit(*load_digits(return_X_y=True))
    assert search.best_params_["knnclassifier__n_neighbors"] == 3
    assert search.best_score_ > 0.9


def test_a_tie_goes_to_the_nearest_member():
    model = KNNClassifier(4).fit([[1], [2], [3], [4]], ["z", "a", "a", "z"])
    assert model.predict([[0], [2.1]]).tolist() == ["z", "a"]
    shares = model.predict_proba([[0], [2.1]])
    assert shares.argmax(axis=1).tolist() == [1, 0]
    np.testing.assert_allclose(shares, 0.5)


def test_distance_weights_favour_a_close_sample():
    X, y = [[0], [5], [6]], [1, 2, 2]
    assert KNNClassifier(3).fit(X, y).predict([[1]]) == 2
    assert KNNClassifier(3, weights="distance").fit(X, y).predict([[1]]) == 1


@pytest.mark.parametrize(
    "bad", [{"n_neighbors": 0}, {"p": 0.5}, {"weights": "equal"}, {"metric": "cosine"}]
)
def test_bad_parameters_are_refused_by_fit(bad):
    with pytest.raises(ValueError, match="must be"):
        KNNClassifier(**bad).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("weights", ["uniform", "distance", lambda distances: np.exp(-distances)])
@pytest.mark.parametrize("metric", ["minkowski", "euclidean", "manhattan", "chebyshev"])
def test_it_takes_the_place_of_scikit_learns(metric, weights):
    random = np.random.default_rng(0)
    X, y, new = random.normal(size=(90, 4)), random.integers(2, size=90), random.normal(size=(9, 4))
    choices = {"p": 3, "metric": metric, "weights": weights, "n_jobs": -1, "algorithm": "kd_tree"}
    ours, theirs = (kind(5, **choices).fit(X, y) for kind in (KNNClassifier, KNeighborsClassifier))
    for call in (
        lambda model: model.predict([*new, X[0]]),
        lambda model: model.predict_proba([*new, X[0]]),
        lambda model: model.kneighbors(new, 3),
        lambda model: model.kneighbors(),
        lambda model: model.kneighbors(new, return_distance=False),
        lambda model: model.kneighbors_graph(new, 2).toarray(),
        lambda model: model.kneighbors_graph(mode="distance").toarray(),
    ):
        np.testing.assert_allclose(call(ours), call(theirs), atol=1e-12)


def test_no_sample_is_its_own_neighbour_even_among_duplicates():
    model = KNNClassifier(2).fit([[0]] * 5, [0] * 5)
    assert model.kneighbors(return_distance=False).tolist() == [[1, 2], [0, 2], *[[0, 1]] * 3]
    with pytest.raises(ValueError, match="from 1 to 4"):
        model.kneighbors(n_neighbors=5)


def test_the_recognisers_weights_can_be_given_as_a_function():
    model = KNNClassifier(3, weights=distance_weights).fit([[0], [5], [6]], [1, 2, 2])
    np.testing.assert_allclose(model.predict_proba([[1]])[0, 0], 1 / (1 + 4**-4 + 5**-4))
