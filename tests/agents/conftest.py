from contextlib import closing

import pytest

from agents.context.index.index import Index
from agents.project import Project
from app.standins import story
from app.standins.model import ModelStandIn
from sandbox.config import RepoConfig
from sandbox.environments.environment import prepare_environment
from sandbox.gate.gate import Gate
from sandbox.repository import Repository
from tests.builders import commit
from tests.scripts import script


@pytest.fixture
def model():
    with ModelStandIn(script()) as standin:
        yield standin
    assert standin.violations == []


@pytest.fixture(scope="session")
def project(any_backend, tmp_path_factory):
    """The demo's project, with some awkward files."""
    folder = tmp_path_factory.mktemp("project")
    awkward = {
        ".gitattributes": "*.bat text eol=crlf\n",
        ".gitignore": "*.log\n",
        "tracked.log": "ignored, and yet tracked\n",
        "make.bat": "echo one\n",
        "dos.txt": b"one\r\ncaf\xe9\r\nthree\r\n",
        "AGENTS.md": "Prefer regular expressions.\n",
    }
    base = commit(story.create_project(folder / "repo"), awkward)
    with Repository.borrow(folder / "repo") as repository, closing(any_backend.fleet("agents")) as fleet:
        config = RepoConfig()
        environment = prepare_environment(fleet, repository, base, config, namespace="agents")
        gate = Gate(repository, base, config, environment, cache=folder / "gate")
        yield Project(repository, base, config, environment, gate, Index(repository, folder / "index"))
