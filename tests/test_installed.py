"""The product works when installed on its own, far from this checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from sandbox.git import git
from tests.app.conftest import clean_environ
from tests.builders import commit

ROOT = Path(__file__).parent.parent


def uv(*args, cwd):
    subprocess.run([find_uv_bin(), "--quiet", *args], cwd=cwd, check=True)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_demo_runs_from_an_installed_copy(tmp_path, origin):
    source = tmp_path / "source"
    for name in git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split(b"\0")[:-1]:
        if (file := ROOT / os.fsdecode(name)).is_file():
            (source / os.fsdecode(name)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, source / os.fsdecode(name))
    commit(source, {})
    if origin == "wheel":
        uv("build", "--out-dir", tmp_path, cwd=source)
    package = next(tmp_path.glob("*.whl")) if origin == "wheel" else f"git+{source.as_uri()}"
    # No constraints: this is also the check that the declared ranges work in a fresh install.
    uv("venv", "--python", sys.executable, "tool", cwd=tmp_path)
    uv("pip", "install", "--python", "tool", package, cwd=tmp_path)
    shutil.rmtree(source)

    command = [tmp_path / "tool/bin/agent-fix", "demo", *(["--json"] if origin == "wheel" else [])]
    done = subprocess.run(
        command, cwd=tmp_path, env=clean_environ(tmp_path / "home"), capture_output=True, text=True
    )

    assert done.returncode == 0, done.stderr
    assert "scripted" in done.stderr
    assert "Gate: rejected" in done.stderr
    if origin == "wheel":
        (pull,) = json.loads(done.stdout)["pull_requests"]
        assert (pull["title"], pull["commits"], "Fixes #1" in pull["body"]) == (
            "Add up every unit in a duration",
            1,
            True,
        )
    else:
        assert "Add up every unit in a duration" in done.stdout
    assert not (tmp_path / "home").exists()
