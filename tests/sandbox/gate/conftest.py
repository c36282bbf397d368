import pytest

from tests.sandbox.gate.project import open_project


@pytest.fixture(scope="session")
def project(any_backend, tmp_path_factory):
    with open_project(tmp_path_factory.mktemp("project"), any_backend) as opened:
        yield opened


@pytest.fixture(scope="session")
def trees(tmp_path_factory):
    """The same project without a sandbox."""
    with open_project(tmp_path_factory.mktemp("trees")) as opened:
        yield opened
