"""Builds each src/_name.pyx as fastcws._name. See .ci/build-sanitized for FASTCWS_SANITIZE."""

import os
import sys
from functools import partial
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
    link_args = []
    compile_args = ["-O3", "-g0", "-fno-wrapv", *["-fno-plt"] * (sys.platform == "linux")]

Path("build/cython").mkdir(parents=True, exist_ok=True)
# Cython overlooks some changes to the .pxd files, since they are in another folder.
declared = max(path.stat().st_mtime for path in Path("fastcws").glob("_*.pxd"))
for generated in Path("build/cython/src").glob("*.c"):
    if generated.stat().st_mtime < declared:
        generated.unlink()

# One copy of Cython's typed memoryviews serves the kernels that use them. It takes milliseconds to
# import, so those that `segment` needs do without.
SHARED = "fastcws._cyutility"
plain, sharing = [], [Extension(SHARED, ["build/cython/_cyutility.c"])]
for source in sorted(Path("src").glob("_*.pyx")):
    (sharing if "::1]" in source.read_text("utf-8") else plain).append(
        Extension(
            f"fastcws.{source.stem}",
            [source.as_posix()],
            include_dirs=["src"],
            depends=[header.as_posix() for header in Path("src").glob("*.[hi]*")],
            extra_compile_args=compile_args,
            extra_link_args=link_args,
        )
    )

translate = partial(
    cythonize,
    build_dir="build/cython",
    include_path=["."],
    compiler_directives={
        "language_level": 3,
        "binding": False,  # plain builtin functions, which are quicker to import and to call
        "boundscheck": False,
        "wraparound": False,
        "initializedcheck": False,
        "cdivision": True,
        "auto_pickle": False,
        "freethreading_compatible": True,
    },
)
setup(
    ext_modules=translate(plain) + translate(sharing, shared_utility_qualified_name=SHARED),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
