import uuid

import pytest

from sandbox.backends.interface import Spec


@pytest.fixture
def name():
    """For an owner or a snapshot."""
    return f"test-{uuid.uuid4().hex}"


@pytest.fixture
def fleet(backend, name):
    fleet = backend.fleet(name)
    yield fleet
    fleet.close()
    backend.remove_snapshots(name)


@pytest.fixture
def box(fleet):
    with fleet.start(Spec()) as sandbox:
        yield sandbox
