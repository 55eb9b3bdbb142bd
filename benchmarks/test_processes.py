"""Whole processes, from their start: time and peak memory. Linux only."""

import random
import subprocess
import sys

import pytest

PEAK_AT_EXIT = (
    "import atexit, sys; atexit.register(lambda: print("
    "open('/proc/self/status').read().split('VmHWM:')[1].split()[0], file=sys.stderr))\n"
)
COMMAND = "from fastcws.cli import main; sys.exit(main(sys.argv[1:]))"
RJIEBA_LOOP = """
import rjieba
with open(sys.argv[1], encoding="utf-8") as source, open(sys.argv[2], "w", encoding="utf-8") as out:
    for line in source:
        out.write(" ".join(rjieba.cut(line.rstrip("\\n"))) + "\\n")
"""
LTP = """
from ltp_extension.perceptron import Algorithm, CWSTrainer
trainer = CWSTrainer()
trainer.load_train_data(sys.argv[1])
trainer.epoch, trainer.verbose, trainer.algorithm = 10, False, Algorithm("AP")
trainer.train().save(sys.argv[2] + ".bin")
"""


@pytest.fixture
def run(measure, benchmark, tmp_path):
    def remove_output():
        (tmp_path / "out").unlink(missing_ok=True)

    def run(group, name, program, *arguments, rounds=3):
        command = [sys.executable, "-c", PEAK_AT_EXIT + program, *map(str, arguments)]

        def process():
            done = subprocess.run(command, check=True, capture_output=True)
            benchmark.extra_info["peak_mb"] = round(int(done.stderr.split()[-1]) / 1024)

        measure(group, name, process, rounds=rounds, setup=remove_output)

    return run


@pytest.fixture(scope="module")
def big_file(lines, tmp_path_factory):
    block, path = (
        "".join(line + "\n" for line in lines).encode(),
        tmp_path_factory.mktemp("big") / "in",
    )
    path.write_bytes(block * (1 + 100_000_000 // len(block)))
    return path


@pytest.mark.parametrize(
    ("name", "program"),
    [
        ("rjieba", "import rjieba; rjieba.cut('我们明天去北京')"),
        ("fastcws", "import fastcws; fastcws.segment('我们明天去北京')"),
        ("Python alone", ""),
    ],
)
def test_first_result(run, name, program):
    run("new process to first result", name, program, rounds=15)


@pytest.mark.parametrize("name", ["a loop over rjieba", "one thread", "two threads", "one line"])
def test_file_to_file(run, big_file, tmp_path, name):
    group, output = "100 MB, file to file", tmp_path / "out"
    if name == "a loop over rjieba":
        return run(group, name, RJIEBA_LOOP, big_file, output, rounds=2)
    if name == "one line":
        (tmp_path / "line").write_bytes(big_file.read_bytes().replace(b"\n", b""))
        big_file = tmp_path / "line"
    run(group, name, COMMAND, "segment", big_file, "-o", output, "--threads", 1 + ("two" in name))


@pytest.mark.parametrize("name", ["LTP", "fastcws", "ten copies"])
def test_training(run, data, tmp_path, name):
    corpus, model = data / "research" / "pku-train.txt", tmp_path / "model"
    if name == "LTP":
        return run("training on PKU", name, LTP, corpus, model, rounds=1)
    if name == "ten copies":
        (tmp_path / "corpus").write_bytes(10 * corpus.read_bytes())
        corpus = tmp_path / "corpus"
    run("training on PKU", name, COMMAND, "train", corpus, "-o", model, rounds=2)


@pytest.mark.parametrize("step", [10, 1])
def test_training_on_ten_times_the_distinct_text(run, data, tmp_path, step):
    lines = b"".join(map(type(data).read_bytes, sorted(data.glob("silver/*.txt")))).split(b"\n")
    (tmp_path / "corpus").write_bytes(b"\n".join(lines[::step]))
    arguments = "train", tmp_path / "corpus", "-o", tmp_path / "model"
    run("training on model-labelled text", f"one line in {step}", COMMAND, *arguments, rounds=2)


def test_loading_a_million_words(run, text, tmp_path):
    rng = random.Random(0)
    words = ("".join(rng.choices(text, k=rng.randint(2, 8))) for _ in range(1_000_000))
    (tmp_path / "words").write_text("".join(f"{word} 25 nz\n" for word in words), "utf-8")
    program = "import fastcws; fastcws.Segmenter(dictionary=sys.argv[1])"
    run("a million user words", "loading", program, tmp_path / "words")


def test_discovering_words(run, big_file):
    run("100 MB of raw text", "discover", COMMAND, "discover", big_file, rounds=1)
