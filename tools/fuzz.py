"""Runs libFuzzer on each parser under ASan and UBSan, starting from the project's own made-up files."""

import argparse
import gzip
import io
import os
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import samples

FOLDER = Path(__file__).resolve().parents[1] / "build/fuzz"

STYLES = (
    b'<s><numFmts><numFmt numFmtId="164" formatCode="[Red]00;d"/></numFmts><cellXfs><xf numFmtId="22"/></cellXfs></s>'
)
STRINGS = b"<sst><si><r><t>ORD</t></r><t>1</t></si></sst>"
CELLS = b'<row r="9"><c t="s"><v>0</v></c><c r="F9" s="0"><v>46090.5</v></c></row></sheetData>'
DETAILS = '<NtryDtls><TxDtls><Amt Ccy="CNY">1</Amt></TxDtls><TxDtls><Amt Ccy="CNY">2</Amt></TxDtls></NtryDtls>'


def first_inputs() -> dict[str, list[bytes]]:
    """By target: a format, `any` or `values`."""
    inputs = {name: [write(samples.payments(5))] for name, write in samples.WRITERS.items()}
    table = inputs["csv"][0]
    inputs["any"] = [
        table.replace(b"amount", b"Betrag"),
        gzip.compress(table),
        samples.zipped({"a": table}),
        *inputs["jsonl"],
    ]
    inputs["csv"] += [table.replace(b"CNY", b'"C""N\nY"'), table.decode().encode("utf-16")]
    inputs["camt.053"].append(samples.camt_document(samples.camt_entry(300, DETAILS)))
    inputs["bai2"].append(
        samples.bai2_file(7, "03,1,USD,010,1,,S,1,2,3/", "88,015,3,,D,1,0,1/", "16,195,3,V,260309,,a,b,c", "88,d")
    )
    with zipfile.ZipFile(io.BytesIO(inputs["xlsx"][0])) as workbook:
        parts = [workbook.read(name).replace(b"</sheetData>", CELLS) for name in workbook.namelist()]
    inputs["xlsx"] = [b"\f".join([*parts, STYLES, STRINGS])]
    inputs["values"] = [
        b"(1,234.50)",
        b"1.5e-7",
        b"2026-03-08T10:00:00.5+08:00",
        b"8 Mar 26 2:30 PM\n%d %b %y %I:%M %p",
        b"-1.5\nepoch_ms",
    ]
    return inputs


def survives(target: str, inputs: list[bytes], seconds: int) -> bool:
    corpus = FOLDER / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(inputs):
        (corpus / f"first-{number}").write_bytes(content)
    program = FOLDER / ("fuzz_read_value" if target == "values" else "fuzz_read_file")
    options = [f"-max_total_time={seconds}", "-max_len=8192", "-timeout=10", f"-artifact_prefix={FOLDER}/{target}-"]
    environment = os.environ | {"CLEARDAY_FUZZ_FORMAT": "" if target == "any" else target}
    result = subprocess.run(
        [program, *options, corpus], env=environment, capture_output=True, text=True, errors="replace", check=False
    )
    log = result.stderr.splitlines()
    print(f"{target}: {log[-1]}" if result.returncode == 0 else "\n".join([f"{target} FAILED", *log[-60:]]), flush=True)
    return result.returncode == 0


def main() -> int:
    inputs = first_inputs()
    parser = argparse.ArgumentParser(prog="./run fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", choices=list(inputs), help="default: all")
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    args = parser.parse_args()
    with ThreadPoolExecutor(os.process_cpu_count()) as pool:
        results = list(pool.map(lambda target: survives(target, inputs[target], args.seconds), args.targets or inputs))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
