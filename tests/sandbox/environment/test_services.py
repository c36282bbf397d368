"""Services as data, and PostgreSQL and Redis for real. tests/benchmarks/sandboxes.py starts the others."""

from contextlib import ExitStack, closing
from uuid import uuid4

import pytest

from sandbox.backends.interface import LIMITS, Spec
from sandbox.common.errors import SetupError
from sandbox.environment.packages.install import add_packages
from sandbox.environment.services.service import Service, parse_service, service_from_apt, service_from_image
from sandbox.environment.services.start import Services, prepare_services
from sandbox.environment.snapshots import Snapshots
from tests.sandbox.backends.helpers import run, say
from tests.sandbox.environment.registries import serving

WANTED = [
    Service(
        name="postgresql",
        version="16",
        port=5433,
        hosts=("db",),
        user="shop-app",
        password="it's $ecret",
        database="shop",
        scripts=("db",),
    ),
    Service(name="redis", hosts=("cache",), password="open sesame"),
]
PSQL = "psql -h db -p 5433 -U shop-app -d shop -tAq -c"
REDIS = "redis-cli -h cache"
PASSWORDS = {"PGPASSWORD": WANTED[0].password, "REDISCLI_AUTH": WANTED[1].password}


def test_each_sandbox_has_databases_of_its_own_and_no_network(backend):
    with closing(backend.fleet(uuid4().hex)) as fleet, ExitStack() as stack:
        snapshots = Snapshots(fleet, f"test-{uuid4().hex[:8]}")
        services = prepare_services(snapshots, add_packages(snapshots, Spec(), []), WANTED)
        assert services.names == ["postgresql", "redis"]
        assert services.summary.startswith("PostgreSQL 16.")

        def started(script):
            sandbox = stack.enter_context(fleet.start(services.spec(LIMITS["strict"])))
            sandbox.write("db/1.sql", script)
            services.start(sandbox)
            return sandbox

        one = started(b"CREATE EXTENSION pg_trgm; CREATE TABLE sales (amount int);")
        say(one, f"{PSQL} 'INSERT INTO sales VALUES (7)' && {REDIS} set sold 7", env=PASSWORDS)
        other = started(b"CREATE TABLE sales (amount int);")
        assert run(one, "sleep 60", timeout=0.1).timed_out  # That ends no service.

        counts = f"{PSQL} 'SELECT count(*) FROM sales'; {REDIS} dbsize"
        assert say(one, counts, env=PASSWORDS) == "1\n1"
        assert say(other, counts, env=PASSWORDS) == "0\n0"
        assert "authentication failed" in run(one, f"{PSQL} 'SELECT 1'", env={"PGPASSWORD": "wrong"}).output
        host = stack.enter_context(serving())
        for sandbox in (one, other):
            assert "refused" in run(sandbox, f": </dev/tcp/127.0.0.1/{host.server_port}").output
            assert say(sandbox, "tail -n +2 /proc/net/route") == ""
        with pytest.raises(SetupError, match="could not be initialised by db") as failure:
            started(b"NOT SQL;")
        assert "syntax error" in failure.value.log


@pytest.mark.parametrize(
    ("image", "variables", "command", "fields"),
    [
        ("postgres", {}, "", {"name": "postgresql"}),
        (
            "mirror.test:5000/postgis/postgis:16-3.4@sha256:abc",
            {"POSTGRES_USER": "a", "POSTGRES_PASSWORD": "b", "POSTGRES_DB": "c", "REDIS_PASSWORD": "d"},
            "postgres -c config_file=/etc/pg.conf -c max_connections=200",
            {
                "name": "postgresql",
                "version": "16",
                "user": "a",
                "password": "b",
                "database": "c",
                "extensions": ["postgis"],
                "arguments": ["-c", "max_connections=200"],
            },
        ),
        (
            "pgvector/pgvector:0.8.0-pg17",
            {"POSTGRES_PASSWORD": "b", "POSTGRES_HOST_AUTH_METHOD": "trust"},
            "",
            {"name": "postgresql", "version": "17", "extensions": ["vector"]},
        ),
        ("mariadb:11.4", {"MARIADB_ROOT_PASSWORD": "a"}, "", {"name": "mysql", "root_password": "a"}),
        (
            "rabbitmq:3-management",
            {"RABBITMQ_DEFAULT_PASS": "a"},
            "",
            {"name": "rabbitmq", "version": "3", "password": "a"},
        ),
        ("redis:7", {}, "redis-server --sentinel", None),
        ("postgres", {"POSTGRES_DB": "a`; DROP"}, "", None),
        ("mongo-express", {}, "", None),
    ],
)
def test_a_container_becomes_a_service(image, variables, command, fields):
    assert service_from_image(image, variables, command=command.split()) == (fields and Service(**fields))


def test_a_service_by_its_name_or_by_debians():
    postgis = Service(name="postgresql", version="16", extensions=("postgis",))
    assert parse_service("postgis=16") == postgis
    assert service_from_apt("postgresql-16-postgis-3") == postgis
    assert service_from_apt("postgresql-client") is None
    for text in ("oracle", "redis=latest", "far.test/redis"):
        with pytest.raises(ValueError, match="one of postgresql, redis"):
            parse_service(text)


def test_a_server_that_the_tests_start_themselves_gets_a_services_room():
    def disk(*packages):
        return Services(Spec()).spec(LIMITS["default"], packages).limits.disk

    assert disk("libpq") == LIMITS["default"].disk
    assert disk("libpq", "mongodb") == LIMITS["default"].disk + 2**30
