import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from brownclust import BrownclustError, Clusters
from brownclust.features.paths import PathFeatures
from brownclust.features.transformer import PathTransformer
from tests import samples


def test_a_pipeline_carries_over_to_unseen_words(tmp_path):
    pipeline = make_pipeline(PathTransformer(samples.saved(tmp_path)), LogisticRegression())
    search = GridSearchCV(pipeline, {"pathtransformer__prefixes": [(10,), (2, 20)]}, cv=2)
    search.fit(["the dog", "a cat", "on Monday", "until Sunday"] * 2, ["animal", "animal", "day", "day"] * 2)
    assert search.predict([["fox"], "Friday"]).tolist() == ["animal", "day"]


def test_counts_are_named():
    transformer, path = (
        PathTransformer(samples.clusters(), [20], unknown="mark"),
        samples.clusters().path("dog"),
    )
    first, second = transformer.fit_transform(iter(["dog cat eel", ""])).toarray()
    counts = dict(zip(transformer.get_feature_names_out(), first, strict=True))
    assert (counts[f"p20[0]={path}"], counts["p20[0]=UNK"], first.sum(), second.sum()) == (2, 1, 3, 0)


def test_without_clusters_it_finds_its_own():
    texts = samples.sentences()
    found = PathTransformer(classes=6, output="sequences").fit_transform(texts)
    assert found[0] == PathFeatures(samples.clusters()).sentence(texts[0])


def test_it_must_be_fitted():
    with pytest.raises(NotFittedError):
        PathTransformer(samples.clusters()).transform(["dog"])


TEXTS = ["the dog sees", "a cat", "on Monday"]


@pytest.mark.parametrize("output", ["counts", "sequences"])
@pytest.mark.parametrize(
    "X",
    [
        pd.Series(TEXTS, index=[7, 3, 5]),
        pd.DataFrame({"body": TEXTS}),
        pd.DataFrame({"words": [text.split() for text in TEXTS]}),
        np.array(TEXTS),
        np.array(TEXTS)[:, None],
        np.array(TEXTS, object)[:, None],
        [[text] for text in TEXTS],
    ],
)
def test_any_column_gives_a_row_for_each_text(X, output):
    transformer = PathTransformer(samples.clusters(), output=output)
    expected = transformer.fit_transform(TEXTS)
    for found in (transformer.fit_transform(X), transformer.transform(X)):
        assert (
            found == expected
            if output == "sequences"
            else np.array_equal(found.toarray(), expected.toarray())
        )


def test_in_a_column_transformer_with_its_own_clusters():
    frame = pd.DataFrame({"text": [" ".join(words) for words in samples.sentences()], "size": 1})
    found = make_column_transformer((PathTransformer(classes=6, prefixes=[20]), ["text"])).fit_transform(
        frame
    )
    assert found.shape == (len(frame), 7)
    assert found.sum() == 6 * len(frame)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("the dog", "X is one str"),
        ({"text": TEXTS}, "X is one dict"),
        (sparse.eye(2), "X is one dia_"),
        ([{"text": "a"}], "row 0 of X"),
        (["a", None], "row 1 of X is None"),
        (pd.Series(["a", np.nan]), "row 1 of X"),
        ([b"a dog"], "row 0 of X"),
        (np.ones((2, 3)), "row 0 of X"),
        (pd.DataFrame({"text": TEXTS, "title": TEXTS}), "several columns"),
        (np.array([TEXTS, TEXTS]), "several columns"),
    ],
)
def test_what_is_no_text_is_refused(X, message):
    with pytest.raises(BrownclustError, match=message):
        PathTransformer(samples.clusters()).fit_transform(X)


def test_integer_ids_are_words():
    ids = np.random.default_rng(0).integers(20, size=(50, 4))
    transformer = PathTransformer(classes=3, prefixes=[9]).fit(ids)
    assert np.array_equal(
        transformer.transform(ids).toarray(), transformer.transform(ids.astype(str)).toarray()
    )
    assert transformer.transform(ids)[:, 0].sum() == 0  # None is unknown.


def test_cuts_and_mean_vectors():
    clusters = samples.clusters()
    transformer = PathTransformer(clusters, (), cuts=[3], vectors=True)
    first, empty = transformer.fit_transform(["dog the", ""]).toarray()
    values = dict(zip(transformer.get_feature_names_out(), first, strict=True))
    assert values[f"c3[0]={clusters.cut(3).path('dog')}"] >= 1
    mean = clusters.vectors()[[clusters.find("dog"), clusters.find("the")]].mean(axis=0)
    assert [values[f"v{axis}[0]"] for axis in range(32)] == pytest.approx(mean, abs=1e-6)
    assert not empty.any()
    assert [transformer.transform(X).shape for X in ([], [""])] == [(0, first.size), (1, first.size)]


def test_a_clone_and_a_pickle_give_the_same_rows(tmp_path):
    transformer = PathTransformer(Clusters.load(samples.saved(tmp_path)))
    expected = transformer.fit_transform([*TEXTS, "eel"]).toarray()
    for copy in (clone(transformer).fit(TEXTS), pickle.loads(pickle.dumps(transformer))):
        assert np.array_equal(copy.transform([*TEXTS, "eel"]).toarray(), expected)


@pytest.mark.filterwarnings("ignore:Can't test estimator")
def test_scikit_learns_checks():
    """With true tags, `check_estimator` leaves out the checks that feed in numbers."""
    estimator_checks.check_estimator(PathTransformer())
    for check in (
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
        estimator_checks.check_transformers_unfitted,
    ):
        check("PathTransformer", PathTransformer())
