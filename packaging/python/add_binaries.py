"""Puts the command, the adapters and the stand-in for oneMKL into the wheel."""

import os
import platform
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

STAND_IN = "liburus_onemkl.so.0"
# libsycl looks for adapters in its own folder, which is the environment's lib. Intel's wheels have
# a loader and a Level Zero adapter there, so ours stay inside the command.
# It does not look for "hsa", so that one takes a name that it has no use for.
ADAPTERS = {"cuda": "cuda", "hip": "hip", "hsa": "offload", "native_cpu": "native_cpu"}


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def platform_tag(binaries: list[Path]) -> str:
    """The oldest that is true: it names the newest C library that any of them needs."""
    needs = re.findall(r"Name: GLIBC_2\.(\d+)", run("readelf", "--version-info", *binaries))
    return f"manylinux_2_{max(map(int, needs))}_{platform.machine()}"


class AddBinaries(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.work = tempfile.TemporaryDirectory()
        prefix = Path(self.work.name)
        command, lib = prefix / "bin/urus", prefix / "lib"
        if built := os.environ.get("URUS_COMMAND"):
            command = Path(built)
        else:
            run("cargo", "install", "--locked", "--path", Path(self.root, "urus"), "--root", prefix)
        run(command, "install", "--prefix", prefix)

        build_data["shared_scripts"] = {str(command): "urus"}
        build_data["shared_data"] = {
            str(lib / f"libur_adapter_{ours}.so.0"): f"lib/libur_adapter_{theirs}.so.0"
            for ours, theirs in ADAPTERS.items()
        }
        build_data["force_include"][str(lib / STAND_IN)] = f"urus.libs/{STAND_IN}"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_tag([command, *lib.glob('*.so.0')])}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.work.cleanup()
