"""Runs clang-format, clang-tidy, ruff and mypy. `./run lint` calls it after a build.

clang-tidy is slow, so a pass is remembered by the content of everything that went into it.
"""

import hashlib
import json
import os
import platform
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
TOOLCHAIN = ROOT / ".conda/build"
TRIPLET = f"{platform.machine()}-conda-linux-gnu"
PASSES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "clearday/clang-tidy"

PRECOMPILED = BUILD / "precompiled.pch"
GCC_PRECOMPILED = "src/CMakeFiles/clearday_precompiled.dir/cmake_pch.hxx.gch"

# clang-tidy reads GCC's compile commands, so it must be shown GCC's headers, and not those beside itself.
AS_GCC = [
    "--no-default-config",
    f"--target={TRIPLET}",
    f"--sysroot={TOOLCHAIN / TRIPLET / 'sysroot'}",
    f"--gcc-toolchain={TOOLCHAIN}",
]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@cache
def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def inputs_by_object() -> dict[Path, list[Path]]:
    """Every file that the compiler read for each object file."""
    inputs = {}
    for record in output_of(TOOLCHAIN / "bin/ninja", "-C", BUILD, "-t", "deps").strip().split("\n\n"):
        title, *paths = record.splitlines()
        inputs[BUILD / title.partition(": #deps")[0]] = [BUILD / path.strip() for path in paths]
    return inputs


def flags_of(unit: dict[str, str]) -> list[str]:
    """With Clang's precompiled header in the place of GCC's."""
    command = re.sub(r"-include \S+/cmake_pch.hxx", f"-include-pch {PRECOMPILED}", unit["command"].partition(" -o ")[0])
    return [*AS_GCC, *shlex.split(command)[1:]]


def clang_tidy(sources: list[Path]) -> bool:
    inputs = inputs_by_object()
    units = json.loads((BUILD / "compile_commands.json").read_text())
    header = ROOT / "src/precompiled.h"
    flags = flags_of(next(unit for unit in units if unit["file"].endswith("/empty.cpp")))[:-2]
    output_of(
        "clang++-22",
        *flags,
        "-fpch-instantiate-templates",
        "-c",
        "-xc++-header",
        "-w",
        header,
        "-o",
        PRECOMPILED,
    )
    precompiled_inputs = sorted(path for path in inputs[BUILD / GCC_PRECOMPILED] if "cmake_pch" not in path.name)
    setup = output_of("clang-tidy", "--version") + "".join(
        digest_of(path) for path in (ROOT / ".clang-tidy", ROOT / "environment.yml", *precompiled_inputs)
    )
    PASSES.mkdir(parents=True, exist_ok=True)

    def check(unit: dict[str, str]) -> bool:
        recipe = " ".join([setup, unit["file"], *flags_of(unit)]).replace(str(ROOT), "").replace(" -Werror", "")
        contents = "".join(
            sorted(digest_of(path) for path in inputs[BUILD / unit["output"]] if "cmake_pch" not in path.name)
        )
        mark = PASSES / hashlib.sha256((recipe + contents).encode()).hexdigest()
        if mark.exists():
            return True
        result = subprocess.run(
            ["clang-tidy", "--quiet", unit["file"], "--", *flags_of(unit)], capture_output=True, text=True, check=False
        )
        if result.returncode != 0:
            print(result.stdout + result.stderr, flush=True)
            return False
        mark.touch()
        return True

    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        results = list(pool.map(check, (unit for unit in units if Path(unit["file"]) in sources)))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return all(results)


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def main() -> int:
    sources = [
        path
        for folder in ("src", "tests", "python")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".cpp", ".h")
    ]
    if sys.argv[1:] == ["--fix-format"]:
        results = [succeeds("clang-format", "-i", *sources), succeeds("ruff", "format")]
    else:
        results = [
            succeeds("clang-format", "--dry-run", "--Werror", *sources),
            not succeeds("grep", "--line-number", "--word-regexp", "typedef", *sources),
            succeeds("ruff", "format", "--check"),
            succeeds("ruff", "check"),
            succeeds("mypy"),
            clang_tidy(sources),
        ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
