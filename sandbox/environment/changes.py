"""Changes to a recipe. A model may write them, so whatever reaches set-up is a validated name or version."""

from dataclasses import replace
from typing import Annotated

from pydantic import ConfigDict, Field, field_validator

from sandbox.common.record import Record
from sandbox.config import Folder, Name, NodeVersion, Package, PythonVersion, Requirement, Variables
from sandbox.environment.declared.servers import addressed_services, completed
from sandbox.environment.declared.variables import for_tests
from sandbox.environment.recipe import Suite
from sandbox.environment.services.service import Service

_Few = Field(max_length=50)


class Changes(Record):
    """What to add to the way the tests are set up. Leave out whatever should stay as it is."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    folder: Folder | None = None
    """The folder of the project to test, if the wrong one was chosen."""
    python: PythonVersion | None = None
    """A version such as "3.12"."""
    node: NodeVersion | None = None
    """A major version of Node.js, such as "22"."""
    packages: Annotated[list[Package], _Few] = []
    """System libraries and programs, by their names on conda-forge, such as "libpq" or "cmake=3.30".
    Dependencies are built with them, ahead of the system's own."""
    services: Annotated[list[Service], _Few] = []
    """Servers to start on localhost in each sandbox. Each replaces the settings of one of its kind."""
    env: Variables = {}
    """Environment variables for the tests. Installation does not see them."""
    groups: Annotated[list[Name], _Few] = []
    """Python dependency groups that the project declares."""
    extras: Annotated[list[Name], _Few] = []
    """Python extras that the project declares."""
    requirements: Annotated[list[Requirement], _Few] = []
    """Further Python packages or other versions, such as "setuptools<81". They are installed last, as
    wheels, so they cannot replace a package that fails to build. Their limits do hold for its build tools."""
    before_tests: Annotated[list[str], _Few] = []
    """Shell commands to run in each fresh sandbox, without the network, after the services have started."""

    @field_validator("env")
    @classmethod
    def _only_for_tests(cls, env: dict[str, str]) -> dict[str, str]:
        if refused := sorted(env.keys() - for_tests(dict.fromkeys(env, "")).keys()):
            raise ValueError(f"{', '.join(refused)} belongs to the sandbox and its tools, and cannot be set")
        return env

    def applied_to(self, suite: Suite) -> Suite:
        """The maintainer's own versions and variables still win. `folder` is for the caller to follow."""
        own = suite.project.settings
        settings = own.model_copy(
            update={
                "python": own.python or self.python,
                "node": own.node or self.node,
                **{
                    key: list(dict.fromkeys([*getattr(own, key), *getattr(self, key)]))
                    for key in ("packages", "groups", "extras", "requirements")
                },
            }
        )
        env = {**suite.env, **self.env, **own.env}
        changed = {service.name for service in self.services}
        others = [*suite.services, *addressed_services(env)]
        return replace(
            suite,
            project=replace(suite.project, settings=settings),
            env=env,
            services=(
                *(service for service in suite.services if service.name not in changed),
                *(completed(service, others) for service in self.services),
            ),
            before_tests=(*suite.before_tests, *self.before_tests),
        )
