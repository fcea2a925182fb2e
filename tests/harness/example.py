"""The example plugin, built as docs/extending.md says against what `cmake --install` installs."""

import os
import subprocess

from .agent import NAME, PROGRAM, REPOSITORY


def build_example(prefix):
    subprocess.run(["cmake", "--install", PROGRAM.parent, "--component", "sdk", "--prefix", prefix], check=True)
    env = os.environ | {"PKG_CONFIG_PATH": str(next(prefix.rglob("pkgconfig")))}
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "opencodez"], env=env, text=True).split()
    subprocess.run(["cc", REPOSITORY / "examples/notes.c", "-o", prefix / NAME, *flags], check=True)
    return prefix / NAME
