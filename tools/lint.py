"""Runs clang-format, clang-tidy, ruff and mypy. `./run lint` calls it after a build.

clang-tidy is slow, so a pass is remembered by the content of everything that went into it.
"""

import hashlib
import json
import os
import platform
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

# clang-tidy reads GCC's compile commands, so it must be shown GCC's headers.
TIDY = [
    "clang-tidy",
    "--quiet",
    f"-p={BUILD}",
    f"--extra-arg=--target={TRIPLET}",
    f"--extra-arg=--sysroot={TOOLCHAIN / TRIPLET / 'sysroot'}",
    f"--extra-arg=--gcc-toolchain={TOOLCHAIN}",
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


def clang_tidy() -> bool:
    inputs = inputs_by_object()
    setup = output_of("clang-tidy", "--version") + digest_of(ROOT / ".clang-tidy") + " ".join(TIDY)
    PASSES.mkdir(parents=True, exist_ok=True)

    def check(unit: dict[str, str]) -> bool:
        recipe = (setup + unit["command"]).replace(str(ROOT), "").replace(" -Werror", "")
        contents = "".join(sorted(map(digest_of, inputs[BUILD / unit["output"]])))
        mark = PASSES / hashlib.sha256((recipe + contents).encode()).hexdigest()
        if mark.exists():
            return True
        result = subprocess.run([*TIDY, unit["file"]], capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout + result.stderr, flush=True)
            return False
        mark.touch()
        return True

    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        results = list(pool.map(check, json.loads((BUILD / "compile_commands.json").read_text())))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return all(results)


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def main() -> int:
    sources = [
        path for folder in ("src", "tests") for path in (ROOT / folder).rglob("*") if path.suffix in (".cpp", ".h")
    ]
    if sys.argv[1:] == ["--fix-format"]:
        results = [succeeds("clang-format", "-i", *sources), succeeds("ruff", "format")]
    else:
        results = [
            succeeds("clang-format", "--dry-run", "--Werror", *sources),
            succeeds("ruff", "format", "--check"),
            succeeds("ruff", "check"),
            succeeds("mypy"),
            clang_tidy(),
        ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
