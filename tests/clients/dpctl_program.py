"""Builds SPIR-V with dpctl.program on the type of device that is named, and runs its kernel."""

import struct
import sys
import unittest

import dpctl
import dpctl.memory
import dpctl.program

VOID, INT, POINTER, SIGNATURE, ANSWER, KERNEL, OUT, BLOCK, BOUND = range(1, 10)
# `kernel void set(global int *out) { *out = 1234; }`
INSTRUCTIONS = [
    (17, 4),
    (17, 6),
    (14, 2, 2),
    (15, 6, KERNEL, int.from_bytes(b"set", "little")),
    (19, VOID),
    (21, INT, 32, 0),
    (32, POINTER, 5, INT),
    (33, SIGNATURE, VOID, POINTER),
    (43, INT, ANSWER, 1234),
    (54, VOID, KERNEL, 0, SIGNATURE),
    (55, POINTER, OUT),
    (248, BLOCK),
    (62, OUT, ANSWER),
    (253,),
    (56,),
]
words = [0x07230203, 0x10000, 0, BOUND, 0]
for opcode, *operands in INSTRUCTIONS:
    words += [(1 + len(operands)) << 16 | opcode, *operands]
module = struct.pack(f"<{len(words)}I", *words)

queue = dpctl.SyclQueue(sys.argv[1])
program = dpctl.program.create_program_from_spirv(queue, module)
assert program.has_sycl_kernel("set") and not program.has_sycl_kernel("absent")
kernel = program.get_sycl_kernel("set")
del program
out = dpctl.memory.MemoryUSMDevice(4, queue=queue)
queue.submit(kernel, [out], [1])
print(*struct.unpack("<i", out.tobytes()), flush=True)

with unittest.TestCase().assertRaises(dpctl.program.SyclProgramCompilationError):
    dpctl.program.create_program_from_spirv(queue, module[:-6])
with unittest.TestCase().assertRaises(dpctl.program.SyclProgramCompilationError):
    dpctl.program.create_program_from_source(queue, "kernel void empty() {}")
