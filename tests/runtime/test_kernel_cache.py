"""The cache, seen from fresh processes that run a two-module package of kernels."""

import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from numba.core.dispatcher import Dispatcher

import brownclust
from brownclust.runtime import kernel_cache

KERNELS = """
from brownclust.runtime.jit import kernel
from brownclust_toy.constants import STEP

@kernel
def advance(point):
    return point.x + STEP
"""
RUN = """
import collections, logging, sys
logging.basicConfig(level="INFO", format="%(message)s")
from brownclust_toy.kernels import advance
Point = collections.namedtuple("Point", sys.argv[1])
exec(sys.argv[2])
print(advance(Point(x=10, y=20)), "loaded" if advance.stats.cache_hits else "compiled")
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX limits and modes")


def run(fields="x y", first="", **environment):
    command = [sys.executable, "-B", "-c", RUN, fields, first]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip(), done.stderr


def set_step(step):
    Path("brownclust_toy/constants.py").write_text(f"STEP = {step}\n")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "here" / "brownclust_toy").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "here")
    monkeypatch.setenv("BROWNCLUST_CACHE_DIR", str(tmp_path / "cache"))
    Path("brownclust_toy/kernels.py").write_text(KERNELS)
    set_step(1)
    return tmp_path


def test_entries_follow_content_and_not_place_or_time(folder, monkeypatch):
    assert run()[0] == "11 compiled"
    set_step(2)
    assert run()[0] == "12 compiled"
    set_step(1)
    monkeypatch.chdir(shutil.copytree(folder / "here", folder / "there", copy_function=shutil.copy))
    assert run() == ("11 loaded", "")
    assert run("y x")[0] == "11 compiled"


def test_a_damaged_entry_is_a_miss_and_is_mended(folder):
    run()
    [entry] = (folder / "cache").iterdir()
    for damaged in (b"", entry.read_bytes()[:-1] + b"!"):
        entry.write_bytes(damaged)
        assert run()[0] == "11 compiled"
    assert run()[0] == "11 loaded"


@posix
def test_a_full_disk_costs_only_time():
    run()
    set_step(2)
    result, notes = run(first="import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))")
    assert (result, "repeated on every run" in notes) == ("12 compiled", True)
    assert run()[0] == "12 compiled"


def test_no_promise_is_made_without_a_folder(folder):
    (folder / "cache").touch()
    result, notes = run()
    assert (result, "BROWNCLUST_CACHE_DIR" in notes, "later runs skip" in notes) == (
        "11 compiled",
        True,
        False,
    )


@posix
def test_a_folder_that_others_can_write_is_not_used(folder, monkeypatch):
    monkeypatch.delenv("BROWNCLUST_CACHE_DIR")
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    monkeypatch.setattr(kernel_cache, "_PACKAGE", folder)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: folder / "own")
    shared = kernel_cache.writable_folder()
    kernel_cache._write_entry(shared / "entry", b"code")
    assert kernel_cache._read_entry("entry") == b"code"
    for path in (shared / "entry", shared):
        path.chmod(0o777)
        assert kernel_cache._read_entry("entry") is None
        (shared / "entry").chmod(0o644)
    assert kernel_cache.writable_folder() == folder / "own"


def test_every_kernel_is_keyed_by_the_modules_of_its_callees():
    package = Path(brownclust.__file__).parent
    files = [file for file in package.rglob("*.py") if "runtime.jit import" in file.read_text("utf-8")]
    assert files
    for file in files:
        name = ".".join(file.relative_to(package.parent).with_suffix("").parts)
        kernels = [value for value in vars(import_module(name)).values() if isinstance(value, Dispatcher)]
        assert {kernel.py_func.__module__ for kernel in kernels} <= set(kernel_cache._sources(name)), name
