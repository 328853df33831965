from importlib.metadata import version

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
from tests.helpers import rows_of, shape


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


NEEDS_RIGHT_MEDIANS = pytest.mark.skipif(
    tuple(map(int, version("scikit-learn").split(".")[:2])) < (1, 8),
    reason="before 1.8, scikit-learn's weighted absolute errors are wrong at some nodes",
)


def tie_free(rows=300):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 3)).astype(np.float32).astype(float)
    return X, random.gamma(2, np.exp(X[:, 0] / 2 - (X[:, 1] > 0))), random.random(rows) + 0.5


@pytest.mark.parametrize(
    "criterion", ["poisson", pytest.param("absolute_error", marks=NEEDS_RIGHT_MEDIANS)]
)
def test_the_tests_are_scikit_learns_where_nothing_ties(criterion):
    X, y, weights = tie_free(2000)
    options = {"criterion": criterion, "min_samples_leaf": 40}
    theirs = DecisionTreeRegressor(**options).fit(X, y, weights)
    ours = TreeRegressor(**options).fit(X, y, weights)
    assert (ours.get_n_leaves(), ours.get_depth()) == (theirs.get_n_leaves(), theirs.get_depth())
    assert (ours.get_n_leaves() > 30, ours.apply(X).tolist()) == (True, theirs.apply(X).tolist())
    assert (ours.decision_path(X) != theirs.decision_path(X)).nnz == 0
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_)


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeRegressor(criterion="poisson"),
        pytest.param(DecisionTreeRegressor(criterion="absolute_error"), marks=NEEDS_RIGHT_MEDIANS),
        DecisionTreeRegressor(monotonic_cst=[1, -1, 0]),
        DecisionTreeClassifier(monotonic_cst=[1, -1, 0]),
    ],
    ids=repr,
)
def test_trees_of_other_kinds_are_imported(model):
    X, y, weights = tie_free()
    model.set_params(random_state=0, min_samples_leaf=3)
    is_classifier = isinstance(model, DecisionTreeClassifier)
    laws.well_formed(tree := from_sklearn(model.fit(X, y > 1 if is_classifier else y, weights)))
    assert pc.predict(tree, -X).tolist() == model.predict(-X).tolist()
    if is_classifier:
        np.testing.assert_allclose(pc.predict_proba(tree, -X), model.predict_proba(-X))
    if model.monotonic_cst:
        assert all(
            pc.monotonic_violation(s.tree, feature="x0") is None for s in pc.pruning_path(tree)
        )
    else:
        refitted = pc.refit(tree, on=pc.dataset(X, y, weights=weights))
        assert pc.importance(tree) == pytest.approx(pc.importance(refitted))


@pytest.mark.skipif(
    "categorical_features" not in DecisionTreeRegressor().get_params(),
    reason="categorical splits came in scikit-learn 1.10",
)
def test_categorical_splits_are_imported():
    random = np.random.default_rng(0)
    town, code = random.choice([*"pqrstu", None], 400), random.integers(0, 70, 400) * 10
    frame = pd.DataFrame({"town": pd.Categorical(town), "x": random.random(400), "code": code})
    model = DecisionTreeRegressor(categorical_features=["town", "code"], max_depth=6)
    tree = from_sklearn(model.fit(frame[:300], random.random(300)))
    assert tree.flat.features == {"town", "x", "code"}
    assert pc.predict(tree, frame).tolist() == model.predict(frame).tolist()


def test_scikit_learns_forms_of_the_options(credit):
    frame, is_bad = pd.DataFrame(rows_of(credit)), credit.y == "bad"

    def tests(**options):
        return shape(TreeClassifier(**options).fit(frame, credit.y).tree_)

    assert tests(min_samples_leaf=0.05) == tests(min_samples_leaf=50) != tests()
    assert tests(min_samples_split=0.2) == tests(min_samples_split=200)
    assert tests(min_weight_fraction_leaf=0.05) == shape(pc.cart(credit, min_weight_leaf=50))
    balanced = pc.dataset(frame, credit.y, weights=np.where(is_bad, 7, 3))
    assert tests(class_weight="balanced") == shape(pc.cart(balanced))
    weighted = pc.dataset(frame, credit.y, weights=np.where(is_bad, 5, 1))
    assert tests(class_weight={"bad": 5, "good": 1}) == shape(pc.cart(weighted))
    signs = [-(name == "duration") for name in frame]
    assert tests(monotonic_cst=signs) == shape(
        pc.cart(credit, monotone={"duration": -1}, of="good")
    )
    assert tests(max_features="sqrt", random_state=3) == shape(
        pc.cart(credit, max_features=4, seed=3)
    )


def test_a_regressor_takes_an_exposure_or_an_event():
    X, y, time = tie_free()
    for given in ({"exposure": time}, {"event": time > 1}):
        model, data = TreeRegressor(folds=10).fit(X, y, **given), pc.dataset(X, y, **given)
        assert (model.tree_, model.score(X, y, **given)) == (
            pc.fit(data),
            pc.score(pc.fit(data), on=data),
        )
        with pytest.raises(ValueError, match=r"grown with.*set_score_request"):
            model.score(X, y)
