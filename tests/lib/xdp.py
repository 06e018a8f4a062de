"""A generic XDP program, assembled here so that the tests need no compiler for it."""
import ctypes
import os
import struct

from .genl import attribute
from .rtnetlink import RouteSocket

SYS_BPF = {"x86_64": 321, "aarch64": 280}[os.uname().machine]
PROG_LOAD, PROG_TYPE_XDP = 5, 6
IFLA_XDP, XDP_FD, XDP_FLAGS, GENERIC_MODE, NESTED = 43, 1, 3, 2, 0x8000
LOAD_WORD, ADD, MOVE, JUMP_IF_ABOVE, EXIT = 0x61, 0x07, 0xb7, 0x2d, 0x95
DROP, PASS = 1, 2


def _instruction(code, target=0, source=0, offset=0, constant=0):
    return struct.pack("BBhi", code, source << 4 | target, offset, constant)


def _load(*instructions):
    code, licence = map(ctypes.create_string_buffer, (b"".join(instructions), b"GPL"))
    request = struct.pack("IIQQ", PROG_TYPE_XDP, len(instructions), ctypes.addressof(code),
                          ctypes.addressof(licence))
    program = ctypes.CDLL(None, use_errno=True).syscall(SYS_BPF, PROG_LOAD, request, len(request))
    assert program >= 0, os.strerror(ctypes.get_errno())
    return program


def _attach(host, device, program):
    RouteSocket(host).set_link(device, attribute(
        NESTED | IFLA_XDP, attribute(XDP_FD, struct.pack("i", program)) +
        attribute(XDP_FLAGS, struct.pack("I", GENERIC_MODE))))


def drop_frames(host, device, longer_than):
    program = _load(_instruction(LOAD_WORD, 2, 1, offset=0),  # the frame's start
                    _instruction(LOAD_WORD, 3, 1, offset=4),  # its end
                    _instruction(ADD, 2, constant=longer_than + 1),
                    _instruction(MOVE, 0, constant=PASS),
                    _instruction(JUMP_IF_ABOVE, 2, 3, offset=1),
                    _instruction(MOVE, 0, constant=DROP),
                    _instruction(EXIT))
    _attach(host, device, program)
    os.close(program)


def detach(host, device):
    _attach(host, device, -1)
