"""Builds each src/_name.pyx as fastcws._name. See .ci/build-sanitized for FASTCWS_SANITIZE."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SANITIZE = os.environ.get("FASTCWS_SANITIZE")

if sys.platform == "win32":
    compile_args, link_args = ["/O2"], []
elif SANITIZE is not None:
    link_args = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    compile_args = ["-O1", "-g1", "-fno-wrapv", *link_args, *SANITIZE.split()]
else:
    compile_args, link_args = ["-O3", "-g0", *["-fno-plt"] * (sys.platform == "linux")], []

Path("build/cython").mkdir(parents=True, exist_ok=True)
# Cython notices a change to a kernel's own .pxd only if the two are in one folder.
for declarations in Path("fastcws").glob("_*.pxd"):
    generated = Path(f"build/cython/src/{declarations.stem}.c")
    if generated.exists() and generated.stat().st_mtime < declarations.stat().st_mtime:
        generated.unlink()

extensions = [
    Extension(
        f"fastcws.{source.stem}",
        [source.as_posix()],
        include_dirs=["src"],
        depends=[header.as_posix() for header in Path("src").glob("*.[hi]*")],
        extra_compile_args=compile_args,
        extra_link_args=link_args,
    )
    for source in sorted(Path("src").glob("_*.pyx"))
]

# One copy of Cython's memoryview support for all kernels: a quicker build and import.
SHARED = "fastcws._cyutility"

setup(
    ext_modules=cythonize(
        [*extensions, Extension(SHARED, ["build/cython/_cyutility.c"])],
        shared_utility_qualified_name=SHARED,
        build_dir="build/cython",
        include_path=["."],
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
            "auto_pickle": False,
            "freethreading_compatible": True,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
