import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

import purecart as pc
from purecart import laws
from purecart.sklearn import TreeClassifier, TreeRegressor, from_sklearn
from tests.helpers import rows_of


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [TreeClassifier(), TreeRegressor()], ids=repr)
def test_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []
    assert sum(r["status"] == "passed" for r in results) > 40


def test_frames_with_strings_go_through_pipelines_and_searches(credit):
    frame = pd.DataFrame(rows_of(credit))
    scale = make_column_transformer(
        (StandardScaler(), ["age"]), remainder="passthrough"
    ).set_output(transform="pandas")
    search = GridSearchCV(
        make_pipeline(scale, TreeClassifier()), {"treeclassifier__ccp_alpha": [0, 0.005]}, cv=3
    )
    assert search.fit(frame, credit.y).best_params_ == {"treeclassifier__ccp_alpha": 0.005}

    model = TreeClassifier(folds=10).fit(frame, credit.y)
    assert model.tree_ == pc.fit(credit)
    assert model.predict(frame.iloc[:, ::-1]).tolist() == pc.predict(model.tree_, credit).tolist()
    assert frame.columns[model.feature_importances_.argmax()] == "checking_status"
    assert TreeClassifier(method="c45").fit(frame, credit.y).tree_ == pc.c45(credit)
    with pytest.warns(UserWarning, match="feature names"):
        assert TreeClassifier().fit([[1], [2]], [0, 1]).predict(pd.DataFrame({"a": [2]})) == 1
    with pytest.raises(ValueError, match="not both"):
        TreeClassifier(folds=3, ccp_alpha=0.1).fit(frame, credit.y)


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(random_state=0),
        DecisionTreeClassifier(criterion="log_loss", class_weight="balanced", random_state=0),
        ExtraTreeClassifier(random_state=0),
        DecisionTreeRegressor(random_state=0),
    ],
    ids=repr,
)
def test_an_imported_tree_predicts_as_its_source(model):
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 2)) * [1, 1e6]
    y = X[:, 0] + random.normal(size=300)
    X[random.random(300) < 0.2, 0] = np.nan
    model.fit(X, y if isinstance(model, DecisionTreeRegressor) else np.digitize(y, [-1, 1]))
    laws.well_formed(tree := from_sklearn(model))

    probes = [X, X * [1, np.nan]]
    visited = model.decision_path(X.astype(np.float32)).toarray().argmax(axis=0)
    for node, row in enumerate(visited):
        column, cut = model.tree_.feature[node], model.tree_.threshold[node]
        if column >= 0 and np.isfinite(cut):
            near = np.float32(cut) + np.spacing(np.float32(cut)) * np.arange(-4, 5) / 4
            values = np.concatenate(
                [[cut], near, np.nextafter(near, np.inf), np.nextafter(near, -np.inf)]
            )
            probes.append(np.where(np.arange(2) == column, values[:, None], X[row]))
    probes = np.vstack(probes)
    assert pc.predict(tree, probes).tolist() == model.predict(probes).tolist()
    if tree.schema.classes:
        np.testing.assert_allclose(pc.predict_proba(tree, probes), model.predict_proba(probes))


@pytest.mark.parametrize(
    ("model", "names", "error", "message"),
    [
        (LinearRegression(), None, TypeError, "LinearRegression"),
        (DecisionTreeRegressor(criterion="absolute_error"), None, ValueError, "squared error"),
        (DecisionTreeRegressor(monotonic_cst=[1]), None, ValueError, "monotonic"),
        (DecisionTreeRegressor(), ["a", "b"], ValueError, "1 different names"),
    ],
)
def test_what_cannot_be_imported_is_refused(model, names, error, message):
    with pytest.raises(error, match=message):
        from_sklearn(model.fit([[0], [1]], [0, 1]), names=names)


def test_inputs_are_taken_as_dataset_and_scikit_learn_take_them():
    y = [0, 0, 1, 1]
    mixed = TreeClassifier().fit(((1, "a"), (2, "a"), (10, "a"), (11, "b")), y, sample_weight=2.0)
    assert (mixed.tree_.root.test, mixed.tree_.root.stats.weight) == (pc.Threshold("x0", 6), 8)
    masked = np.ma.array([[7]] * 4, mask=[[label] for label in y])
    model = TreeClassifier(folds=2, random_state=np.random.RandomState(0)).fit(masked, y)
    assert model.predict(masked).tolist() == y
    with pytest.raises(ValueError, match="masked"):
        TreeClassifier().fit([[1]] * 4, masked[:, 0])


@pytest.mark.parametrize("labels", [[0, 1], [20, 10]])
def test_a_model_fitted_on_integer_names_predicts_that_frame(labels):
    frame = pd.DataFrame([[1, 5], [1, 6]], columns=labels)
    tree = from_sklearn(DecisionTreeClassifier().fit(frame, ["a", "b"]))
    assert pc.predict(tree, frame).tolist() == ["a", "b"]
