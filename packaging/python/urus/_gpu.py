"""One NVIDIA GPU, as dpctl, our adapter and the CUDA driver each know it."""

import ctypes
import functools
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int, c_void_p
from pathlib import Path
from typing import Any

import dpctl

PLATFORM = "Urus SPIR-V on CUDA"
# Where OpenCL's dispatch table has clGetExtensionFunctionAddressForPlatform.
EXTENSION_SLOT = 107


def check(name: str, result: int) -> None:
    if result != 0:
        raise RuntimeError(f"{name} failed with code {result}")


@functools.cache
def driver() -> ctypes.CDLL:
    return ctypes.CDLL("libcuda.so.1")


def cuda(name: str, *arguments: object) -> None:
    check(name, driver()[name](*arguments))


def opencl_handle(device: Any) -> int:
    """dpctl has no word for `sycl::device::getNative`, but its library leads to libsycl's."""
    library = ctypes.CDLL(str(Path(dpctl.__file__).with_name("libDPCTLSyclInterface.so")))
    get_native = CFUNCTYPE(c_void_p, c_void_p)(("_ZNK4sycl3_V16device9getNativeEv", library))
    return int(get_native(device.addressof_ref()))


def extension(handle: int, name: str) -> Callable[..., None]:
    """A function of our adapter's, bound to a device. It takes addresses alone."""
    table = ctypes.cast(handle, POINTER(POINTER(c_void_p)))[0]
    find = CFUNCTYPE(c_void_p, c_void_p, c_char_p)(table[EXTENSION_SLOT])
    address = find(None, name.encode())
    if not address:
        raise RuntimeError(f"the CUDA adapter has no {name}: it is of another release of Urus")
    function = CFUNCTYPE(c_int)(address)
    return lambda *addresses: check(name, function(*map(c_void_p, (handle, *addresses))))


def uuids() -> list[bytes]:
    """Those of the driver's devices, by ordinal."""
    count, device, uuid = c_int(), c_int(), ctypes.create_string_buffer(16)
    cuda("cuDeviceGetCount", byref(count))
    found = []
    for ordinal in range(count.value):
        cuda("cuDeviceGet", byref(device), ordinal)
        cuda("cuDeviceGetUuid_v2", uuid, device)
        found.append(uuid.raw)
    return found


class Gpu:
    def __init__(self, device: Any) -> None:
        handle, uuid = opencl_handle(device), ctypes.create_string_buffer(16)
        extension(handle, "clGetDeviceUuidURUS")(ctypes.addressof(uuid))
        self.device = device
        # SYCL's numbers are not CUDA's once a selector hides a device.
        self.ordinal = uuids().index(uuid.raw)
        self.borrow = extension(handle, "clBorrowMemoryURUS")
        self.give_back = extension(handle, "clReturnMemoryURUS")

    def wait_for_others(self) -> None:
        """Waits for every stream, since no protocol says which ones a library goes on to use."""
        device, ours, theirs = c_int(), c_void_p(), c_void_p()
        cuda("cuDeviceGet", byref(device), self.ordinal)
        cuda("cuCtxGetCurrent", byref(theirs))
        cuda("cuDevicePrimaryCtxRetain", byref(ours), device)
        try:
            cuda("cuCtxSetCurrent", ours)
            cuda("cuCtxSynchronize")
        finally:
            cuda("cuCtxSetCurrent", theirs)
            cuda("cuDevicePrimaryCtxRelease_v2", device)


@functools.cache
def of(device: Any) -> Gpu:
    if device.sycl_platform.name != PLATFORM:
        raise ValueError(f'the array is on {device.name}, which is no GPU of "{PLATFORM}"')
    return Gpu(device)


@functools.cache
def numbered(ordinal: int) -> Gpu:
    for device in dpctl.get_devices(device_type="gpu"):
        if device.sycl_platform.name == PLATFORM and of(device).ordinal == ordinal:
            return of(device)
    raise ValueError(f"dpnp does not see CUDA's device {ordinal}; see ONEAPI_DEVICE_SELECTOR")
