"""Fails on each device in turn, and asks our loader, which libsycl does not use, for the cause."""

import contextlib
import ctypes
import sys

import dpctl
import dpctl.memory


def ask(loader: ctypes.CDLL, function: str) -> str:
    """The result and the first line of the message."""
    message = ctypes.c_char_p()
    result = loader[function](None, ctypes.byref(message))
    heading = (message.value or b"").decode().partition("\n")[0]
    return f"{'failure' if result else 'success'} {heading}".strip()


def main() -> None:
    loader = ctypes.CDLL(sys.argv[1])
    print(ask(loader, "urGetLastResult"))
    for device in ["opencl:gpu", "opencl:cpu", "opencl:gpu"]:
        with contextlib.suppress(dpctl.memory.USMAllocationError):
            dpctl.memory.MemoryUSMDevice(1 << 60, queue=dpctl.SyclQueue(device))
        print(ask(loader, "urGetLastResult"))
    print(ask(loader, "urTakeLastResult"))
    print(ask(loader, "urGetLastResult"))


if __name__ == "__main__":
    main()
