import io
import shlex
import subprocess
import sys
import tarfile
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[3]


def run(sandbox, command, **options):
    return sandbox.run(command, **{"timeout": 60} | options)


def say(sandbox, command, **options):
    """The output of a command that must succeed."""
    result = run(sandbox, command, **options)
    assert result.ok, result
    return result.output.strip()


def python(source):
    return f"python3 -c {shlex.quote(source)}"


def sleepers(sandbox):
    """The argument of every `sleep` in a sandbox."""
    listing = say(sandbox, r"for p in /proc/[0-9]*; do tr '\0' ' ' <$p/cmdline; echo; done; true")
    return sorted(line.split()[1] for line in listing.splitlines() if line.startswith("sleep "))


def archive(*members):
    """A tar of (name, content, mode), where text in place of bytes is a link's target."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.GNU_FORMAT) as tar:
        for name, content, mode in members:
            member = tarfile.TarInfo(name)
            member.mode, member.mtime = mode, 10**9
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
                tar.addfile(member)
            else:
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def on_host(marker):
    """Whether a process on this machine has the marker among its arguments."""
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if marker.encode() in file.read_bytes():
                return True
        except OSError:
            continue
    return False


_BUILDER = """
import os, pathlib, sys
from sandbox.backends.choose import choose_backend
from sandbox.backends.interface import Spec
kind, home, name = sys.argv[1:]
image, network = map(os.environ.get, ("AGENT_FIX_SANDBOX_IMAGE", "AGENT_FIX_SETUP_NETWORK"))
backend = choose_backend(kind, home=pathlib.Path(home), image=image, setup_network=network)
with backend.fleet(name).build(Spec(), name) as sandbox:
    sandbox.run(f"touch /env/half; exec -a sleeper-{name} sleep 120 &", timeout=60)
    print("building", flush=True)
    sandbox.run("sleep 120", timeout=120)
"""


@contextmanager
def killed_mid_build(kind, home, name):
    """Another process is building a snapshot during the block, and gets SIGKILL at its end."""
    command = [sys.executable, "-c", _BUILDER, kind, str(home), name]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as process:
        try:
            assert process.stdout.readline() == b"building\n"
            yield
        finally:
            process.kill()
