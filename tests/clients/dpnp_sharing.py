"""Shares arrays with a small CUDA library, which stands where PyTorch would, on GPU 1 of two.

The simulated GPU holds work back until something waits for it, so a missing wait reads old values.
"""

import ctypes
import gc
import sys
import time
import weakref
from collections.abc import Callable
from ctypes import byref, c_size_t, c_void_p
from typing import Any

import urus  # noqa: F401

assert "dpnp" not in sys.modules and "numpy" not in sys.modules

import dpctl  # noqa: E402
import dpnp  # noqa: E402
import numpy  # noqa: E402
import pytest  # noqa: E402
from urus._gpu import cuda  # noqa: E402

from urus import _dlpack, sharing  # noqa: E402

COUNT = 24
GPU = dpctl.get_devices(device_type="gpu")[-1]
context, stream = c_void_p(), c_void_p()
cuda("cuDevicePrimaryCtxRetain", byref(context), 1)
cuda("cuCtxSetCurrent", context)
cuda("cuStreamCreateWithPriority", byref(stream), 1, 0)


def fill(address: int, value: float, count: int = COUNT) -> None:
    bits = int(numpy.float32(value).view(numpy.uint32))
    cuda("cuMemsetD32Async", c_void_p(address), bits, c_size_t(count), stream)


def read(address: int, count: int = COUNT) -> list[float]:
    values = (ctypes.c_float * count)()
    cuda("cuMemcpyAsync", values, c_void_p(address), c_size_t(4 * count), stream)
    cuda("cuStreamSynchronize", stream)
    return list(values)


class Theirs:
    """A view of a new allocation of floats."""

    def __init__(self, skip: int = 0, is_read_only: bool = False, **layout: object) -> None:
        memory = c_void_p()
        cuda("cuMemAlloc_v2", byref(memory), c_size_t(4 * COUNT))
        self.address = memory.value or 0
        data = (self.address + 4 * skip, is_read_only)
        self.interface = {"version": 3, "typestr": "<f4", "data": data, "shape": (COUNT,), **layout}

    def __dlpack_device__(self) -> tuple[int, int]:
        return 2, 1

    def __dlpack__(self, **options: object) -> Any:
        return _dlpack.pack(self.interface, 1, self, "max_version" in options)


class Older(Theirs):
    def __dlpack__(self) -> Any:  # type: ignore[override]
        return super().__dlpack__()


def address_of(array: Any) -> int:
    return int(array.get_array()._pointer)


def is_dropped(reference: Callable[[], object]) -> bool:
    """dpnp lets go of a kernel's arguments on another thread."""
    for _ in range(1000):
        gc.collect()
        if reference() is None:
            return True
        time.sleep(0.01)
    return False


def counting() -> Any:
    return dpnp.arange(COUNT, dtype="f4", device=GPU)


def a_lent_array_is_ready_and_is_the_same_memory() -> None:
    array = counting()
    loan = sharing.lend(array[4:])
    assert loan.__dlpack_device__() == (2, 1)
    for version, name in [(None, '"dltensor"'), ((1, 1), '"dltensor_versioned"')]:
        array += 1
        capsule = loan.__dlpack__(stream=stream.value, max_version=version)
        tensor, _ = _dlpack.look_into(capsule)
        assert name in repr(capsule) and (tensor.device_type, tensor.device_id) == (2, 1)
        assert tensor.data == address_of(array) + 16
        assert read(tensor.data, 1) == [6 if version else 5]
    array += 1
    interface = loan.__cuda_array_interface__
    assert read(interface["data"][0], 1) == [7] and interface["shape"] == (COUNT - 4,)
    fill(address_of(array), 2)
    sharing.synchronize(array)
    assert float(array.sum()) == 2 * COUNT
    assert sharing.lend(array.reshape(4, 6).T).__cuda_array_interface__["strides"] == (4, 24)


def a_lent_array_outlives_the_borrowers_work() -> None:
    array, witness = counting(), dpnp.zeros(COUNT, dtype="f4", device=GPU)
    address, alive = address_of(array), weakref.ref(array.get_array())
    capsule = sharing.lend(array).__dlpack__()
    del array
    gc.collect()
    assert alive() is not None
    cuda("cuMemcpyAsync", *map(c_void_p, (address_of(witness), address, 4 * COUNT)), stream)
    del capsule
    assert alive() is None and witness.asnumpy().tolist() == list(range(COUNT))


def a_borrowed_array_is_ready_and_outlives_our_work() -> None:
    for kind in (Theirs, Older):
        theirs = kind()
        address, alive = theirs.address, weakref.ref(theirs)
        fill(address, 3)
        array = sharing.borrow(theirs)
        assert array.asnumpy().tolist() == [3] * COUNT
        assert (address_of(array), array.sycl_device, array.usm_type) == (address, GPU, "device")
        view, usm = array[1:], dict(array.__sycl_usm_array_interface__)
        del theirs, array
        gc.collect()
        view[:2] = 0
        view += counting()[1:]
        assert alive() is not None
        del view
        assert is_dropped(alive) and read(address, 4) == [3, 1, 2, 6]
        with pytest.raises(ValueError):
            dpctl.memory.as_usm_memory(type("Stale", (), {"__sycl_usm_array_interface__": usm})())


def layouts_are_kept() -> None:
    matrix = numpy.arange(COUNT, dtype="f4").reshape(4, 6)
    for view in [matrix, matrix.T, matrix[::-1, 1::2], matrix[2, 3, ...], matrix[:0]]:
        skip = (view.ctypes.data - matrix.ctypes.data) // 4
        theirs = Theirs(skip, shape=view.shape, strides=view.strides)
        cuda("cuMemcpyAsync", *map(c_void_p, (theirs.address, matrix.ctypes.data, 96)), stream)
        array, twin = sharing.borrow(theirs), sharing.borrow(theirs)
        del twin
        assert numpy.array_equal((array + 1).asnumpy(), view + 1)
        if view.size > 1:
            assert numpy.array_equal((array @ array.T).asnumpy(), view @ view.T)
    assert not sharing.borrow(Theirs(is_read_only=True)).flags.writable
    ours = counting()
    sharing.borrow(sharing.lend(ours[2:])).fill(0)
    assert float(ours.sum()) == 1


def mistakes_are_named() -> None:
    with pytest.raises(ValueError, match="not on an NVIDIA GPU"):
        sharing.borrow(numpy.zeros(1))
    with pytest.raises(TypeError, match="expected a dpnp array"):
        sharing.lend([1])
    with pytest.raises(ValueError, match="no GPU of"):
        sharing.lend(dpnp.empty(1, device="cpu"))
    with pytest.raises(ValueError, match="the queue is not"):
        sharing.borrow(Theirs(), sycl_queue=dpctl.SyclQueue("cpu"))
    with pytest.raises(BufferError, match="negative stride"):
        sharing.lend(counting()[::-1]).__dlpack__()
    with pytest.raises(BufferError, match="not copied"):
        sharing.lend(counting()).__dlpack__(copy=True)


a_lent_array_is_ready_and_is_the_same_memory()
a_lent_array_outlives_the_borrowers_work()
a_borrowed_array_is_ready_and_outlives_our_work()
layouts_are_kept()
mistakes_are_named()
# These are still shared at exit.
kept = sharing.borrow(Theirs()), sharing.lend(counting()).__dlpack__()
print("shared")
