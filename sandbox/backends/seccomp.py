"""The system calls that bubblewrap sandboxes are refused.

No namespace parts a sandbox from its user's keyrings, which can hold the host's credentials. The other
calls open large parts of the kernel that tests do not need, and Docker's own filter refuses them too.
"""

import errno
import struct

_ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
_REFUSED = {
    "add_key": {"x86_64": 248, "aarch64": 217},
    "request_key": {"x86_64": 249, "aarch64": 218},
    "keyctl": {"x86_64": 250, "aarch64": 219},
    "perf_event_open": {"x86_64": 298, "aarch64": 241},
    "bpf": {"x86_64": 321, "aarch64": 280},
    "userfaultfd": {"x86_64": 323, "aarch64": 282},
    "io_uring_setup": {"x86_64": 425, "aarch64": 425},
}
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET = 0, 4
_X32_CALLS = 0x40000000
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.ENOSYS


def call_filter(machine: str) -> bytes | None:
    """A classic BPF program, or None on a processor whose call numbers are not listed here."""
    if machine not in _ARCHITECTURES:
        return None
    # Each step is an operation, how many steps to skip if true and if false, and an operand.
    refuse = (_RETURN, 0, 0, _REFUSE)
    # The 32-bit interfaces number their calls differently, so they are refused whole.
    steps = [(_LOAD, 0, 0, _ARCHITECTURE_OFFSET), (_IF_EQUAL, 1, 0, _ARCHITECTURES[machine]), refuse]
    steps += [(_LOAD, 0, 0, _NUMBER_OFFSET), (_IF_AT_LEAST, 0, 1, _X32_CALLS), refuse]
    for numbers in _REFUSED.values():
        steps += [(_IF_EQUAL, 0, 1, numbers[machine]), refuse]
    steps.append((_RETURN, 0, 0, _ALLOW))
    return b"".join(struct.pack("=HBBI", *step) for step in steps)
