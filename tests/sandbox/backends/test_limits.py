"""Conformance: each limit holds, and the same probe gets through where the limit is wider."""

import os
import socket
import uuid
from dataclasses import replace

import pytest

from sandbox.backends.interface import MIB, Limits, Spec
from tests.sandbox.backends.helpers import eventually, python, run, say, sleepers


def limited(fleet, phrase, **limits):
    if any(entry.startswith(phrase) for entry in fleet.backend.unenforced):
        pytest.skip(f"This host cannot enforce the limit on {phrase}.")
    return fleet.start(Spec(replace(Limits(), **limits)))


def test_memory(fleet, box):
    hog = python("x = b'x' * (150 << 20)")
    with limited(fleet, "memory", memory=96 * MIB) as small:
        result = run(small, hog)
        assert (result.exit_code, result.out_of_memory) == (137, True)
        after = run(small, "true")
        assert (after.ok, after.out_of_memory) == (True, False)
    assert run(box, hog).ok


FORKS = python("""
import os
started = 0
try:
    while started < 40:
        os.posix_spawnp("sleep", ["sleep", "60"], os.environ)
        started += 1
except BlockingIOError:
    pass
print(started)
""")


def test_processes(fleet, box):
    with limited(fleet, "processes", processes=20) as small:
        assert 10 < int(say(small, FORKS)) < 20
    assert say(box, FORKS) == "40"


def test_a_sandbox_full_of_background_processes_recovers(fleet):
    greedy = python("""
import os, time
if not os.fork():
    for _ in range(3000):
        try:
            os.posix_spawnp("sleep", ["sleep", "60"], os.environ)
        except BlockingIOError:
            time.sleep(0.01)
""")
    with limited(fleet, "processes", processes=20) as small:
        say(small, greedy)
        eventually(lambda: "used up the process limit" in say(small, "true"))
        assert sleepers(small) == []


def test_cpu(fleet, box):
    spin = python("""
import time
wall, cpu = time.monotonic(), time.process_time()
while time.process_time() - cpu < 0.2:
    pass
print(0.2 / (time.monotonic() - wall))
""")
    with limited(fleet, "CPU", cpus=0.2) as slow:
        assert float(say(slow, spin)) < 0.3
    if not any(float(say(box, spin)) > 0.3 for _ in range(3)):
        pytest.skip("The machine is too busy to show that the limit made the difference.")


def test_disk(fleet, box):
    fill = "for n in 1 2 3 4 5; do head -c 4M /dev/zero >{}/$n || exit; done"
    with limited(fleet, "disk", disk=32 * MIB) as small:
        for folder in ("/repo", "/tmp", "$HOME", "/var/tmp", "/dev/shm"):
            assert "No space left" in run(small, fill.format(folder)).output
            say(box, fill.format(folder))
        with pytest.raises(OSError, match="No space left"):
            small.write("more", b"x")


def test_nothing_else_is_writable(box):
    probe = "for d in / /*/ /{dev,etc,home,var}/*/; do mktemp -p $d >/dev/null 2>&1 && echo $d; done; true"
    writable = set(say(box, probe).split()) - {"/dev/mqueue/"}
    assert writable == {"/repo/", "/tmp/", "/home/sandbox/", "/var/tmp/", "/dev/shm/"}


def test_no_privileges(box):
    status = dict(
        line.split(":\t") for line in say(box, "grep -E '^(Uid|Cap|NoNew)' /proc/self/status").split("\n")
    )
    assert "0" not in status["Uid"].split()
    assert {int(status[name], 16) for name in ("CapEff", "CapPrm", "CapBnd")} == {0}
    assert status["NoNewPrivs"] == "1"
    assert run(box, "test -e /proc/sys/kernel/core_pattern -a ! -w /proc/sys/kernel/core_pattern").ok


def test_nothing_of_the_host_or_of_another_sandbox_shows(fleet, tmp_path, monkeypatch):
    secret = uuid.uuid4().hex
    monkeypatch.setenv("SOME_TOKEN", secret)
    (tmp_path / "key").write_text(secret)
    with fleet.start(Spec()) as one, fleet.start(Spec()) as other:
        assert secret not in run(one, f"cat {tmp_path}/key {__file__} /proc/*/environ").output
        assert not run(one, f"test -e {__file__}").ok
        say(one, "touch /repo/a /tmp/a ~/a /dev/shm/a; sleep 60 &")
        assert say(other, "find /repo /tmp ~ /dev/shm -type f") == ""
        assert sleepers(other) == []


def test_only_set_up_has_the_network(fleet, box, name):
    if fleet.backend.name == "docker" and os.environ.get("AGENT_FIX_SETUP_NETWORK") != "host":
        pytest.skip("Only with AGENT_FIX_SETUP_NETWORK=host can set-up reach this machine's loopback.")
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = python(f"import socket; socket.create_connection({server.getsockname()}, 30)")
        with fleet.build(Spec(), name) as online:
            say(online, connect)
        assert "ConnectionRefusedError" in run(box, connect).output
