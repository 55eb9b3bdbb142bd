"""Runs the manual. A page's Python blocks run in order; `code  # => value` must hold."""

import ast
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
CLAIM = re.compile(r"^( *)(\S.*?)\s+# => (.+)$", re.MULTILINE)
HEAVY = {"integrations.md"}
PAGES = [
    pytest.param(page, id=page.name, marks=[pytest.mark.integration] * (page.name in HEAVY))
    for page in sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
    if BLOCK.search(page.read_text("utf-8"))
]


def as_assertion(claim):
    indent, code, value = claim.groups()
    return f"{indent}assert (_value := ({code})) == {ast.literal_eval(value)!r}, _value"


def console_as_python(session):
    """Each `$ command` must print the lines below it."""
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        call = f"__import__('subprocess').check_output({command!r}, shell=True).decode()"
        yield f"assert (_value := {call}) == {expected!r}, _value"


@pytest.mark.parametrize("page", PAGES)
def test_examples(page, tmp_path):
    program = []
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            program.append(CLAIM.sub(as_assertion, code))
        elif os.name == "posix":
            program += console_as_python(code)
    (tmp_path / "page.py").write_text("\n".join(program), "utf-8")
    path = {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    done = subprocess.run(
        [sys.executable, "page.py"], cwd=tmp_path, env=os.environ | path, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")[-3000:]
