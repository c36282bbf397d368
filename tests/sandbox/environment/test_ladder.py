"""Symptoms, the changes that a model may make, and the ladder that tries both."""

import sys
from contextlib import closing
from types import SimpleNamespace
from uuid import uuid4

import pytest
from pydantic import ValidationError

from sandbox.config import RepoConfig, parse_config
from sandbox.environment.changes import Changes
from sandbox.environment.diagnosis import explain, last_error, needs_internet
from sandbox.environment.discover import Discovery
from sandbox.environment.remedies import Evidence, remedies
from sandbox.ladder import Ladder
from tests.conftest import need


@pytest.mark.parametrize(
    ("output", "said"),
    [
        ("KeyError: 'API_TOKEN'", 'The variable API_TOKEN is not set: add `env = { API_TOKEN = "..." }`'),
        (
            "E   1 validation error for Settings\nE   bot_token\nE     Field required [type=missing]",
            "BOT_TOKEN",
        ),
        ("ImproperlyConfigured: Set the DATABASE_URL environment variable", "DATABASE_URL is not set"),
        ("Error: connect ECONNREFUSED 127.0.0.1:6379", '`services = ["redis"]`'),
        ('psycopg.OperationalError: server at "::1", port 5544 failed: Connection refused', "port = 5544"),
        ('psycopg2.OperationalError: could not translate host name "db" to address', 'hosts = ["db"]'),
        ('FATAL:  database "shop" does not exist', 'database = "shop"'),
        ("fatal error: libpq-fe.h: No such file or directory", '`packages = ["libpq"]`'),
        ('server on socket "/var/run/postgresql/.s.PGSQL.5432" failed', 'PGHOST = "localhost"'),
        ("ModuleNotFoundError: No module named 'yaml'", "yaml cannot be imported"),
    ],
)
def test_a_symptom_names_its_cause_and_the_line_that_supplies_it(output, said):
    assert said in explain([output])


def test_what_is_not_a_symptom():
    assert (
        explain(["AssertionError: assert 1 == 2", "KeyError: 'name'", "ECONNREFUSED 127.0.0.1:8080"]) is None
    )


def test_a_host_that_set_up_cannot_reach_is_named():
    log = "fatal: unable to access 'https://git.example.com/a.git/': Could not resolve host: git.example.com"
    assert "could not reach git.example.com." in explain([log], installing=True)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("NameResolutionError: Failed to resolve 'api.example.com'", True),
        ("TypeError: fetch failed: getaddrinfo EAI_AGAIN api.example.com", True),
        (
            "redis.ConnectionError: Error -3 connecting to cache:6379. Temporary failure in name resolution",
            False,
        ),
        ("dns.resolver.NoResolverConfiguration: cannot open /etc/resolv.conf", True),
        ("AssertionError", False),
    ],
)
def test_a_missing_service_is_not_the_internet(message, expected):
    assert needs_internet(SimpleNamespace(message=message, details="")) is expected


@pytest.mark.parametrize(
    "fields",
    [
        {"requirements": ["six @ https://example.com/six.whl"]},
        {"requirements": ["--index-url=https://example.com"]},
        {"requirements": ["./local"]},
        {"requirements": ["local.tar.gz"]},
        {"requirements": ["six\n-e ."]},
        {"packages": ["other::libpq"]},
        {"groups": ["a; b"]},
        {"folder": "../other"},
        {"env": {"LD_PRELOAD": "/repo/a.so"}},
        {"env": {"A B": "c"}},
        {"setup": ["make"]},
    ],
)
def test_a_models_changes_hold_no_address_path_or_command_for_set_up(fields):
    with pytest.raises(ValidationError):
        Changes.model_validate(fields)


def test_the_variables_of_an_example_bring_the_service_that_they_address(project):
    example = "MONGODB_URL=mongodb://127.0.0.1:27017/shop\nCACHE_URL=redis://cache.example.com"
    base = project.commit({**javascript("api", 1, ""), ".env.example": example})
    discovery = Discovery(project.repository, base, RepoConfig())
    evidence = Evidence("Error: MONGODB_URL is required", is_broken=True)
    first, second, *_ = remedies(discovery, discovery.recipe().suites[0], evidence)

    assert [(each.name, each.database) for each in first.changes.services] == [("mongodb", "shop")]
    assert (second.changes.env, second.changes.services) == (first.changes.env, [])


@pytest.mark.parametrize(
    ("path", "module"),
    [("shop/settings/test.py", "shop.settings.test"), ("shop/tests/test_settings.py", None)],
)
def test_a_django_project_is_tried_with_its_settings_for_tests(project, path, module):
    base = project.commit({"manage.py": "", "requirements.txt": "django", "shop/tests.py": "", path: ""})
    discovery = Discovery(project.repository, base, RepoConfig())
    first, *_ = remedies(discovery, discovery.recipe().suites[0], Evidence("AssertionError", is_broken=True))

    assert first.changes.env.get("DJANGO_SETTINGS_MODULE") == module


def javascript(folder, count, body):
    tests = "".join(f"require('node:test')('t{n}', () => {{ {body} }});\n" for n in range(count))
    return {f"{folder}/package.json": '{"scripts": {"test": "node --test"}}', f"{folder}/a.test.js": tests}


def workflow_in_api(steps):
    return f"on: push\ndefaults: {{run: {{working-directory: api}}}}\njobs: {{test: {{steps: {steps}}}}}"


@pytest.fixture
def ladder(project, any_backend, tmp_path):
    need("npm")
    with closing(any_backend.fleet(uuid4().hex)) as fleet:

        def make(base, said, settings=""):
            options = {"namespace": project.namespace, "cache": tmp_path / "cache", "progress": said.append}
            return Ladder(fleet, project.repository, base, parse_config(settings.encode()), **options)

        yield make


def test_a_rule_mends_one_suite_and_another_is_left_out_by_name(project, ladder):
    wants = "if (process.env.SHOP_MODE !== 'demo') throw new Error('SHOP_MODE is not set')"
    files = javascript("api", 2, wants) | javascript("web", 1, "throw new Error('no')")
    base = project.commit({**files, "api/.env.example": "SHOP_MODE=demo"})
    gate, environment = ladder(base, []).climb().ready()

    assert (gate.health().passed, gate.health().problem) == (2, None)
    assert [(each.folder, each.reason) for each in environment.not_run] == [("web", "No test passes.")]

    said = []
    again, _ = ladder(base, said).climb().ready()
    assert (again.health().passed, said) == (2, [])


@pytest.mark.parametrize(("built", "runs", "passed"), [("dist", 2, 3), ("other", 1, 2)])
def test_a_long_suite_runs_again_only_for_a_remedy_that_helps(
    project, ladder, monkeypatch, built, runs, passed
):
    monkeypatch.setattr("sandbox.ladder.LONG_SUITE", 0)
    steps = f"[{{run: 'install -D /dev/null {built}/a.js'}}, {{run: npm test}}]"
    files = javascript("api", 2, "") | {
        "api/b.test.js": "require('node:test')('b', () => { require('./dist/a.js') });",
        ".github/workflows/ci.yml": workflow_in_api(steps),
    }
    said = []
    gate, _ = ladder(project.commit(files), said).climb().ready()

    assert "Trying again with the project's build" in said
    assert (said.count("Running the suite in api on the base"), gate.health().passed) == (runs, passed)


def test_a_set_up_that_failed_is_not_repeated_for_a_remedy_that_changes_nothing(project, ladder):
    base = project.commit({"requirements.txt": "./absent", "test_a.py": ""})
    # With a configured version, the best interpreter is the first one whichever releases the machine has.
    settings = f'[environment]\npython = "3.{sys.version_info.minor}"'
    said = []

    assert "could not be installed" in ladder(base, said, settings).climb().problem
    assert said == ["Setting up the environment", "Trying again with the toolchain's best version"]


def test_a_step_that_fails_and_a_package_that_cannot_be_had_are_named_as_causes(project, ladder):
    steps = "[{run: 'apt install slapd'}, {run: 'cp settings.example settings.json'}, {run: npm test}]"
    files = javascript("api", 11, "throw new Error('no')") | {
        ".github/workflows/ci.yml": workflow_in_api(steps)
    }
    problem = ladder(project.commit(files), []).climb().problem

    assert "CI's step `cp settings.example settings.json` failed in the sandbox. cp: cannot stat" in problem
    assert "The tests run without slapd, which .github/workflows/ci.yml has. What conda-forge has" in problem


def test_a_models_changes_are_judged_kept_and_offered(project, ladder):
    body = "require('assert').ok(require('fs').existsSync('/tmp/ready'))"
    files = javascript("api", 11, body) | {"api/b.test.js": "require('node:test')('b', () => {});"}
    base = project.commit(files)
    first = ladder(base, [])
    assert "11 of 12 tests fail" in first.climb().problem
    with first.open() as sandbox:
        assert sandbox.run("test -f api/a.test.js && node --version", timeout=60).ok

    assert "may not leave tests out" in first.attempt(Changes(before_tests=[": >a.test.js"])).problem
    mended = first.attempt(Changes(before_tests=["touch /tmp/ready"]))
    assert (mended.problem, mended.repaired, mended.collected) == (None, True, 12)
    assert parse_config(mended.settings.encode()).targets[0].before_tests == ["touch /tmp/ready"]

    later = ladder(base, []).climb()
    assert (later.problem, later.repaired) == (None, True)


def test_the_error_is_quoted_and_not_its_footnote():
    log = "E   ProgrammingError: no table\nE   (Background on this error at: http://example.com)\n"
    assert last_error(log) == "E   ProgrammingError: no table"
