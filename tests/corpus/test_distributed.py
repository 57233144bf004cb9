import os
import signal
import socket
import subprocess
import sys

import pytest
from distributed import LocalCluster

import brownclust
from brownclust.corpus import distributed, sharding
from tests.corpora import random_sentences, spelled, write


@pytest.fixture(scope="module")
def workers():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as local:
        yield local


@pytest.fixture
def files(tmp_path):
    return [write(tmp_path / f"{seed:02}.txt", random_sentences(seed, words=50 + seed)) for seed in range(12)]


def test_workers_give_the_same_bytes(cli, tmp_path, workers, files):
    cli("count", *files, "-o", tmp_path / "here", "--stream")
    cli("count", *files, "-o", tmp_path / "there", "--stream", "--scheduler", workers.scheduler_address)
    assert (tmp_path / "here").read_bytes() == (tmp_path / "there").read_bytes()


def test_one_file_is_split_among_the_workers(monkeypatch, cli, tmp_path, workers):
    monkeypatch.setattr(sharding, "LEAST_PIECE_BYTES", 100)
    text, totals = write(tmp_path / "text", random_sentences(0, words=900, sentences=900)), []
    address = workers.scheduler_address
    counts = brownclust.count(
        text, scheduler=address, progress=lambda stage, done, total: totals.append(total)
    )
    counts.save(tmp_path / "there")
    cli("count", text, "-o", tmp_path / "here")
    assert (tmp_path / "here").read_bytes() == (tmp_path / "there").read_bytes()
    assert totals[0] == 2


def test_a_result_may_take_longer_to_fetch_than_a_poll(monkeypatch, tmp_path, workers):
    monkeypatch.setattr(distributed, "POLL_SECONDS", 0.002)
    words = [f"w{number}" for number in range(150_000)]
    assert (
        brownclust.count(write(tmp_path / "text", [words]), scheduler=workers.scheduler_address).words
        == words
    )


def test_a_workers_error_is_one_line(refused, tmp_path, workers):
    (tmp_path / "bad").write_bytes(b"a\n\xff")
    address = workers.scheduler_address
    assert "bad, line 2: not utf-8" in refused(
        "count", tmp_path / "bad", "-o", tmp_path / "c", "--scheduler", address
    )


def test_a_worker_killed_midway_loses_nothing(workers, files):
    victims = [workers.workers[0].pid]

    def progress(stage, done, total):
        if done == 3 and victims:
            os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

    counts = brownclust.count(files, scheduler=workers.scheduler_address, progress=progress)
    assert not victims
    assert counts.words == brownclust.count(files).words
    assert spelled(counts) == spelled(brownclust.count(files))


def test_losing_every_worker_is_one_line(monkeypatch, files):
    monkeypatch.setattr(distributed, "WORKER_SECONDS", 0.5)
    settings = {
        "processes": False,
        "protocol": "tcp",
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(n_workers=1, threads_per_worker=1, **settings) as local:

        def progress(stage, done, total):
            if done == 2:
                local.sync(local.workers[0].close)

        with pytest.raises(brownclust.BrownclustError, match="has no workers; start one"):
            brownclust.count(files, scheduler=local.scheduler_address, progress=progress)


def test_losing_the_scheduler_is_one_line(tmp_path, files):
    settings = {
        "processes": False,
        "protocol": "tcp",
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(n_workers=0, **settings) as local:
        command = [sys.executable, "-c", "from brownclust_cli.main import main; main()", "count", *files]
        command += ["-o", tmp_path / "counts", "--scheduler", local.scheduler_address]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        assert any("for a Dask worker" in line for line in process.stderr)
    lines = process.communicate()[1].splitlines()
    assert len(lines) == 1, lines
    assert "lost the Dask scheduler" in lines[0]
    assert process.returncode == 1
    assert not (tmp_path / "counts").exists()


def test_no_scheduler(monkeypatch, files):
    monkeypatch.setattr(distributed, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(brownclust.BrownclustError, match="no Dask scheduler answers"):
            brownclust.count(files, scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
