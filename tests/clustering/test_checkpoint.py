import pytest

import brownclust
from tests.corpora import paths_of, random_sentences

SENTENCES = random_sentences(0, words=400, sentences=800)


def run(checkpoint, stop=None, report=3, sentences=SENTENCES, **options):
    """The result, or None if stopped at this report of a stage; and each stage's first report."""
    reports = {}

    def progress(stage, done, total):
        reports.setdefault(stage, []).append(done)
        if stage == stop and len(reports[stage]) == report:
            raise KeyboardInterrupt

    try:
        clusters = brownclust.cluster(
            sentences, 10, checkpoint=checkpoint, checkpoint_every=0, progress=progress, **options
        )
    except KeyboardInterrupt:
        clusters = None
    return clusters and paths_of(clusters), {stage: done[0] for stage, done in reports.items()}


@pytest.mark.parametrize(("stage", "effort"), [("merging", 0), ("merging", 1), ("reassigning", 1)])
def test_a_resumed_run_skips_ahead_to_the_same_result(tmp_path, stage, effort):
    whole, from_scratch = run(None, effort=effort)
    assert run(tmp_path / "state", stage, effort=effort)[0] is None
    resumed, firsts = run(tmp_path / "state", effort=effort)
    assert resumed == whole
    assert firsts[stage] > from_scratch[stage]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "change",
    [{"seed": 1}, {"spelling": False}, {"min_count": 2}, {"stream": True}, {"sentences": SENTENCES[1:]}],
)
def test_another_runs_checkpoint_is_not_used(tmp_path, change):
    run(tmp_path / "state", "reassigning")
    assert run(tmp_path / "state", **change) == run(None, **change)


@pytest.mark.parametrize("report", [2, 7, 31, 32, 37, 63, 68, 78, 80])
def test_annealing_resumes_from_any_pass_to_the_same_result(tmp_path, report):
    assert run(tmp_path / "state", "reassigning", report)[0] is None
    resumed, firsts = run(tmp_path / "state", threads=3)
    assert resumed == run(None)[0]
    assert "merging" not in firsts
    assert firsts["reassigning"] > max(1, report - 6)


def test_the_same_counts_with_other_spellings_do_not_share_a_checkpoint(tmp_path):
    respelled = [[word[::-1] for word in line] for line in SENTENCES]
    run(tmp_path / "state", "reassigning")
    assert run(tmp_path / "state", sentences=respelled) == run(None, sentences=respelled)


def test_a_damaged_checkpoint_is_not_used(tmp_path):
    run(tmp_path / "state", "reassigning")
    data = bytearray((tmp_path / "state").read_bytes())
    data[len(data) // 2] ^= 1
    (tmp_path / "state").write_bytes(data)
    assert run(tmp_path / "state") == run(None)
