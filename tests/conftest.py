import subprocess
import sys

import pytest
from hypothesis import settings
from toy import toy_corpus

import fastcws

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def toy_model():
    return fastcws.train(toy_corpus(300))


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a new file, exactly as given."""

    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def cli():
    """Run the command. A failure must be one line, and a success silent."""

    def run(*arguments, input=b"", ok=True, **options):
        command = [sys.executable, "-m", "fastcws", *map(str, arguments)]
        data = input.encode() if isinstance(input, str) else input
        done = subprocess.run(command, input=data, capture_output=True, **options)
        errors = done.stderr.decode(errors="replace")
        assert (done.returncode == 0) == ok, errors
        assert len(errors.splitlines()) == (not ok), errors
        return done.stdout.decode() if ok else errors

    return run
