"""Runs a whole process, and takes its time and peak memory."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "build/clearday"


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: str


def run(*command: str | Path) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if not output:
        sys.exit(f"{command[0]} failed with wait status {status}")
    return Run(time.perf_counter() - start, usage.ru_maxrss * 1024, output)
