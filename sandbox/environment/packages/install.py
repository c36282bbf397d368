"""Adding system libraries and programs to a sandbox's spec."""

from collections.abc import Iterable
from dataclasses import replace

from sandbox.backends.interface import LAYERS, Spec
from sandbox.common.errors import SetupError
from sandbox.environment.packages import conda
from sandbox.environment.packages.catalog import Package, catalog, checked_package
from sandbox.environment.snapshots import Snapshots

SERVICE_CLIENTS = f"{LAYERS}/services/bin"
"""Always on the PATH, so that a change of services needs no new set-up."""

_COMPILER = "c-compiler"
_LINKER = "binutils"
"""Python's `find_library` asks it for a library that the system's own cache does not list."""
# The loader gets a folder of links, without the libraries that the system's shell and Python are tied to.
_LINK_LIBRARIES = r"""mkdir shared && for library in lib/*.so*; do
    case $library in
        lib/libpython* | lib/libtinfo* | lib/libncurses* | lib/libreadline* | lib/libhistory*) ;;
        *) ln -s "../$library" shared/ ;;
    esac
done"""
_HAS = """
header() { test -e "/usr/include/$1" || test -e "/usr/local/include/$1" || compgen -G "/usr/include/*/$1"; }
library() { compgen -G "/usr/lib*/lib$1.so*" || compgen -G "/usr/lib/*/lib$1.so*"; }
"""


def add_packages(snapshots: Snapshots, spec: Spec, names: Iterable[str]) -> Spec:
    """The spec with a layer of those packages that its host or image lacks."""
    spec = replace(spec, path=(SERVICE_CLIENTS, *spec.path))
    lacking = _lacking(snapshots, spec, sorted({_checked(name) for name in names}))
    if not lacking:
        return spec
    known = {name: catalog().get(name, Package()) for name in lacking}
    wanted = sorted({each for name, package in known.items() for each in package.conda or [name]})
    prefix = conda.install(snapshots, spec, "packages", [wanted], _LINK_LIBRARIES)
    folder = prefix.folder
    variables = {
        "CPATH": f"{folder}/include:{folder}/include/libxml2",
        "LIBRARY_PATH": f"{folder}/lib",
        "LD_LIBRARY_PATH": f"{folder}/shared",
        "PKG_CONFIG_PATH": f"{folder}/lib/pkgconfig:{folder}/share/pkgconfig",
        "CMAKE_PREFIX_PATH": folder,
    }
    if _COMPILER in lacking:  # The system's Python would ask for Debian's compiler by its long name.
        variables |= {"CC": "gcc", "CXX": "g++"}
    for package in known.values():
        variables |= {name: f"{folder}/{path}" for name, path in package.variables.items()}
    return replace(
        spec,
        layers=(*spec.layers, prefix.layer),
        path=(*spec.path, f"{folder}/bin", f"{folder}/sbin", f"{folder}/libexec"),
        variables=(*spec.variables, *variables.items()),
    )


def _checked(name: str) -> str:
    try:
        return checked_package(name)
    except ValueError as error:
        raise SetupError(f"{name!r} cannot be installed: {error}.") from None


def _lacking(snapshots: Snapshots, spec: Spec, names: list[str]) -> list[str]:
    """One that names a version, or that the catalog does not know, always comes from conda-forge."""
    known = {name: catalog()[name] for name in names if name in catalog()}
    if not known:
        return names
    if any(package.headers for package in known.values()):
        known["pkg-config"] = catalog()["pkg-config"]
    libraries = {name for name, package in known.items() if package.libraries}
    known[_LINKER] = catalog()[_LINKER]
    lines = [f"{{ {_test(package)}; }} >/dev/null && echo {name}" for name, package in known.items()]
    present = set(snapshots.probe(spec, "\n".join([_HAS, *lines, "true"])).split())
    if _COMPILER in known and _COMPILER not in present:
        # conda-forge's compiler does not look among the system's headers.
        present -= {name for name, package in known.items() if package.headers}
    if libraries <= present and _LINKER not in names:
        del known[_LINKER]
    return sorted({*names, *known} - present)


def _test(package: Package) -> str:
    tests = [f"header {name}" for name in package.headers[:1]]
    tests += [f"library {name}" for name in package.libraries[:1]]
    tests += [f"command -v {name}" for name in package.programs[:1]]
    return " && ".join(tests)
