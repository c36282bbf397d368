"""Node.js, Go and Cargo: real installs from private registries on loopback."""

import hashlib
import io
import json
import socket
import tarfile
import threading
import zipfile
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sandbox.environment.files import Files
from sandbox.languages.node.install.addresses import Detour
from sandbox.languages.node.install.managers import choose_manager
from sandbox.languages.node.install.versions import tested_majors as pinned_majors
from sandbox.languages.node.install.versions import usual_major
from tests.conftest import need

TOKEN = "planted-t0ken-of-the-registry"


class Registry(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.pages.get(self.path.replace("%2f", "/").replace("%2F", "/"))
        locked = self.server.locked and TOKEN not in self.headers.get("Authorization", "")
        status, body = (401, b"") if locked else (404, b"") if body is None else (200, body)
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def registry(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server:
        server.pages, server.locked, server.url = {}, True, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.setenv(name, "127.0.0.1")
        yield server
        server.shutdown()


def tarball(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as tar:
        for path, text in files.items():
            member = tarfile.TarInfo(path)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


def output(environment, tree, command):
    with environment.open(tree) as sandbox:
        assert (
            sandbox.run(f"env | grep -F {TOKEN}; grep -rlsF {TOKEN} /env /repo /tmp ~", timeout=60).output
            == ""
        )
        return sandbox.run(command, timeout=120).output.strip()


@pytest.mark.parametrize("manager", ["npm", "yarn@1.22.22"])
def test_node_workspaces_lead_to_each_trees_own_packages(
    project, any_backend, registry, manager, monkeypatch, tmp_path
):
    need("npm")
    about = {"name": "@till/private", "version": "1.0.0"}
    archive = tarball({"package/package.json": json.dumps(about), "package/index.js": "module.exports = 40"})
    dist = {"tarball": f"{registry.url}/private.tgz", "shasum": hashlib.sha1(archive).hexdigest()}
    listing = {**about, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": about | {"dist": dist}}}
    registry.pages = {"/@till/private": json.dumps(listing).encode(), "/private.tgz": archive}
    host = registry.url.removeprefix("http:")
    (tmp_path / "npmrc").write_text(f"@till:registry={registry.url}/\r\n{host}/:_authToken=${{OURS}}\r\n")
    monkeypatch.setenv("NPM_CONFIG_USERCONFIG", str(tmp_path / "npmrc"))
    monkeypatch.setenv("OURS", TOKEN)
    root = {"private": True, "workspaces": ["packages/*"], "dependencies": {"@till/private": "1.0.0"}}
    base = project.commit(
        {
            "package.json": json.dumps(root | ({"packageManager": manager} if "@" in manager else {})),
            "packages/own/package.json": '{"name": "@till/own", "version": "1.0.0"}',
            "packages/own/index.js": "module.exports = 1",
        }
    )
    environment = project.prepare(any_backend, base)
    changed = project.commit({"packages/own/index.js": "module.exports = 2"})

    assert f"installed by {manager.partition('@')[0]}" in environment.summary
    assert (
        output(environment, changed, """node -p 'require("@till/private") + require("@till/own")'""") == "42"
    )


def test_cargo_compiles_dependencies_once_and_each_trees_own_code_again(
    project, any_backend, registry, monkeypatch
):
    need("cargo")
    manifest = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    crate = tarball(
        {
            "rates-1.0.0/Cargo.toml": manifest.format("rates"),
            "rates-1.0.0/src/lib.rs": "pub const A: u8 = 40;",
        }
    )
    entry = {
        "name": "rates",
        "vers": "1.0.0",
        "deps": [],
        "features": {},
        "cksum": hashlib.sha256(crate).hexdigest(),
    }
    registry.pages = {
        "/config.json": json.dumps({"dl": f"{registry.url}/dl", "auth-required": True}).encode(),
        "/ra/te/rates": json.dumps(entry).encode(),
        "/dl/rates/1.0.0/download": crate,
    }
    monkeypatch.setenv("CARGO_REGISTRIES_OURS_INDEX", f"sparse+{registry.url}/")
    monkeypatch.setenv("CARGO_REGISTRIES_OURS_TOKEN", TOKEN)
    test = "#[test] fn sum() { assert_eq!(rates::A + %d, 42); }"
    needs = '[dependencies]\nrates = { version = "1", registry = "ours" }\n'
    base = project.commit({"Cargo.toml": manifest.format("till") + needs, "src/lib.rs": test % 1})
    environment = project.prepare(any_backend, base)
    said = output(environment, project.commit({"src/lib.rs": test % 2}), "cargo test -p till --lib")

    assert "1 passed" in said, said
    assert "Compiling rates" not in said


@pytest.mark.xdist_group("go")
def test_go_modules_come_from_the_hosts_proxy(project, any_backend, registry, monkeypatch):
    need("go")
    module, archive = "module example.com/rates\n", io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("example.com/rates@v1.0.0/go.mod", module)
        files.writestr("example.com/rates@v1.0.0/a.go", "package rates\nconst A = 40\n")
    parts = {"info": b'{"Version": "v1.0.0"}', "mod": module.encode(), "zip": archive.getvalue()}
    registry.pages = {f"/example.com/rates/@v/v1.0.0.{kind}": body for kind, body in parts.items()}
    registry.locked = False  # Go sends credentials over HTTPS only.
    monkeypatch.setenv("GOPROXY", registry.url)
    monkeypatch.setenv("GOSUMDB", "off")
    base = project.commit({"go.mod": "module till\ngo 1.19\nrequire example.com/rates v1.0.0\n"})
    environment = project.prepare(any_backend, base)
    changed = project.commit({"a.go": 'package till\nimport "example.com/rates"\nvar B = rates.A\n'})

    assert output(environment, changed, "go build -mod=mod ./... && echo built").endswith("built")


@pytest.mark.parametrize(
    ("files", "major"),
    [
        ({}, 22),
        ({".nvmrc": "v18.19.0\n"}, 18),
        ({".nvmrc": "lts/*", "package.json": '{"engines": {"node": "^18.12 || ^20"}}'}, 20),
        ({"package.json": '{"engines": {"node": ">= 24.1"}}'}, 24),
        ({"package.json": '{"engines": {"node": ">=14 <20"}}'}, 18),
    ],
)
def test_the_node_that_a_project_asks_for(project, files, major):
    tree = Files(project.repository, project.commit(files))
    assert [*pinned_majors(tree, tree, []), usual_major(tree, date(2025, 6, 1))][0] == major


@pytest.mark.parametrize(
    ("files", "package", "first"),
    [
        ({"package-lock.json": "{}"}, None, "npm ci"),
        ({"pnpm-lock.yaml": "lockfileVersion: '6.0'"}, "pnpm@8", "pnpm install --frozen-lockfile"),
        ({"yarn.lock": "__metadata:\n"}, "@yarnpkg/cli-dist@4", "yarn install --immutable"),
        ({}, None, "npm install --before 2025-06-01"),
    ],
)
def test_the_package_manager_follows_the_lock(project, files, package, first):
    manager = choose_manager(Files(project.repository, project.commit(files)), date(2025, 6, 1))
    assert (manager.package, next(iter(manager.attempts))) == (package, first)


def test_a_node_package_whose_own_host_is_down_has_a_stand_in_or_is_left_out(project, any_backend, registry):
    need("npm")
    about = {"name": "@till/known", "version": "1.0.0", "scripts": {"install": "echo 0 >index.js"}}
    archive = tarball({"package/package.json": json.dumps(about), "package/index.js": "module.exports = 40"})
    dist = {"tarball": f"{registry.url}/known.tgz", "shasum": hashlib.sha1(archive).hexdigest()}
    listing = {**about, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": about | {"dist": dist}}}
    registry.pages = {"/@till/known": json.dumps(listing).encode(), "/known.tgz": archive}
    registry.locked = False
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        far = f"http://127.0.0.1:{deaf.getsockname()[1]}/far.tgz"
        manifest = {"dependencies": {"@till/known": far, "@till/unknown": far}}
        settings = f"fetch-retries=0\n@till:registry={registry.url}/"
        base = project.commit({"package.json": json.dumps(manifest), ".npmrc": settings})
        environment = project.prepare(any_backend, base)

    assert output(environment, base, """node -p 'require("@till/known")'""") == "40"
    assert environment.notes == [
        "@till/known comes from the package index, because set-up could not reach 127.0.0.1.",
        "@till/unknown is not installed, because set-up could not reach 127.0.0.1.",
    ]


def test_what_comes_from_a_host_is_known_however_it_is_written(project):
    gone = {
        "a": "github:o/a#v1",
        "b": "o/b",
        "c": "git+ssh://git@github.com/o/c.git",
        "d": "git@github.com:o/d",
    }
    kept = {"e": "^1.0.0", "f": "file:../f", "g": "npm:@o/g@1", "h": "https://hub.com/h.tgz", "i": "../i"}
    manifest = {"dependencies": gone | kept, "overrides": {"j": "o/j", "k": {"l": "1"}}}
    locked = {"node_modules/e": {"resolved": "https://example.com/e.tgz"}}
    lock = {"packages": locked | {"node_modules/j": {"resolved": "git+ssh://git@github.com/o/j.git#1"}}}
    example = {"examples/one/package.json": json.dumps({"dependencies": {"e": "o/e"}})}
    base = project.commit(
        {"package.json": json.dumps(manifest), "package-lock.json": json.dumps(lock), **example}
    )
    files = Files(project.repository, base)
    detour = Detour(files, files.entries, ["codeload.github.com"])

    assert detour.left_out == dict.fromkeys([*gone, "The override of j"], "github.com")
    assert {path: json.loads(content) for path, content in detour.changed.items()} == {
        "package.json": {"dependencies": kept, "overrides": {"k": {"l": "1"}}},
        "package-lock.json": {"packages": locked},
    }


@pytest.mark.parametrize(
    ("locked", "path"),
    [
        ("https://mirror.example/six/-/six-1.0.0.tgz", "six/-/six-1.0.0.tgz"),
        ("http://mirror.example:8081/api/npm/all/@a/b/-/@a/b-2.0.0-rc.1.tgz", "@a/b/-/b-2.0.0-rc.1.tgz"),
        ("https://mirror.example/@a/b/download/@a/b-1.0.0.tgz?cache=0", "@a/b/-/b-1.0.0.tgz"),
    ],
)
@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("yarn.lock", '  resolved "{}#' + "0a" * 20 + '"\n'),
        ("yarn.lock", '  resolved "{}"\r\n  integrity sha512-a\r\n'),
        ("package-lock.json", '"resolved": "{}",\n  "integrity": "sha512-a",\n'),
    ],
)
def test_a_locks_mirror_that_is_down_gives_way_to_the_registry(project, locked, path, name, entry):
    elsewhere = entry.format("https://other.example/c/-/c-1.0.0.tgz")
    unchecked = '  resolved "https://mirror.example/private/-/private-1.0.0.tgz"\n'
    lock = entry + elsewhere + unchecked
    files = Files(project.repository, project.commit({name: lock.format(locked)}))
    detour = Detour(files, files.entries, ["mirror.example"])

    rewritten = lock.format(f"https://registry.npmjs.org/{path}").replace("\r\n", "\n")
    assert detour.changed == {name: rewritten}
    assert not detour.left_out
