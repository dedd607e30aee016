"""Passes arrays between dpnp on an NVIDIA GPU and PyTorch, CuPy or MPI, with no copy.

    tensor = torch.from_dlpack(sharing.lend(array))
    array = sharing.borrow(tensor)

Each handover waits for the work that came before it, and keeps the memory's owner alive.
"""

import weakref
from collections.abc import Callable
from typing import Any, Protocol

import dpctl.memory
import dpnp

from . import _dlpack, _gpu

__all__ = ["Loan", "SupportsDLPack", "borrow", "lend", "synchronize"]


class SupportsDLPack(Protocol):
    def __dlpack__(self) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...


def _when_dropped(holder: object, action: Callable[..., None], *arguments: object) -> None:
    # At exit the holder may still be in use.
    weakref.finalize(holder, action, *arguments).atexit = False  # type: ignore[misc]


def _gpu_of(array: dpnp.ndarray) -> _gpu.Gpu:
    if not isinstance(array, dpnp.ndarray):
        raise TypeError(f"expected a dpnp array, not {type(array).__name__}")
    return _gpu.of(array.sycl_device)


class Loan:
    """A dpnp array as CUDA's libraries take it: by DLPack, or by `__cuda_array_interface__`."""

    def __init__(self, array: dpnp.ndarray) -> None:
        gpu = _gpu_of(array)
        self._array, self._ordinal = array, gpu.ordinal
        # The borrower's kernels may outlast its array, and dpnp would use the memory again at once.
        _when_dropped(self, lambda _: gpu.wait_for_others(), array)

    def _hand_over(self) -> dict[str, Any]:
        array = self._array
        array.sycl_queue.wait()
        usm = array.__sycl_usm_array_interface__
        address = usm["data"][0] + usm["offset"] * array.itemsize
        strides = tuple(step * array.itemsize for step in array.get_array().strides)
        return {
            "version": 3,
            "data": (address, not array.flags.writable),
            "shape": array.shape,
            "strides": None if array.flags.c_contiguous else strides,
            "typestr": array.dtype.str,
        }

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        interface = self._hand_over()
        if self._array.size == 0:
            interface["data"] = (0, False)
        return {**interface, "stream": None}

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.CUDA, self._ordinal

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """dpnp's work is done when this returns, so any `stream` may use the array."""
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a lent array is not copied or moved; do that before or after")
        interface = self._hand_over()
        # PyTorch ends the process on these.
        if any(step < 0 for step in interface["strides"] or ()):
            raise BufferError("the array has a negative stride; lend a copy of it")
        is_versioned = max_version is not None and max_version >= _dlpack.VERSION
        return _dlpack.pack(interface, self._ordinal, self, is_versioned)


def lend(array: dpnp.ndarray) -> Loan:
    """Offers an array to `torch.from_dlpack`, `cupy.from_dlpack`, mpi4py and their like."""
    return Loan(array)


class _Borrowed:
    """Another library's bytes, which the adapter calls device USM for as long as this lives."""

    def __init__(self, gpu: _gpu.Gpu, start: int, end: int, queue: Any, owner: object) -> None:
        gpu.borrow(start, end)
        # dpnp keeps this until its kernels are done, so there is nothing to wait for.
        _when_dropped(self, lambda _: gpu.give_back(start, end), owner)
        self.__sycl_usm_array_interface__ = {
            "version": 1,
            "data": (start, True),
            "shape": (end - start,),
            "typestr": "|u1",
            "syclobj": queue,
        }


def borrow(array: SupportsDLPack, *, sycl_queue: dpctl.SyclQueue | None = None) -> dpnp.ndarray:
    """A dpnp array over the memory of a CUDA array, on `sycl_queue` or its GPU's usual queue."""
    device_type, ordinal = array.__dlpack_device__()
    if device_type not in (_dlpack.CUDA, _dlpack.CUDA_MANAGED):
        raise ValueError("the array is not on an NVIDIA GPU; dpnp.asarray copies one from the host")
    gpu = _gpu.numbered(ordinal)
    if sycl_queue is None:
        sycl_queue = dpnp.get_normalized_queue_device(device=gpu.device)
    elif sycl_queue.sycl_device != gpu.device:
        raise ValueError(f"the array is on CUDA's device {ordinal}, and the queue is not")
    theirs = _dlpack.Unpacked(array)
    gpu.wait_for_others()
    if 0 in theirs.shape:
        return dpnp.empty(theirs.shape, dtype=theirs.dtype, sycl_queue=sycl_queue)

    reaches = [(size - 1) * step for size, step in zip(theirs.shape, theirs.strides, strict=True)]
    start = theirs.address + sum(reach for reach in reaches if reach < 0)
    end = start + sum(map(abs, reaches)) + theirs.dtype.itemsize
    memory = dpctl.memory.as_usm_memory(_Borrowed(gpu, start, end, sycl_queue, theirs))
    ours = dpnp.ndarray(
        theirs.shape,
        theirs.dtype,
        buffer=memory,
        offset=(theirs.address - start) // theirs.dtype.itemsize,
        strides=theirs.strides or None,
        sycl_queue=sycl_queue,
    )
    ours.flags.writable = not theirs.is_read_only
    return ours


def synchronize(array: dpnp.ndarray) -> None:
    """Waits for both sides' work on an array that is shared already, before the other's turn."""
    gpu = _gpu_of(array)
    array.sycl_queue.wait()
    gpu.wait_for_others()
