"""Runs the docs' console blocks, in order within a page, and holds each command's output against the page."""

import re
import subprocess

import pytest
from conftest import PROGRAM, ROOT

BLOCK = re.compile(r"^```console\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))] if BLOCK.search(page.read_text())]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(tmp_path, page):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "build").symlink_to(PROGRAM.parent)
    environment = {"PATH": f"{PROGRAM.parent}:/usr/bin:/bin", "CLEARDAY_HOME": "book"}
    steps = re.split(r"^\$ ", "".join(BLOCK.findall(page.read_text())), flags=re.MULTILINE)[1:]
    commands, _, outputs = zip(*(step.replace("\\\n", "").partition("\n") for step in steps), strict=True)
    # One shell for the page, so that a variable lasts. A NUL parts the outputs.
    script = "".join(f"cd {tmp_path}\n{command}\nprintf '\\0'\n" for command in commands)
    result = subprocess.run(
        ["bash", "-c", script],
        cwd=tmp_path,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    for expected, found in zip(outputs, result.stdout.split("\0")[:-1], strict=True):
        assert re.fullmatch(re.escape(expected).replace(r"\.\.\.", ".*"), found, re.DOTALL), found


def test_the_demo_fits_a_screen_shows_every_kind_and_can_be_run_again(clearday):
    screen = clearday("demo").out
    assert len(screen.splitlines()) <= 30
    for kind in (
        "currency_mismatch",
        "amount_mismatch",
        "status_mismatch",
        "time_mismatch",
        "fee_mismatch",
        "only_platform",
        "only_counterparty",
        "duplicate",
    ):
        assert re.search(rf"{kind} +2 +3 +[01]\n", screen)
    assert re.search(r"Africa/Cairo +04-23T22:00Z +23 ", screen)
    verified = clearday("verify", "--home", "clearday-demo/book").out
    clearday("demo")
    assert clearday("verify", "--home", "clearday-demo/book").out == verified


def test_without_a_conda_client_run_says_how_to_get_one(tmp_path):
    for name in ("run", "environment.yml"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    (tmp_path / "bin").mkdir()
    for tool in ("cat", "dirname", "sha256sum"):
        (tmp_path / "bin" / tool).symlink_to(f"/usr/bin/{tool}")
    result = subprocess.run(
        ["/bin/bash", tmp_path / "run", "demo"],
        env={"PATH": str(tmp_path / "bin")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 2
    assert "micromamba, mamba or conda" in result.stderr
