"""Which suites a repository has, and what its own files say that they need. No sandbox is started."""

import gc
import json
import textwrap
import weakref

import pytest

from sandbox.config import RepoConfig, parse_config
from sandbox.environment.declared.expressions import DUMMY_SECRET, fill, holds
from sandbox.environment.declared.shell import parse_script
from sandbox.environment.discover import Discovery, find_recipe
from sandbox.environment.files import Files
from sandbox.environment.setup import Subject
from sandbox.environment.written import write_recipe
from sandbox.languages.python.install.plan import make_plan
from sandbox.languages.python.install.project import read_project

PYTHON = {"requirements.txt": "six", "tests/test_a.py": "def test_a(): pass"}
CI = ".github/workflows/ci.yml"
WHOLE = """
on: [push]
env: {REGION: north, CODECOV_TOKEN: abc}
jobs:
  on-windows:
    runs-on: windows-latest
    steps: [{run: pytest, env: {REGION: wrong}}]
  test:
    runs-on: ${{ matrix.os }}
    strategy:
      matrix:
        os: [macos-14, ubuntu-latest]
        python: [3.10, "3.12"]
        include: [{python: "3.10", label: oldest}, {python: "3.13", label: newest}]
    services:
      db:
        image: postgres:16-alpine
        env: {POSTGRES_USER: shop, POSTGRES_PASSWORD: "${{ secrets.DB }}", POSTGRES_DB: shop_test}
        ports: ["5433:5432"]
      search: {image: "elasticsearch:8"}
    defaults: {run: {working-directory: api}}
    steps:
      - uses: ./.github/actions/install
        with: {python: "${{ matrix.python }}"}
      - uses: actions/setup-python@v5
        with: {python-version: "${{ matrix.python }}"}
      - if: runner.os == 'macOS'
        run: cp wrong .env
      - run: |
          echo "SAVED=yes" >> $GITHUB_ENV
          ruff check .
          poetry run alembic upgrade head  # the schema
      - run: poetry run coverage run -m pytest --ds=shop.test_settings
        env:
          LABEL: ${{ matrix.label }}
          PORT: ${{ job.services.db.ports[5432] }}
      - run: cp coverage.xml after.xml
"""
ACTION = """
inputs: {headers: {default: libpq-dev}}
runs:
  using: composite
  steps:
    - {shell: bash, run: "sudo apt-get install -y ${{ inputs.headers }} redis-server"}
"""


def recipe_of(project, files, config=""):
    return find_recipe(project.repository, project.commit(files), parse_config(config.encode()))


def workflow(*scripts):
    steps = [{"run": textwrap.dedent(script)} for script in scripts]
    return {CI: json.dumps({"on": "push", "jobs": {"test": {"runs-on": "ubuntu-latest", "steps": steps}}})}


def package(scripts, **more):
    return json.dumps({"scripts": scripts, **more})


def application(ci=WHOLE):
    return {
        **{f"api/{path}": text for path, text in PYTHON.items()},
        CI: ci,
        ".github/actions/install/action.yml": ACTION,
    }


@pytest.mark.parametrize("ci", [WHOLE, "\ufeff" + WHOLE.replace("\n", "\r\n")], ids=["clean", "windows"])
def test_the_linux_test_job_gives_the_recipe(project, ci):
    (suite,) = recipe_of(project, application(ci)).suites

    assert (suite.folder, suite.tests.command) == ("api", "python -m pytest --ds=shop.test_settings")
    assert suite.env == {"REGION": "north", "SAVED": "yes", "LABEL": "oldest", "PORT": "5432"}
    assert suite.project.versions == {"python": ["3.10", "3.12", "3.13"]}
    assert suite.project.packages == ("libpq",)
    assert [(step.folder, step.text) for step in suite.steps] == [("api", "alembic upgrade head")]
    database, cache = suite.services
    assert (database.version, database.port, database.hosts) == ("16", 5433, ("db",))
    assert (database.user, database.password, database.database) == ("shop", DUMMY_SECRET, "shop_test")
    assert cache.name == "redis"
    assert suite.absence == f"The tests run without elasticsearch:8, which {CI} has."


def test_the_configuration_wins(project):
    config = (
        '[[targets]]\nfolder = "api"\nservices = ["postgresql=15"]\nbefore_tests = []\nenv = {REGION = 7}'
    )
    (suite,) = recipe_of(project, application(), config).suites

    assert (suite.env["REGION"], suite.env["SAVED"], suite.steps) == ("7", "yes", ())
    assert [(each.version, each.user) for each in suite.services] == [("15", "shop")]


def test_a_server_that_before_tests_starts_is_not_started_twice(project):
    config = '[environment]\nbefore_tests = ["pg_ctl -D /tmp/db start"]'
    assert [each.name for each in recipe_of(project, application(), config).suites[0].services] == ["redis"]


def test_a_recipe_that_is_written_down_gives_the_same_suite(project):
    config = 'workflow = "solo"\n[tests]\ntest_timeout = 7'
    (first,) = recipe_of(project, application(), config).suites
    text = write_recipe(parse_config(config.encode()), [first])
    (second,) = recipe_of(project, {CI: None}, text).suites

    assert parse_config(text.encode()).workflow == "solo"
    assert (second.folder, second.tests, second.env) == (first.folder, first.tests, first.env)
    assert second.services == first.services
    assert second.before_tests == ("alembic upgrade head || true",)


COMPOSE = """
x-shared: &shared {environment: ["POSTGRES_PASSWORD=${WORD:-fallback}", "POSTGRES_DB=${NAME}"]}
services:
  db: {<<: *shared, image: "postgis/postgis:15-3.4", ports: ["127.0.0.1:6000:5432"]}
  queue: {image: rabbitmq}
  web: {build: ., depends_on: [db], environment: {MODE: test}}
"""


@pytest.mark.parametrize(
    ("script", "port", "env"),
    [
        ("docker compose -f ops/compose.yml up -d db\nmake test", 6000, {}),
        ("docker-compose -f ops/compose.yml run --rm -e A=b web pytest ..", None, {"MODE": "test", "A": "b"}),
    ],
)
def test_compose_gives_the_services_that_ci_starts(project, script, port, env):
    files = {"ops/compose.yml": COMPOSE, "ops/.env.example": "NAME=shop", "Makefile": "test:\n\t@pytest\n"}
    (suite,) = recipe_of(project, {**PYTHON, **files, **workflow(script)}).suites
    (database,) = suite.services

    assert (database.port, database.password, database.database) == (port, "fallback", "shop")
    assert (database.extensions, suite.env) == (("postgis",), env)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_image_that_runs_the_tests_says_what_is_installed(project, newline):
    dockerfile = """
        FROM python:3.12
        RUN cd ops && make
        RUN apt-get update \\
            # For the database.
            && apt-get install -y libpq-dev

        run --mount=type=cache,target=/root/.cache pip install -r needs/all.txt
        RUN mkdir /app && python manage.py collectstatic
    """
    files = {
        "compose.yml": "services: {web: {build: {context: ., dockerfile: ops/Localfile}}}",
        "ops/Localfile": textwrap.dedent(dockerfile).replace("\n", newline),
        "needs/all.txt": "pytest",
    }
    (suite,) = recipe_of(project, {**PYTHON, **files, **workflow("docker compose run web pytest")}).suites

    installs = [(each.folder, each.text) for each in suite.project.commands if each.purpose == "install"]
    assert installs == [("", "pip install -r needs/all.txt")]
    assert "libpq" in suite.project.packages
    assert not suite.before_tests


def test_a_named_environment_in_toxs_toml_runs_its_own_commands(project):
    files = {
        "pyproject.toml": '[tool.tox.env.unit]\ncommands = [["pytest", "-r", "s", "."]]',
        "browser/test_b.py": "def test_b(): pass",
    }
    recipe = recipe_of(project, {**PYTHON, **files, **workflow("pytest browser\ntox -e unit")})

    assert ([suite.tests.paths for suite in recipe.suites], list(recipe.not_run)) == ([[]], [])


def test_the_deployed_versions_count_where_nothing_else_names_one(project):
    dockerfile = "FROM --platform=linux/amd64 node:18-slim AS web\r\nFROM python:3.9-alpine\r\n"
    (suite,) = recipe_of(project, {**PYTHON, "Dockerfile": dockerfile, ".tool-versions": "nodejs 22"}).suites

    assert suite.project.versions == {"node": ["22"], "python": ["3.9"]}


def test_without_ci_the_devcontainer_and_mise_are_read(project):
    files = {
        ".devcontainer/devcontainer.json": '{ // ours\n"dockerComposeFile": "../c.yml", "service": "web",\n'
        '"runServices": ["web"], "containerEnv": {"URL": "http://a"},}',
        "c.yml": COMPOSE,
        "mise.toml": '[tools]\npython = "3.13"\n[env]\nLEVEL = 3',
    }
    (suite,) = recipe_of(project, {**PYTHON, **files}).suites

    assert suite.env == {"LEVEL": "3", "MODE": "test", "URL": "http://a"}
    assert (suite.project.versions, [each.hosts for each in suite.services]) == (
        {"python": ["3.13"]},
        [("db",)],
    )


def test_copilots_steps_add_to_any_job(project):
    steps = workflow("sudo apt install libpq-dev")[CI]
    files = {**PYTHON, **workflow("pytest"), ".github/workflows/copilot-setup-steps.yml": steps}
    assert recipe_of(project, files).suites[0].project.packages == ("libpq",)


@pytest.mark.parametrize(
    "text", ["{", "[" * 50_000, "jobs: 3", "jobs: {a: {steps: [3, {run: [1]}, {uses: 4}]}}"]
)
def test_a_malformed_workflow_says_nothing(project, text):
    (suite,) = recipe_of(project, {**PYTHON, CI: text}).suites
    assert (suite.folder, suite.project.ecosystem, suite.source) == ("", "python", "")


def test_scripts_that_call_each_other_end(project):
    files = {
        "package.json": package({"test": "npm test && npm test && npm test && npm test"}),
        "a.test.js": "",
    }
    assert [suite.project.ecosystem for suite in recipe_of(project, files).suites] == ["node"]


def test_every_suite_is_found_or_named(project):
    scripts = {
        "test": "npm run unit && run-s e2e:*",
        "unit": "jest",
        "e2e:api": "jest -c api.js",
        "e2e:ui": "cypress run",
    }
    files = {
        "backend/pyproject.toml": "",
        **{f"backend/tests/test_{name}.py": "" for name in "abc"},
        "backend/tests/fixtures/app/package.json": package({"test": "jest"}),
        "web/package.json": package(scripts),
        "web/a.test.js": "",
    }
    recipe = recipe_of(project, files)

    assert [(suite.name, suite.tests.command, suite.is_optional) for suite in recipe.suites] == [
        ("backend", None, False),
        ("web", "jest", True),
        ("web#2", "jest -c api.js", True),
    ]
    assert [(each.suite, each.folder) for each in recipe.not_run] == [("cypress in web/", "web")]

    chosen = recipe_of(project, {}, '[[targets]]\nfolder = "web"\ncommand = "jest"')
    assert [suite.tests.command for suite in chosen.suites] == ["jest"]
    assert [each.folder for each in chosen.not_run] == ["web", "backend", "web"]


def test_a_workspaces_packages_have_their_own_runners_and_one_installation(project):
    files = {
        "package.json": package({"test": "turbo run test"}),
        "pnpm-workspace.yaml": "packages: ['packages/*']",
        "packages/core/package.json": package({"test": "vitest run", "build": "tsc"}, name="core"),
        "packages/core/a.test.ts": "",
        "packages/cli/package.json": package({"test": "mocha"}, dependencies={"core": "workspace:*"}),
        "packages/cli/test/a.js": "",
    }
    cli, core = recipe_of(project, files).suites

    assert (cli.tests.runner, core.tests.runner) == ("mocha", "vitest")
    assert cli.project == core.project
    assert (cli.project.folder, cli.due_steps) == ("", [])
    assert [(step.folder, step.text) for step in cli.steps] == [("packages/core", "npm run build")]
    assert core.steps == ()

    _, core = recipe_of(project, {"turbo.json": '{"tasks": {"test": {"dependsOn": ["build"]}}}'}).suites
    assert [(step.folder, step.text) for step in core.steps] == [("packages/core", "npm run build")]


def test_tests_that_ci_leaves_out_are_named(project):
    files = {**PYTHON, "tests/unit/test_b.py": "", "tests/test_a.py": None, "tests/live/test_c.py": ""}
    recipe = recipe_of(project, {**files, **workflow("pytest -m 'not slow' tests/unit/test_b.py")})

    assert recipe.suites[0].tests.paths == ["tests/unit"]
    assert [each.suite for each in recipe.not_run] == ["pytest in tests/live/", "some marked tests"]


GROUPS = '[dependency-groups]\nmain = ["flask"]\nqa = ["pytest"]\ndev = ["ipython"]\n'


@pytest.mark.parametrize(
    ("files", "lines"),
    [
        (workflow("pip install --group main --group qa coveralls 'six==1'\npytest"), {"flask", "six"}),
        (workflow("uv run --group main pytest"), {"flask", "ipython"}),
        (
            workflow("cd tests && pip install -r ../ci/pins.txt\ncd ..\npytest") | {"ci/pins.txt": "pytest"},
            {"-r ci/pins.txt"},
        ),
        ({"pyproject.toml": GROUPS + '[tool.uv]\ndefault-groups = ["main", "qa"]'}, {"flask"}),
        (
            {
                "pyproject.toml": '[tool.uv.workspace]\nmembers = ["shop"]',
                "shop/pyproject.toml": '[build-system]\n[project]\nname = "shop"\n'
                '[project.optional-dependencies]\ntest = ["six"]\n[dependency-groups]\ndev = ["attrs"]',
            },
            {"-e ./shop", "six", "attrs"},
        ),
    ],
)
def test_python_installs_what_is_declared_by_any_name(project, files, lines):
    commit = project.commit({"pyproject.toml": GROUPS, "tests/test_a.py": "", **files})
    tree = Files(project.repository, commit)
    found = find_recipe(project.repository, commit, parse_config(b"")).suites[0].project
    plan = make_plan(Subject(project.repository, commit, tree, tree, found, None), read_project(tree))

    assert {line for need in plan.needs for line in need.lines} - {"pytest"} == lines


def test_a_script_is_read_as_its_commands():
    script = """
        export A=1; B="$A 2"
        (cd web && C=3 npm test | tee 'a;b.log') || echo failed
        if [ -f x ]; then cp x \\
            y; fi
        psql <<SQL
        create table a (b int);
        SQL
    """
    found = [(each.folder, each.words, each.guarded) for each in parse_script(script, "", {})]
    test, *_, database = parse_script(script, "", {})

    assert found == [
        ("web", ["npm", "test"], False),
        ("", ["echo", "failed"], True),
        ("", ["cp", "x", "y"], True),
        ("", ["psql"], False),
    ]
    assert test.env == {"A": "1", "B": "1 2", "C": "3"}
    assert "create table a (b int);" in database.text


def test_expressions():
    context = {"matrix": {"db": "MySQL", "fast": "false"}}

    assert (
        fill("${{ matrix.db == 'mysql' && 'root' || 'other' }}:${{ steps.a.outputs.b }}", context) == "root:"
    )
    assert holds("${{ !matrix.fast && (startsWith(matrix.db, 'my') || failure()) }}", context)
    assert not holds("matrix.db != 'mysql'", context)
    assert not holds("((", context)


def test_unittest_keeps_a_pattern_that_pytest_would_pass_over(project):
    ci = workflow("python -bb -m unittest discover -v Tests -p 't_*'")
    (suite,) = recipe_of(project, {"setup.py": "", "Tests/t_a.py": "", **ci}).suites

    assert suite.tests.runner == "unittest"
    assert suite.tests.command == "python -m unittest discover -s Tests -p 't_*'"


def test_a_second_run_against_a_server_that_cannot_be_had_is_named_and_not_tried(project):
    jobs = {
        "far": {"services": {"db": {"image": "cockroachdb/cockroach"}}, "steps": [{"run": "npx jest far"}]},
        "near": {"steps": [{"run": "sudo /etc/init.d/mysql start && npx jest"}]},
    }
    files = {"package.json": "{}", "a.test.js": "", CI: json.dumps({"on": "push", "jobs": jobs})}
    recipe = recipe_of(project, files)

    (suite,) = recipe.suites
    assert [(each.name, each.password) for each in suite.services] == [("mysql", "root")]
    assert [(each.suite, "cockroach" in each.reason) for each in recipe.not_run] == [("jest far", True)]


def test_nothing_keeps_a_trees_files_once_its_recipe_is_found(project):
    files = {"package.json": '{"workspaces": ["a"]}', "a/package.json": '{"scripts": {"test": "jest"}}'}
    discovery = Discovery(project.repository, project.commit({**files, "a/a.test.js": ""}), RepoConfig())
    assert [suite.folder for suite in discovery.recipe().suites] == ["a"]
    kept = weakref.ref(discovery.files)
    del discovery
    gc.collect()

    assert kept() is None
