import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from digitree.core import KNNClassifier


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


@pytest.mark.parametrize("bad", [{"n_neighbors": 0}, {"p": 0.5}, {"weights": "equal"}])
def test_bad_parameters_are_refused_by_fit(bad):
    with pytest.raises(ValueError, match="must be"):
        KNNClassifier(**bad).fit([[0], [1]], [0, 1])
