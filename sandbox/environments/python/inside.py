"""A script for the sandbox, never imported. It runs on the project's Python, so it keeps to 3.6."""

import importlib
import json
import os
import shutil
import sys
import sysconfig
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

REPO = Path.cwd()
KEPT = Path(__file__).parent / "generated"


def link(*roots: str) -> None:
    """Make modules importable that a later tree adds beside those that the installer knew."""
    Path(sysconfig.get_path("purelib"), "zz-agent-fix.pth").write_text("\n".join(roots) + "\n")


def copies() -> None:
    """Print the folders of the tree whose packages are installed, but not as editable."""
    for record in Path(sysconfig.get_path("purelib")).glob("*.dist-info/direct_url.json"):
        origin = json.loads(record.read_text())
        folder = Path(unquote(urlsplit(origin["url"]).path))
        if (
            "dir_info" in origin
            and not origin["dir_info"].get("editable")
            and REPO in (folder, *folder.parents)
        ):
            print(folder)


def keep(tracked_list: str, report: str) -> None:
    """Save the files that set-up added to the tree, and list them."""
    tracked = set(json.loads(Path(tracked_list).read_text()))
    generated = []
    for folder, folders, names in os.walk(str(REPO)):
        folders[:] = [name for name in folders if name not in (".git", "__pycache__")]
        for path in (Path(folder, name) for name in names + folders):
            relative = str(path.relative_to(REPO))
            if relative not in tracked and (path.is_symlink() or path.is_file()):
                _copy(path, KEPT / relative)
                generated.append(relative)
    Path(report).write_text(json.dumps(sorted(generated)))


def restore(listing: str) -> None:
    for relative in json.loads(Path(listing).read_text()):
        _copy(KEPT / relative, REPO / relative)


def rebuild(backend: str, *paths: str) -> None:
    """Compile extensions in place again, as the editable install did."""
    sys.path[:0] = paths
    module, _, attribute = backend.partition(":")
    hooks = importlib.import_module(module)
    (getattr(hooks, attribute) if attribute else hooks).build_editable(tempfile.mkdtemp())


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(str(source), str(target), follow_symlinks=False)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
