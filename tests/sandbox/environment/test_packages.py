"""Packages from conda-forge, here from a mirror on the loopback address, and the snapshots that hold them."""

import posixpath
import subprocess
from contextlib import closing
from dataclasses import replace
from uuid import uuid4

import pytest

from sandbox.backends.choose import choose_backend
from sandbox.backends.interface import Spec
from sandbox.common.errors import SetupError
from sandbox.environment.packages.catalog import checked_package, from_apt, from_log
from sandbox.environment.packages.install import add_packages
from sandbox.environment.snapshots import Snapshots
from tests.sandbox.backends.helpers import say
from tests.sandbox.environment.registries import serving

TOKEN = "planted-t0ken-of-the-mirror"


def test_what_the_system_lacks_comes_from_the_mirror_once_for_each_repository(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving() as mirror:
        for version in ("1.0", "2.0"):
            files = {
                "bin/greet": f"#!/bin/sh\necho {version}",
                "include/greet.h": "",
                "lib/libgreet.so.1": "",
            }
            mirror.conda("greet", version, files, folder=f"/{TOKEN}")
        backend = choose_backend("bubblewrap", home=tmp_path, conda_mirror=f"{mirror.url}/{TOKEN}")
        snapshots = Snapshots(backend.fleet("test"), "one")
        spec = add_packages(snapshots, Spec(), ["greet=1"])
        with snapshots.fleet.start(spec) as sandbox:
            assert (
                say(sandbox, "greet; ls ${CPATH%:*}; ls -L $LD_LIBRARY_PATH") == "1.0\ngreet.h\nlibgreet.so.1"
            )
            assert say(sandbox, f"grep -rsF {TOKEN} /opt; true") == ""

        mirror.visits.clear()
        assert add_packages(snapshots, Spec(), ["greet=1"]) == spec
        assert mirror.visits == []
        with pytest.raises(SetupError, match="conda-forge has no greet=3"):
            add_packages(snapshots, Spec(), ["greet=3"])
        mirror.pages.clear()
        with pytest.raises(SetupError, match="AGENT_FIX_CONDA_MIRROR") as failure:
            add_packages(replace(snapshots, namespace="another"), Spec(), ["greet=1"])
        assert TOKEN not in failure.value.log


def test_python_finds_a_library_from_conda_forge_by_its_name(backend):
    with closing(backend.fleet(uuid4().hex)) as fleet:
        spec = add_packages(Snapshots(fleet, f"test-{uuid4().hex[:8]}"), Spec(), ["libsodium"])
        with fleet.start(spec) as sandbox:
            script = "import ctypes.util as u; print(u.find_library('sodium'))"
            assert say(sandbox, f'python3 -c "{script}"').startswith("libsodium.so")


@pytest.mark.parametrize("damage", ["rm {}/kept", ": >{}/kept", "rm {}/.seal"])
def test_a_damaged_snapshot_is_built_again_by_the_next_run(tmp_path, damage):
    builds = []

    def build(sandbox):
        builds.append(sandbox.write("/env/kept", b"content"))
        return f"build\n{len(builds)}"

    with closing(choose_backend("bubblewrap", home=tmp_path).fleet(uuid4().hex)) as fleet:
        snapshots = Snapshots(fleet, "one")
        first = snapshots.get(Spec(), "facts", build)
        assert snapshots.get(Spec(), "facts", build) == first
        (kept,) = tmp_path.rglob("kept")
        subprocess.run(damage.format(kept.parent), shell=True, check=True)
        next_run = Snapshots(fleet, "one")
        assert next_run.get(Spec(), "facts", build) == replace(first, record="build\n2")
        assert kept.read_text() == "content"


def test_a_run_checks_in_one_sandbox_all_that_the_last_one_used(tmp_path, monkeypatch):
    def run(*names):
        def build(sandbox, folder):
            sandbox.write(f"{folder}/{posixpath.basename(folder)}", b"content")
            return uuid4().hex

        started.clear()
        snapshots = Snapshots(fleet, "several")
        return [snapshots.layer(Spec(), name, "facts", build)[1] for name in names]

    with closing(choose_backend("bubblewrap", home=tmp_path).fleet(uuid4().hex)) as fleet:
        started, start = [], fleet.start
        monkeypatch.setattr(fleet, "start", lambda spec: started.append(spec) or start(spec))
        records = run("first", "second", "third")
        assert (run("first", "second", "third"), len(started)) == (records, 1)

        next(tmp_path.rglob("second")).unlink()
        first, second = run("first", "second")
        assert first == records[0] and second != records[1]

        # One that is no longer needed is left alone, so that it ages and is removed.
        run("first")
        assert [len(spec.layers) for spec in started] == [2]


def test_debians_names_are_translated_and_unknown_ones_are_told():
    names = [
        "libpq-dev",
        "libpq5",
        "default-libmysqlclient-dev",
        "g++-12",
        "python3-dev",
        "git",
        "libodd-dev=1.0",
    ]
    assert from_apt(names) == (["libpq", "mysql-devel", "c-compiler"], ["libodd-dev=1.0"])


@pytest.mark.parametrize(
    ("log", "packages"),
    [
        ("common.h:15:10: fatal error: lber.h: No such file or directory", ["openldap"]),
        ("a.c:1:10: fatal error: 'ffi.h' file not found", ["libffi"]),
        ("/usr/bin/ld: cannot find -lpq: No such file or directory", ["libpq"]),
        ("Error: pg_config executable not found.", ["libpq"]),
        (
            "/bin/sh: 1: pkg-config: not found\nCan not find valid pkg-config name.",
            ["pkg-config", "mysql-devel"],
        ),
        ("error: command 'x86_64-linux-gnu-gcc' failed: No such file or directory", ["c-compiler"]),
        ("ImportError: libGL.so.1: cannot open shared object file: No such file", ["libgl"]),
        ("OSError: cannot load library 'libpango-1.0-0'", ["pango"]),
        ("OSError: Could not load libtidy using any of these names: libtidy.so", ["tidy-html5"]),
        ("ImportError: failed to find libmagic.  Check your installation", ["libmagic"]),
        ("ImportError: Unable to find zbar shared library", ["zbar"]),
        ("Error: spawn ffmpeg ENOENT", ["ffmpeg"]),
        ("cmake: command not found", ["cmake"]),
        ("checking for zlib.h... yes\nFileNotFoundError: No such file or directory: 'dots.txt'", []),
    ],
)
def test_a_complaint_names_its_package(log, packages):
    assert from_log(log) == packages


@pytest.mark.parametrize(
    "text", ["other::jq", "https://far.test/a.conda", "./a", "-c", "jq[url=x]", "jq\n", ""]
)
def test_a_package_is_only_a_name_and_a_version(text):
    with pytest.raises(ValueError, match="conda-forge"):
        checked_package(text)
