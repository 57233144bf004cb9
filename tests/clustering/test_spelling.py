import json
import subprocess
import sys
from collections import Counter
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

import brownclust
from brownclust.clustering.guessing import Guesser
from brownclust.clustering.spelling import chains_of, has_spelling
from brownclust_cli.main import cli
from tests.corpora import paths_of, random_sentences, write

SCRIPTS = {
    "latin": ("bdfgklmprtvz", ["ing", "ous", "ada"]),
    "cyrillic": ("бвгджзклмпрт", ["ать", "ный", "ция"]),
    "hangul": ("가나마바사자차카타파하라", ["했다", "에서", "적인"]),
}


def inflected(script, sentences=1500):
    """Lines of `marker word`. A word's ending goes with its marker, but one marker in four misleads."""
    letters, endings = SCRIPTS[script]
    rng = np.random.default_rng(0)
    common = [[f"m{kind}", stem + endings[kind]] for stem in letters[:4] for kind in range(3)]
    rare = []
    for _ in range(sentences):
        kind, stem = rng.integers(3), "".join(rng.choice(list(letters), 5))
        rare.append([f"m{kind if rng.random() < 0.75 else (kind + 1) % 3}", stem + endings[kind]])
    return common * 30 + rare


def share_with_their_ending(clusters, script):
    endings = SCRIPTS[script][1]
    paths = paths_of(clusters)
    groups = [Counter(path for word, path in paths.items() if word.endswith(end)) for end in endings]
    return sum(max(group.values()) for group in groups) / sum(group.total() for group in groups)


@pytest.fixture(scope="module")
def latin():
    return brownclust.cluster(inflected("latin"), 6)


@pytest.mark.parametrize("script", SCRIPTS)
def test_spelling_places_rare_words_and_guesses_unseen_ones(script):
    spelled, pure = (brownclust.cluster(inflected(script), 6, spelling=flag) for flag in (True, False))
    assert (spelled.spelled, pure.spelled) == (True, False)
    assert share_with_their_ending(spelled, script) > 0.97
    assert share_with_their_ending(pure, script) < 0.8
    assert pure.ami > spelled.ami
    letters, endings = SCRIPTS[script]
    for ending in endings:
        guess = spelled.guess(letters[:7] + ending)
        assert guess.path == spelled.path(letters[0] + ending)
        assert guess.probability > 0.9
        assert guess.bits == len(guess.path)


def test_init_heeds_spelling():
    pure = brownclust.cluster(inflected("latin"), 6, spelling=False)
    improved = brownclust.cluster(inflected("latin"), init=pure)
    assert improved.spelled
    assert share_with_their_ending(improved, "latin") > 0.97


@pytest.mark.parametrize(
    ("spell", "options"), [(lambda word: word[1:], {}), (str, {"chars": True}), (str, {"effort": 0})]
)
def test_ids_characters_and_the_greedy_merge_have_no_spelling(spell, options):
    sentences = [[*map(spell, line), "<unk>"] for line in random_sentences(0, words=300, sentences=300)]
    default, pure = (brownclust.cluster(sentences, 5, spelling=flag, **options) for flag in (True, False))
    assert not default.spelled
    assert default.paths == pure.paths


def test_words_among_numbers_have_spelling():
    assert has_spelling([*map(str, range(70)), *(f"word{number}" for number in range(30))])


def slow_share(keys, others, label, classes, total):
    """Witten and Bell's estimate along `keys`, from `others`. The smoothing's weights are by `total`."""
    share = (sum(theirs == label for _, theirs in others) + 1) / (len(total) + classes)
    for depth, key in enumerate(keys):
        labels = [theirs for their_keys, theirs in total if their_keys[depth] == key]
        if len(labels) >= 4:
            alike = sum(their_keys[depth] == key and theirs == label for their_keys, theirs in others)
            share = (alike + len(set(labels)) * share) / (len(labels) + len(set(labels)))
    return share


@pytest.mark.parametrize("seed", range(3))
def test_endings_give_the_smoothed_shares_with_and_without_the_word(seed):
    rng = np.random.default_rng(seed)
    words = sorted({"".join(rng.choice(list("aab"), rng.integers(2, 9))) for _ in range(150)})
    labels = rng.integers(4, size=len(words)).astype(np.int32)
    chain = chains_of(words)[0]
    table, own = chain.factors(labels, 4)
    keys = [["first kind", "other kinds", *(word.rjust(6)[-size:] for size in range(1, 7))] for word in words]
    everyone = list(zip(keys, labels.tolist(), strict=True))
    for place, label in enumerate(labels):
        expected = [slow_share(keys[place], everyone, other, 4, everyone) for other in range(4)]
        assert table[chain.rows[place]] == pytest.approx(expected, rel=1e-4)
        others = everyone[:place] + everyone[place + 1 :]
        assert own[place] == pytest.approx(slow_share(keys[place], others, label, 4, everyone), rel=1e-3)


def test_shape_tells_what_the_letters_do_not():
    stems = ["".join(letters) for letters in product("bdfg", repeat=3)]
    shapes = [str, str.title, str.upper, "7{}".format, "x-{}".format]
    words = [shape(stem) for shape in shapes for stem in stems]
    guesser = Guesser(words, np.repeat(np.arange(5), len(stems)), ["00", "01", "10", "110", "111"])
    assert guesser.guess([shape("zebra") for shape in shapes]).labels.tolist() == [0, 1, 2, 3, 4]


def test_a_guess_walks_by_the_heavier_side_whatever_is_guessed_with_it():
    clusters = brownclust.cluster(random_sentences(1, words=900, sentences=900), 25)
    guesser = Guesser(clusters.words, clusters.labels, clusters.names)
    words = [
        "w17",
        "W900",
        "",
        "\n",
        "\udcff",
        "İ",
        "😀" * 1000,
        *(f"w{number}" for number in range(990, 1030)),
    ]
    for word, shares, *guess in zip(words, guesser.probabilities(words), *guesser.guess(words), strict=True):
        assert shares.sum() == pytest.approx(1, abs=1e-5)
        path, likely = "", 0
        while path not in clusters.names:
            zero, one = (shares[np.char.startswith(clusters.names, path + bit)].sum() for bit in "01")
            path += "01"[int(one > zero)]
            likely += max(zero, one) >= 0.5
        label = clusters.names.index(path)
        assert guess == [label, shares[label], likely]
        assert guesser.guess_one(word) == (path, shares[label], likely)
    assert guesser.guess([]).labels.size == 0


def test_guessing_needs_no_numba(tmp_path, latin):
    latin.save(tmp_path)
    guess = "brownclust.Clusters.load(sys.argv[1]).guess('xing').path"
    code = f"import sys, brownclust; print({guess}, 'numba' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, tmp_path], capture_output=True, text=True, check=True)
    assert done.stdout.split() == [latin.path("bing"), "False"]


def test_an_assigned_word_stays_where_features_had_it_until_its_contexts_say_otherwise(latin):
    misleading = [["m1", "zzzing"], ["m1", "Bing"], *[["m1", "Ding"], ["m1", "vvving"]] * 40]
    grown, pure = (latin.assign(misleading, spelling=flag) for flag in (True, False))
    assert grown.spelled
    assert grown.path("zzzing") == grown.path("Bing") == latin.path("bing")
    assert grown.path("Ding") == grown.path("vvving") == latin.path("bous")
    assert pure.path("zzzing") == pure.path("Bing") == latin.path("bous")


def test_the_commands_take_no_spelling(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "text", inflected("latin"))
    write(tmp_path / "new", [["m1", "zzzing"]])

    def run(command):
        result = CliRunner().invoke(cli, [*command.split(), "--json", "--quiet"])
        assert json.loads(result.stdout)["classes"] == 6
        return brownclust.Clusters.load(command.split()[-1])

    assert not run("cluster text -c 6 --no-spelling -o pure").spelled
    assert (spelled := run("cluster text -c 6 -o out")).spelled
    assert run("assign out new -o grown").path("zzzing") == spelled.path("bing")
    assert run("assign out new --no-spelling -o other").path("zzzing") == spelled.path("bous")
