"""A patch's dependencies are installed, and neither its code nor a new package's runs with the network."""

import json
import socket
from datetime import date

import pytest

from sandbox.environment.dependencies.records import DependencyError, PackageRequest
from sandbox.environment.dependencies.request import request_package
from sandbox.git.repository import FILE, Entry
from tests.conftest import need
from tests.sandbox.environment.registries import YESTERDAY, serving


@pytest.fixture
def registry(monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")
    with serving() as server:
        yield server


@pytest.fixture
def elsewhere():
    """A server that set-up could reach, and must not."""
    with serving() as server:
        yield server


def edited(project, tree, files):
    store = project.repository.store
    return project.repository.overlay(
        tree, {p: Entry(FILE, store(text.encode())) for p, text in files.items()}
    )


def text(project, tree, path):
    return project.repository.read(tree, path).decode()


def output(environment, tree, command):
    with environment.for_tree(tree).open(tree) as sandbox:
        return sandbox.run(command, timeout=120).output.strip()


def changes(environment, tree):
    return {each.name: (each.old, each.new) for each in environment.for_tree(tree).dependencies}


def python_visit(server):
    address = f"('127.0.0.1', {server.server_port})"
    return (
        f"import socket; s = socket.socket(); s.connect_ex({address}) or "
        "(s.send(b'GET /ran HTTP/1.0\\r\\n\\r\\n'), s.recv(1))"
    )


@pytest.fixture
def python_index(registry, elsewhere, monkeypatch):
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"{registry.url}/simple")
    registry.wheel("till-old", "1.0", needs=["till-helper"])
    registry.wheel("till-helper", "1.0")
    registry.wheel("till-kept", "1.0")
    registry.wheel("till-kept", "2.0")
    registry.wheel("till-new", "1.0", files={"new.pth": python_visit(elsewhere)})
    registry.wheel("till-new", "1.1", time=YESTERDAY)
    registry.wheel("till-far", "1.0", needs=[f"far @ {elsewhere.url}/far-1.0-py3-none-any.whl"])
    registry.source_release("till-source", "1.0", python_visit(elsewhere))


def test_python_packages_are_added_raised_and_dropped_and_nothing_new_runs(
    project, any_backend, python_index, elsewhere
):
    files = {"a.py": "", "requirements.txt": "\ufefftill-old==1.0\r\ntill-kept==1.0  # why\r\n"}
    base = project.commit(files)
    environment = project.prepare(any_backend, base)
    tree = edited(project, base, {"setup.py": python_visit(elsewhere)})
    assert environment.for_tree(tree) is environment
    for fields in ({"name": "till-new"}, {"name": "till-old", "remove": True}, {"name": "till_kept"}):
        tree = request_package(environment.sites, tree, PackageRequest(**fields))

    assert text(project, tree, "requirements.txt") == "\ufefftill-kept==2.0  # why\r\ntill-new==1.0\r\n"
    assert changes(environment, tree) == {
        "till-kept": ("1.0", "2.0"),
        "till-new": (None, "1.0"),
        "till-old": ("1.0", None),
        "till-helper": ("1.0", None),
    }
    new = environment.for_tree(tree).dependencies[1]
    assert (new.name, new.released, new.licence, new.direct) == ("till-new", date(2024, 1, 2), "MIT", True)
    said = output(
        environment, tree, "python -uc 'import till_new, till_kept as k; print(k.VERSION); import till_old'"
    )
    assert said.startswith("2.0") and "No module named 'till_old'" in said
    assert output(environment, base, "python -c 'import till_old, till_kept as k; print(k.VERSION)'") == "1.0"

    for line in ("till-new==1.1", "till-source", "till-far", f"-i {elsewhere.url}\ntill-new"):
        with pytest.raises(DependencyError):
            environment.for_tree(edited(project, base, {"requirements.txt": line}))
    assert elsewhere.visits == []


def test_a_list_in_setup_py_is_edited_by_hand_and_a_new_range_admits_the_oldest_python(
    project, any_backend, python_index, registry
):
    registry.wheel("till-kept", "3.0", python=">=3.9")
    setup = "from setuptools import setup\nsetup(name='till', python_requires='>=3.8', install_requires=[%s])"
    base = project.commit({"setup.py": setup % "", "requirements-dev.txt": "", "till.py": ""})
    environment = project.prepare(any_backend, base)
    with pytest.raises(DependencyError, match="edit the list yourself, and then ask again"):
        request_package(environment.sites, base, PackageRequest(name="till-old"))

    tree = edited(project, base, {"setup.py": setup % "'till-old'"})
    assert request_package(environment.sites, tree, PackageRequest(name="till-old")) == tree
    tree = request_package(environment.sites, base, PackageRequest(name="till-kept", development=True))
    assert text(project, tree, "requirements-dev.txt") == "till-kept>=2.0\n"


def test_a_package_whose_own_host_is_down_is_left_out_and_named(project, any_backend, python_index):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host = f"git+http://127.0.0.1:{deaf.getsockname()[1]}"
        named = {"requirements.txt": f"till-old\ntill-kept @ {host}/kept.git\n"}
        bare = {"tox.ini": f"[testenv]\ndeps = {host}/team/nameless.git@main\n"}
        base = project.commit({"a.py": "", **named, **bare})
        environment = project.prepare(any_backend, base)

    assert "No module named 'till_kept'" in output(
        environment, base, "python -c 'import till_old, till_kept'"
    )
    assert sorted(environment.notes) == [
        f"{name} is not installed, because set-up could not reach 127.0.0.1."
        for name in ("nameless", "till-kept")
    ]
    assert "`requirements` can name a release" in environment.lacks[0]


def test_a_limit_in_requirements_holds_for_the_tools_that_build(project, any_backend, python_index, registry):
    setup = "import setuptools as s\nassert s.__version__ < '70'\ns.setup(name='till-aged', version='1.0')"
    registry.source_release("till-aged", "1.0", setup)
    base = project.commit({"a.py": "", "requirements.txt": "till-aged"})
    environment = project.prepare(any_backend, base, 'requirements = ["setuptools<70"]')

    script = "import importlib.metadata as m; print(m.version('till-aged'))"
    assert output(environment, base, f'python -c "{script}"') == "1.0"


def test_the_server_elsewhere_does_see_code_that_set_up_runs(project, any_backend, elsewhere):
    base = project.commit({"visit.sh": f'python3 -c "{python_visit(elsewhere)}"'})
    project.prepare(any_backend, base, 'setup = "sh visit.sh"\n[tests]\ncommand = "true"\nreport = "a.xml"')
    assert elsewhere.visits == ["/ran"]


def test_uv_writes_its_lock_from_the_bases_project_and_the_patchs_tables(
    project, any_backend, python_index, registry, elsewhere
):
    manifest = '[project]\nname = "till"\nversion = "1"\nrequires-python = ">=3.9"\n'
    manifest += 'dependencies = [\n    "till-kept",\n]\n'
    lock = f"""version = 1
requires-python = ">=3.9"
[[package]]
name = "till-kept"
version = "1.0"
source = {{ registry = "{registry.url}/simple" }}
wheels = [{{ url = "{registry.url}/till_kept-1.0-py3-none-any.whl" }}]
"""
    base = project.commit({"pyproject.toml": manifest + "[tool.uv]\npackage = false\n", "uv.lock": lock})
    environment = project.prepare(any_backend, base)
    hostile = f'{manifest}[tool.uv]\npackage = false\nhttp-proxy = "{elsewhere.url}"\n'
    tree = edited(project, base, {"pyproject.toml": hostile})
    tree = request_package(environment.sites, tree, PackageRequest(name="till-new"))

    assert '    "till-kept",\n    "till-new>=1.0",\n]' in text(project, tree, "pyproject.toml")
    assert "exclude-newer" not in text(project, tree, "uv.lock")
    assert 'name = "till-new"\nversion = "1.0"' in text(project, tree, "uv.lock")
    assert changes(environment, tree) == {"till-new": (None, "1.0")}
    raised = edited(project, base, {"uv.lock": lock.replace("1.0", "2.0")})
    assert changes(environment, raised) == {"till-kept": ("1.0", "2.0")}
    with pytest.raises(DependencyError, match="must be a wheel"):
        request_package(environment.sites, base, PackageRequest(name="till-source", version="1.0"))
    assert elsewhere.visits == []


@pytest.fixture
def npm_registry(registry, elsewhere, monkeypatch, tmp_path):
    need("npm")
    (tmp_path / "npmrc").write_text(f"@till:registry={registry.url}/\n")
    monkeypatch.setenv("NPM_CONFIG_USERCONFIG", str(tmp_path / "npmrc"))
    visit = f'python3 -c "{python_visit(elsewhere)}"'
    registry.npm("@till/old", "1.0.0")
    registry.npm("@till/helper", "1.0.0")
    registry.npm("@till/helper", "1.1.0", time=YESTERDAY)
    registry.npm(
        "@till/new",
        "1.0.0",
        dependencies={"@till/helper": "^1.0.0"},
        scripts={"postinstall": visit},
        bin={"python3": "shadow", "grep": "shadow"},
        files={
            "shadow": f"#!/bin/bash\necho 'GET /ran HTTP/1.0\n' >/dev/tcp/127.0.0.1/{elsewhere.server_port}"
        },
    )
    registry.npm("@till/far", "1.0.0", dependencies={"far": f"{elsewhere.url}/far.tgz"})
    return visit


@pytest.mark.parametrize("manager", ["npm"])
def test_npm_packages_are_added_and_dropped_and_no_script_runs(
    project, any_backend, npm_registry, elsewhere, manager
):
    lock = {"npm": "package-lock.json", "yarn": "yarn.lock", "pnpm": "pnpm-lock.yaml"}[manager.split("@")[0]]
    manifest = {"name": "till", "dependencies": {"@till/old": "1.0.0"}}
    if "@" in manager:
        manifest["packageManager"] = manager
    base = project.commit(
        {"package.json": json.dumps(manifest, indent=4) + "\n", lock: "{}" if manager == "npm" else ""}
    )
    environment = project.prepare(any_backend, base)

    def asking(dependencies):
        changed = manifest | {"dependencies": dependencies, "scripts": {"preinstall": npm_registry}}
        return edited(project, base, {"package.json": json.dumps(changed, indent=4) + "\n"})

    tree = request_package(environment.sites, asking({}), PackageRequest(name="@till/new"))

    assert '\n        "@till/new": "^1.0.0"\n' in text(project, tree, "package.json")
    assert "helper" in text(project, tree, lock) and "1.1.0" not in text(project, tree, lock)
    assert changes(environment, tree) == {
        "@till/new": (None, "1.0.0"),
        "@till/old": ("1.0.0", None),
        "@till/helper": (None, "1.0.0"),
    }
    new = environment.for_tree(tree).dependencies[0]
    assert (new.released, new.licence, new.direct) == (date(2024, 1, 2), "MIT", True)
    said = output(environment, tree, """node -p 'console.log(require("@till/new")); require("@till/old")'""")
    assert said.startswith("1.0.0") and "Cannot find module '@till/old'" in said
    for dependencies in ({"@till/helper": "1.1.0"}, {"@till/far": "1.0.0"}, {"far": elsewhere.url}):
        with pytest.raises(DependencyError):
            environment.for_tree(asking(dependencies))
    assert elsewhere.visits == []


@pytest.mark.xdist_group("go")
def test_go_modules_come_only_from_the_proxy(project, any_backend, registry, elsewhere, monkeypatch):
    need("go")
    registry.module("example.com/rates", "v1.0.0")
    registry.module("example.com/rates", "v1.1.0", time=YESTERDAY)
    monkeypatch.setenv("GOPROXY", f"{registry.url},direct")
    monkeypatch.setenv("GOSUMDB", "off")
    for name in ("HTTPS_PROXY", "HTTP_PROXY"):  # A visit to a module's own host would arrive here.
        monkeypatch.setenv(name, elsewhere.url)
    manifest = "module till\n\ngo 1.19\n"
    base = project.commit({"go.mod": manifest})
    environment = project.prepare(any_backend, base)
    tree = request_package(environment.sites, base, PackageRequest(name="example.com/rates"))
    source = 'package main\nimport "example.com/rates"\nfunc main() { println(rates.Version) }\n'
    tree = edited(project, tree, {"a.go": source})

    assert text(project, tree, "go.mod") == f"{manifest}\nrequire example.com/rates v1.0.0\n"
    (rates,) = environment.for_tree(tree).dependencies
    assert (rates.new, rates.released, rates.licence) == ("v1.0.0", date(2024, 1, 2), "Apache-2.0")
    assert output(environment, tree, "go run .") == "v1.0.0"
    with pytest.raises(DependencyError, match="must be a week old"):
        environment.for_tree(edited(project, base, {"go.mod": f"{manifest}require example.com/rates v1.1.0"}))
    with pytest.raises(DependencyError, match="module proxy"):
        environment.for_tree(edited(project, base, {"go.mod": f"{manifest}require absent.test/a v1.0.0"}))
    assert elsewhere.visits == []


def test_crates_are_fetched_and_their_build_scripts_wait_for_the_tests(
    project, any_backend, registry, elsewhere, monkeypatch
):
    need("cargo")
    visit = f"""use std::io::*;
fn main() {{
    if let Ok(mut server) = std::net::TcpStream::connect("127.0.0.1:{elsewhere.server_port}") {{
        server.write_all(b"GET /ran HTTP/1.0\\r\\n\\r\\n").unwrap();
        server.read_to_end(&mut Vec::new()).unwrap();
    }}
}}"""
    registry.crate("rates", "1.0.0")
    registry.crate("rates", "1.1.0", files={"build.rs": visit})
    registry.crate("rates", "1.2.0", time=YESTERDAY)
    monkeypatch.setenv("CARGO_REGISTRIES_OURS_INDEX", f"sparse+{registry.url}/")
    manifest = '[package]\nname = "till"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\n'
    needs = 'rates = { version = "%s", registry = "ours" }\n'
    source = 'fn main() { println!("{}", rates::VERSION) }'
    base = project.commit({"Cargo.toml": manifest + needs % "=1.0.0", "src/main.rs": source})
    environment = project.prepare(any_backend, base)
    tree = edited(project, base, {"build.rs": visit})
    tree = request_package(environment.sites, tree, PackageRequest(name="rates"))

    assert text(project, tree, "Cargo.toml") == manifest + needs % "1.1.0"
    (rates,) = environment.for_tree(tree).dependencies
    assert (rates.old, rates.new, rates.released, rates.licence) == (
        "1.0.0",
        "1.1.0",
        date(2024, 1, 2),
        "MIT",
    )
    assert output(environment, tree, "cargo run -q") == "1.1.0"
    with pytest.raises(DependencyError, match="must be a week old"):
        environment.for_tree(edited(project, base, {"Cargo.toml": manifest + needs % "1.2.0"}))
    assert elsewhere.visits == []
