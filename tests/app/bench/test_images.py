"""--official-images, against a small image with the same name and layout."""

import secrets

import docker
import pytest

from sandbox.backends.interface import Spec
from tests.app.conftest import sandbox_settings
from tests.builders import commit, patch

# The image's own Python, moved to where conda's would be. Only it has `extra`, and `shop` is in lib/.
LAYOUT = """
set -e
conda=/opt/miniconda3/envs/testbed
mkdir -p $conda/bin $conda/lib /testbed/lib /testbed/.git
cp "$(readlink -f "$(command -v python3)")" $conda/bin/python
cp -rL "$(python3 -c 'import os; print(os.path.dirname(os.__file__))')" $conda/lib
packages=$($conda/bin/python -c 'import site; print(site.getsitepackages()[0])')
mkdir -p $packages
echo 'RATE = 2' > $packages/extra.py
echo /testbed/lib > $packages/easy-install.pth
echo 'PRICE = 0' > /testbed/lib/shop.py
echo 'BUILT = True' > /testbed/lib/generated.py
echo 'the later fix' > /testbed/.git/packed-refs
"""
TEST = """
import os, extra, generated, shop

def test_price():
    assert shop.PRICE == extra.RATE
    assert not os.listdir("/testbed")
"""


@pytest.fixture
def instance_id(docker_backend):
    engine, number = docker.from_env().api, secrets.randbelow(10**9)
    name = f"swebench/sweb.eval.x86_64.acme_1776_shop-{number}"
    container = engine.create_container(
        docker_backend.identity(Spec()), ["bash", "-c", LAYOUT], user="root", network_disabled=True
    )
    try:
        engine.start(container)
        assert engine.wait(container)["StatusCode"] == 0
        engine.commit(container, name)
    finally:
        engine.remove_container(container, force=True)
    yield f"Acme__shop-{number}"
    engine.remove_image(name, force=True)


def test_tests_use_the_images_packages_and_its_clone_is_hidden(run, tmp_path, docker_backend, instance_id):
    repo = tmp_path / "shop"
    row = {
        "repo": "Acme/shop",
        "instance_id": instance_id,
        "base_commit": commit(repo, {"lib/shop.py": "PRICE = 0\n"}),
        "problem_statement": "The price is wrong",
        "patch": patch(repo, {"lib/shop.py": "PRICE = 2\n"}).decode(),
        "test_patch": patch(repo, {"tests/test_shop.py": TEST}).decode(),
        "FAIL_TO_PASS": ["tests/test_shop.py::test_price"],
    }
    flags, settings = ("--repos=.", "--official-images"), sandbox_settings(docker_backend)
    assert run([row], *flags, "--solver=reference", **settings)[1]["causes"] == {}
