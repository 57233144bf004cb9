from dataclasses import replace

import pytest
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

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
        PathTransformer(replace(samples.clusters(), spelled=False), [20]),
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
