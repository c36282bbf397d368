"""What each of a job's commands is for, once the wrappers and scripts around it are opened up."""

import re
from collections.abc import Iterable
from dataclasses import replace

from sandbox.environment.declared.compose import Compose, default_files
from sandbox.environment.declared.job import Job
from sandbox.environment.declared.servers import container_service, named_service, published_port
from sandbox.environment.declared.shell import Command, Purpose
from sandbox.environment.declared.tasks import just_commands, make_commands
from sandbox.environment.files import Files
from sandbox.languages.ecosystems import ECOSYSTEMS

_MAX_DEPTH = 8
_MAX_OPENED = 300
"""Scripts for one step. They can call each other without end."""
_WRAPPERS = ("env", "time", "nice", "exec", "xvfb-run", "nohup", "sudo")
_TASK_RUNNERS = {"make": make_commands, "just": just_commands}
_SERVERS = ("redis-server", "mongod", "mysqld", "pg_ctl", "pg_ctlcluster", "rabbitmq-server")
_SERVICE_MANAGER = re.compile(r"(systemctl|service)$|/etc/init\.d/")
_COMPOSE_VALUES = ("-f", "--file", "-p", "--project-name", "--env-file", "--profile", "--project-directory")
_DOCKER_VALUES = (
    *("-e", "--env", "-p", "--publish", "-v", "--volume", "--name", "--network", "-u", "--user", "-w"),
    *(
        "--workdir",
        "--entrypoint",
        "--health-cmd",
        "--health-interval",
        "--health-timeout",
        "--health-retries",
    ),
)
_PREPARES = ("cp", "ln", "mkdir", "touch", "psql", "createdb", "createuser", "mysql", "mongosh")
_WRITES = ("echo", "printf", "cat")
_NEVER_REPLAYED = re.compile(
    r"git|gh|curl|wget|docker.*|podman|apt.*|dpkg.*|add-apt-repository|brew|snap|systemctl|service|sleep|exit|set"
    r"|ls|df|du|pwd|which|type|command|tree|find|grep|head|tail|jq|test|\[+|true|false|:|rm|mv|sed|chown|kill|wait|trap"
    r"|source|\.|read|local|return|shift|unset|ulimit|sysctl|printenv|aws|gcloud|az|ssh|nc|pg_isready|pre-commit"
    r"|codecov|coveralls|shellcheck|wait-for.*|dockerize"
)
_OUTSIDE = re.compile(r"GITHUB_|RUNNER_|(?<![\w.])/(etc|usr|var|opt|home)/|--version|--help")


def add_commands(job: Job, files: Files, commands: Iterable[Command]) -> None:
    """Add them to the job, with the packages and services that they speak of."""
    reader = _Reader(job, files)
    job.commands += [each for command in commands for each in reader.read(command, _MAX_DEPTH)]


class _Reader:
    def __init__(self, job: Job, files: Files) -> None:
        self._job = job
        self._files = files
        self._opened = 0

    def read(self, command: Command, depth: int) -> list[Command]:
        if not command.words or not depth or self._opened > _MAX_OPENED:
            return []
        inner = self._inside(command)
        if inner is None:
            return [_with_purpose(command)]
        self._opened += 1
        found = [each for part in inner for each in self.read(part, depth - 1)]
        # A script that only prepares or builds runs better whole than in the pieces that can be read.
        is_plain = all(each.purpose in ("prepare", "build", "other") for each in found)
        if is_plain and self._is_script(command) and not any(map(self._inside_by_language, inner)):
            purposes = {each.purpose for each in found} - {"other"}
            purpose: Purpose = "build" if "build" in purposes else "prepare"
            return [replace(command, purpose=_if_replayable(command, purpose))] if purposes else []
        return found

    def _is_script(self, command: Command) -> bool:
        return command.program == "make" or bool(self._script_path(command))

    def _script_path(self, command: Command) -> str | None:
        named = command.operands()[:1] if command.program in ("bash", "sh") else command.words[:1]
        for path in map(command.path, named):
            if path.endswith(".sh") or re.match(r"#!.*\b(ba)?sh\b", self._files.text(path)):
                return path
        return None

    def _inside(self, command: Command) -> list[Command] | None:
        """The commands that this one runs, or None if it does the work itself."""
        program = command.program
        if program == "sudo" and "postgres" in command.values("-u"):
            command = replace(command, env={**command.env, "PGUSER": "postgres", "PGHOST": "localhost"})
        if program in _WRAPPERS:
            return [command.after(1, ("-u", "-n", "-s"))]
        if program == "timeout":
            return [command.after(1).after(1)]
        if program in ("bash", "sh") and command.values("-c"):
            return command.running(command.values("-c")[0])
        if path := self._script_path(command):
            return command.running(self._files.text(path), path)
        if program in _TASK_RUNNERS:
            return _TASK_RUNNERS[program](command, self._files)
        if program in ("docker", "docker-compose", "podman"):
            return self._docker(command)
        return [] if self._note_system(command) else self._inside_by_language(command)

    def _inside_by_language(self, command: Command) -> list[Command] | None:
        opened = (ecosystem.inside(command, self._files) for ecosystem in ECOSYSTEMS.values())
        return next((inner for inner in opened if inner is not None), None)

    def _note_system(self, command: Command) -> bool:
        """Record the packages that the command installs or the server that it starts, if it does."""
        program, operands = command.program, command.operands(("-o", "-t"))
        if program in ("apt", "apt-get") and operands[:1] == ["install"]:
            self._job.apt += [name.partition("=")[0] for name in operands[1:]]
        elif program in _SERVERS:
            self._job.add_service(named_service(" ".join(command.words), {}))
        elif _SERVICE_MANAGER.match(command.words[0]) and "start" in command.text:
            # The MySQL that GitHub's runners come with has this password.
            account = {"password": "root"} if "mysql" in command.text else {}
            self._job.add_service(named_service(" ".join(command.words), account))
        else:
            return False
        return True

    def _docker(self, command: Command) -> list[Command]:
        if command.words[1:2] == ["compose"] or command.program == "docker-compose":
            return self._compose(command)
        if command.words[1:2] == ["run"] and (inner := command.after(2, _DOCKER_VALUES)).words:
            port = published_port(command.values("-p", "--publish"))
            variables = {**command.env, **_given_variables(command)}
            self._job.add_service(container_service(inner.words[0], variables, port, [], inner.words[1:]))
        return []

    def _compose(self, command: Command) -> list[Command]:
        action = command.after(2 if command.words[1:2] == ["compose"] else 1, _COMPOSE_VALUES)
        options = replace(command, tokens=command.tokens[: len(command.tokens) - len(action.tokens)])
        paths = [command.path(path) for path in options.values("-f", "--file")]
        compose = Compose(self._files, paths or default_files(self._files, command.folder), command.env)
        if action.program in ("up", "start"):
            compose.start(self._job, action.operands())
        target = action.after(1, _DOCKER_VALUES)
        if action.program not in ("run", "exec") or not target.words:
            return []
        name = target.words[0]
        compose.start(self._job, [name], from_inside=True)
        env = {**compose.environment(name), **_given_variables(action)}
        inner = replace(target.after(1), folder=compose.folder(name), env=env)
        # The rest of a Dockerfile lays an image out, and means nothing in a checkout.
        built = (each for step in compose.build_steps(name) for each in inner.running(step))
        return [*filter(_installs, built), inner]


def _installs(command: Command) -> bool:
    return command.program in ("apt", "apt-get") or _with_purpose(command).purpose == "install"


def _given_variables(command: Command) -> dict[str, str]:
    return dict(pair.split("=", 1) for pair in command.values("-e", "--env") if "=" in pair)


def _with_purpose(command: Command) -> Command:
    for name, ecosystem in ECOSYSTEMS.items():
        if purpose := ecosystem.purpose(command):
            return replace(command, purpose=_if_replayable(command, purpose), ecosystem=name)
    if command.program in _WRITES:
        purpose = "prepare" if re.search(r">\s*[^\s&/]", " ".join(command.tokens)) else "other"
    elif command.program in _PREPARES or (command.program in ("mv", "sed") and ".env" in command.text):
        purpose = "prepare"
    else:
        purpose = "other" if _NEVER_REPLAYED.fullmatch(command.program) else "build"
    return replace(command, purpose=_if_replayable(command, purpose))


def _if_replayable(command: Command, purpose: Purpose) -> Purpose:
    is_bound = command.guarded or _OUTSIDE.search(command.text)
    return "other" if purpose in ("prepare", "build") and is_bound else purpose
