import pytest

import brownclust
from brownclust import BrownclustError, Clusters
from brownclust.features.lookup import Coverage
from brownclust.features.paths import PathFeatures
from tests import samples


@pytest.fixture
def clusters(tmp_path):
    return Clusters.load(samples.write(tmp_path / "paths", "0010110\tdog\t5\n0011\tDog\t3\n1\tcat\t2\n"))


def test_look_up_falls_back_to_lower_case_and_then_to_unknown(clusters):
    features = PathFeatures(clusters)
    assert features.values("dog") == features.values("DOG") == ("0010", "001011", "0010110", "0010110")
    assert features.values("Dog") == ("0011",) * 4
    assert features.values("fish") == ("UNK",) * 4
    coverage = features.coverage(["dog", "DOG", "DOG", "fish"])
    assert (coverage, coverage.percent) == (Coverage(tokens=4, lowercased=2, unknown=1), 75)


def test_a_window_stops_at_the_sentence_edges(clusters):
    assert PathFeatures(clusters, [2], window=1).sentence(["DOG", "cat", "fish"]) == [
        ["p2[0]=00", "p2[1]=1"],
        ["p2[-1]=00", "p2[0]=1", "p2[1]=UNK"],
        ["p2[-1]=1", "p2[0]=UNK"],
    ]
    assert PathFeatures(clusters).sentence([]) == []


def test_padding(clusters):
    assert PathFeatures(clusters, [2, 4], pad=True).values("cat") == ("10", "1000")


def test_ids_number_each_column_with_zero_for_unknown(clusters):
    features = PathFeatures(clusters, [2, 4])
    assert features.ids[features.rows(["dog", "Dog", "cat", "fish"])].tolist() == [
        [1, 1],
        [1, 2],
        [2, 3],
        [0, 0],
    ]


def test_classes_without_paths_give_their_whole_names(tmp_path):
    named = Clusters.load(samples.write(tmp_path / "classes", "dog animal\ncat animal\nthe UNK\n"))
    assert PathFeatures(named, window=0).sentence(["dog", "the", "fish"]) == [
        ["class[0]=animal"],
        ["class[0]=UNK"],
        ["class[0]=UNK_"],
    ]


def test_look_ups_normalise_as_the_corpus_was_and_use_a_full_tree():
    clusters = brownclust.cluster(
        samples.sentences(), 6, effort=0, lowercase=True, fold_digits=True, full_tree="merges"
    )
    features = PathFeatures(clusters, [100])
    assert features.values("FRIDAY") == (clusters.path("friday"),) != features.values("Monday")
    assert features.coverage(["FRIDAY", "7.9"]) == Coverage(2, 0, 0)


@pytest.mark.parametrize("options", [{"prefixes": []}, {"prefixes": [0]}, {"window": -1}, {"window": 10**9}])
def test_bad_options_are_named(clusters, options):
    with pytest.raises(BrownclustError, match=f"--{next(iter(options))}"):
        PathFeatures(clusters, **options)


@pytest.mark.parametrize(
    "options", [{"prefixes": "4,6"}, {"prefixes": 4}, {"prefixes": [4.5]}, {"cuts": [1]}]
)
def test_lengths_are_whole_numbers(clusters, options):
    with pytest.raises(BrownclustError, match=f"--{next(iter(options))}"):
        PathFeatures(clusters, **options)


def test_iterators_are_as_good_as_lists(clusters):
    features = PathFeatures(clusters, iter([2, 4]), pad=True)
    assert features.values("cat") == ("10", "1000")
    assert features.sentence(iter(["dog", "cat"])) == features.sentence(["dog", "cat"])


@pytest.mark.parametrize("method", ["rows", "coverage", "sentence"])
def test_a_string_is_not_taken_for_its_characters(clusters, method):
    with pytest.raises(BrownclustError, match="split it into tokens"):
        getattr(PathFeatures(clusters), method)("the cat")


def test_cuts_are_in_merge_order():
    clusters = samples.clusters()
    features = PathFeatures(clusters, [], cuts=iter([2, 4, 1000]))
    assert features.names == ["c2", "c4", "c1000"]
    for word in clusters.words:
        assert features.values(word) == tuple(clusters.cut(size).path(word) for size in (2, 4, 6))


def test_a_word_with_a_space_finds_its_form_with_an_underscore(tmp_path):
    features = PathFeatures(
        Clusters.load(samples.write(tmp_path / "paths", "0\thọc_sinh\t5\n1\tlà\t2\n")), [4]
    )
    assert features.values("học sinh") == features.values("Học sinh") == ("0",)
