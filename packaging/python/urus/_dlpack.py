"""DLPack capsules of GPU memory.

NumPy makes and consumes them, so that their deleters are C functions, which are safe on any thread
and at exit. It is told that the memory is the host's, and never touches it.
"""

import ctypes
from ctypes import PYFUNCTYPE, c_char_p, c_int32, c_uint64, c_void_p, py_object
from typing import Any

import numpy

CPU, CUDA, CUDA_MANAGED = 1, 2, 13
VERSION = (1, 0)

_name_of = PYFUNCTYPE(c_char_p, py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_pointer_of = PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))


class Tensor(ctypes.Structure):
    """The start of a `DLTensor`."""

    _fields_ = [("data", c_void_p), ("device_type", c_int32), ("device_id", c_int32)]


class Versioned(ctypes.Structure):
    """The start of a `DLManagedTensorVersioned`."""

    _fields_ = [("before", c_uint64 * 3), ("flags", c_uint64), ("tensor", Tensor)]


def look_into(capsule: object) -> tuple[Tensor, bool]:
    """The capsule's tensor, and whether that is read-only."""
    name = _name_of(capsule)
    if name == b"dltensor_versioned":
        managed = Versioned.from_address(_pointer_of(capsule, name))
        return managed.tensor, bool(managed.flags & 1)
    return Tensor.from_address(_pointer_of(capsule, b"dltensor")), False


class Described:
    def __init__(self, interface: dict[str, Any], owner: object) -> None:
        self.__array_interface__, self.owner = interface, owner


def pack(interface: dict[str, Any], ordinal: int, owner: object, is_versioned: bool) -> object:
    """A capsule that keeps `owner` until its consumer is done."""
    options: dict[str, Any] = {"max_version": VERSION} if is_versioned else {}
    capsule = numpy.asarray(Described(interface, owner)).__dlpack__(**options)
    tensor, _ = look_into(capsule)
    tensor.device_type, tensor.device_id = CUDA, ordinal
    return capsule


class Unpacked:
    """A producer's array, which is kept for as long as this is."""

    def __init__(self, producer: Any) -> None:
        try:
            self._capsule = producer.__dlpack__(max_version=VERSION)
        except TypeError:
            self._capsule = producer.__dlpack__()
        tensor, self.is_read_only = look_into(self._capsule)
        device_type, tensor.device_type = tensor.device_type, CPU
        try:
            self._array = numpy.from_dlpack(self)
        finally:
            tensor.device_type = device_type
        self.address: int = self._array.ctypes.data
        self.shape, self.strides = self._array.shape, self._array.strides
        self.dtype = self._array.dtype

    def __dlpack__(self, /, **_: object) -> Any:
        return self._capsule
