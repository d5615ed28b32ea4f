"""The platforms that Carom is built for, and what the machine code and `module.c` agree on."""

import platform
import sys
from typing import NamedTuple

TABLE = "carom_kernels"
"""The symbol of the table of entries. That of a variant has its name appended."""

MOST_WORDS = 24
"""Of a kernel's arguments, and of its results."""

_AVX512 = "+avx512f,+avx512vl,+avx512dq,+avx512bw"


class Target(NamedTuple):
    tag: str
    """That of its wheel."""
    system: str
    processor: str
    """As in `sys.platform`, and as LLVM names it."""
    llvm: str
    zig: str

    @property
    def variants(self) -> dict[str, tuple[str, str]]:
        """The processor and the features of each copy of the machine code."""
        if self.processor == "x86_64":
            return {"baseline": ("x86-64", ""), "avx2": ("x86-64", "+avx2"), "avx512": ("x86-64", _AVX512)}
        return {"baseline": ("generic", "")}

    @property
    def library_name(self) -> str:
        return "_kernels.pyd" if self.system == "win32" else "_kernels.abi3.so"


TARGETS = (
    Target("manylinux_2_17_x86_64", "linux", "x86_64", "x86_64-unknown-linux-gnu", "x86_64-linux-gnu.2.17"),
    Target(
        "manylinux_2_17_aarch64", "linux", "aarch64", "aarch64-unknown-linux-gnu", "aarch64-linux-gnu.2.17"
    ),
    Target("win_amd64", "win32", "x86_64", "x86_64-pc-windows-msvc", "x86_64-windows-gnu"),
    Target("macosx_10_13_x86_64", "darwin", "x86_64", "x86_64-apple-macosx10.13", "x86_64-macos.10.13"),
    Target("macosx_11_0_arm64", "darwin", "aarch64", "arm64-apple-macosx11.0", "aarch64-macos.11.0"),
)


def host() -> Target:
    machine = platform.machine().lower()
    processor = {"amd64": "x86_64", "arm64": "aarch64"}.get(machine, machine)
    for target in TARGETS:
        if (target.system, target.processor) == (sys.platform, processor) and sys.maxsize > 1 << 32:
            return target
    tags = ", ".join(target.tag for target in TARGETS)
    raise SystemExit(f"Carom runs on {tags}, and not on this Python for {sys.platform} and {machine}")
