"""Installing services and their data once, and starting them in each fresh sandbox."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sandbox.backends.interface import MIB, REPO, Limits, Sandbox, Spec
from sandbox.common.errors import SetupError
from sandbox.environment.packages import conda
from sandbox.environment.services.mongodb import MongoDB
from sandbox.environment.services.mysql import MySQL
from sandbox.environment.services.postgresql import PostgreSQL
from sandbox.environment.services.rabbitmq import RabbitMQ
from sandbox.environment.services.redis import Redis
from sandbox.environment.services.server import Server
from sandbox.environment.services.service import Service, ServiceName
from sandbox.environment.setup import log_end
from sandbox.environment.snapshots import Snapshots, bare

_SERVERS: dict[ServiceName, type[Server]] = {
    "postgresql": PostgreSQL,
    "redis": Redis,
    "mysql": MySQL,
    "mongodb": MongoDB,
    "rabbitmq": RabbitMQ,
}
_HOMES = "/tmp/agent-fix/services"
"""Each server's data lies here, in a folder named for its port."""
_TIMEOUT = 300
_ALLOWANCE = Limits(memory=512 * MIB, processes=256, disk=1024 * MIB)
"""What each service adds to a sandbox's limits."""


@dataclass(frozen=True)
class _Installed:
    server: Server
    prefix: conda.Prefix

    @property
    def version(self) -> str:
        return self.prefix.versions[self.server.package]

    @property
    def home(self) -> str:
        return f"{_HOMES}/{self.server.service.listens_on}"

    def script(self, body: str) -> str:
        return f'set -e\nPATH="{self.prefix.folder}/bin:$PATH"\nmkdir -p {self.home}\ncd {self.home}\n{body}'

    def describe(self) -> str:
        service = self.server.service
        place = " or ".join(f"{host}:{service.listens_on}" for host in ("localhost", *service.hosts))
        account = ", ".join(f"{name} {value}" for name, value in self.server.account().items() if value)
        return f"{self.server.title} {self.version} at {place}" + (f" ({account})" if account else "")


@dataclass(frozen=True)
class Services:
    """Those of one suite, ready to start."""

    _spec: Spec
    _installed: Sequence[_Installed] = ()
    _data: str = ""
    """The folder of each server's first data."""

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(each.server.service.name for each in self._installed))

    @property
    def summary(self) -> str:
        return ", ".join(each.describe() for each in self._installed)

    @property
    def key(self) -> str:
        return repr([(each.server.service, each.version) for each in self._installed])

    @property
    def notes(self) -> list[str]:
        return [
            f"{each.server.title} {each.version} stands in for version {release}, which conda-forge lacks."
            for each in self._installed
            if (release := _release(each.server.service)) and not f"{each.version}.".startswith(f"{release}.")
        ]

    def spec(self, limits: Limits, packages: Sequence[str] = ()) -> Spec:
        """For the tests' sandboxes. The limits are the tests' own, and each server gets room besides.

        So does one among the `packages`, which the tests start themselves.
        """
        count = len(self._installed) + sum(kind.package in packages for kind in _SERVERS.values())
        wider = Limits(
            memory=limits.memory + count * _ALLOWANCE.memory,
            cpus=limits.cpus,
            processes=limits.processes + count * _ALLOWANCE.processes,
            disk=limits.disk + count * _ALLOWANCE.disk,
        )
        return replace(self._spec, limits=wider)

    def start(self, sandbox: Sandbox) -> None:
        """Start all at once, and return when each answers. The tree must be in place, for its scripts."""
        for each in self._installed:
            seed = f"{self._data}/{each.server.service.listens_on}"
            serve = f"(cp -a {seed}/. . && {each.server.serve()}) >{each.home}.log 2>&1 &"
            _run(sandbox, each, f"{serve}\necho $! >{each.home}.pid", "did not start")
        for each in self._installed:
            wait = (
                f"until ({each.server.is_ready()}) &>/dev/null; do\n"
                f"kill -0 $(<{each.home}.pid) 2>/dev/null || {{ tail -n 30 {each.home}.log; exit 1; }}\n"
                "sleep 0.02; done"
            )
            _run(sandbox, each, f"{wait}\n{each.server.finish()}", "did not start")
            for path in each.server.service.scripts if each.server.client() else ():
                _run(sandbox, each, _run_scripts(each.server, path), f"could not be initialised by {path}")


def prepare_services(snapshots: Snapshots, spec: Spec, wanted: Iterable[Service]) -> Services:
    installed = [_install(snapshots, spec, service) for service in _one_for_each_port(wanted)]
    if not installed:
        return Services(spec)

    def initialise(sandbox: Sandbox, folder: str) -> str:
        for each in installed:
            snapshots.progress(f"Initialising {each.server.title}")
            lines = [each.server.initialise(), f"cp -a {each.home} {folder}/", f"mkdir -p {folder}/bin"]
            lines += [f"ln -sf {each.prefix.folder}/bin/{name} {folder}/bin/" for name in each.server.clients]
            _run(sandbox, each, "\n".join(lines), "could not be initialised")
        return ""

    programs = tuple(dict.fromkeys(each.prefix.layer for each in installed))
    facts = repr((programs, [(each.home, each.server.initialise()) for each in installed]))
    data, _ = snapshots.layer(replace(bare(spec), layers=programs), "services", facts, initialise)
    hosts = tuple(dict.fromkeys(host for each in installed for host in each.server.service.hosts))
    return Services(
        replace(spec, layers=(*spec.layers, *programs, data), hosts=hosts), installed, data.folder
    )


def _one_for_each_port(wanted: Iterable[Service]) -> list[Service]:
    """A sandbox has one address, so two containers of a kind on one port become one with both names."""
    by_port: dict[int, Service] = {}
    for service in wanted:
        first = by_port.get(service.listens_on)
        if first is None:
            by_port[service.listens_on] = service
        elif first.name == service.name:
            by_port[service.listens_on] = first.model_copy(update={"hosts": first.hosts + service.hosts})
        else:
            raise SetupError(
                f"The services {first.name} and {service.name} both want port {first.listens_on}."
            )
    return list(by_port.values())


def _install(snapshots: Snapshots, spec: Spec, service: Service) -> _Installed:
    kind = _SERVERS[service.name]
    release = _release(service)
    companions = kind.companions(service)
    versions = dict.fromkeys([release or kind.fallback, kind.fallback])
    choices = [[f"{kind.package}={each}" if each else kind.package, *companions] for each in versions]
    name = "-".join(filter(None, [service.name, release, *service.extensions]))
    prefix = conda.install(snapshots, spec, name, choices)
    return _Installed(kind(service, prefix.folder), prefix)


def _release(service: Service) -> str:
    return ".".join(service.version.split(".")[: _SERVERS[service.name].version_parts])


def _run_scripts(server: Server, path: str) -> str:
    """As the official images treat docker-entrypoint-initdb.d."""
    variables = shlex.join(f"{name}={value}" for name, value in server.script_variables().items())
    target = shlex.quote(f"{REPO}/{path}")
    return f"""export {variables}
for file in {target} {target}/*; do
    test -f "$file" || continue
    case $file in
        *.sql) {server.client()} <"$file" ;;
        *.sql.gz) gunzip -c "$file" | {server.client()} ;;
        *.sh) bash "$file" ;;
    esac
done"""


def _run(sandbox: Sandbox, installed: _Installed, body: str, problem: str) -> None:
    result = sandbox.run(installed.script(body), timeout=_TIMEOUT)
    if not result.ok:
        raise SetupError(f"{installed.server.title} {installed.version} {problem}.", log_end(result.output))
