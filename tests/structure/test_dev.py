"""The dev script installs what a fresh machine lacks, and only that."""

import os
import re
import shutil
import subprocess

import pytest

from harness.agent import REPOSITORY

BUILD_TOOLS = ["cc", "cmake", "ninja", "git", "node", "npm"]


@pytest.fixture
def machine(tmp_path):
    """Runs `dev` in a copy, with stand-ins that log their arguments as the only tools on PATH."""
    tools, log = tmp_path / "bin", tmp_path / "log"
    for folder in (tools, tmp_path / "build", tmp_path / "elsewhere"):
        folder.mkdir()
    shutil.copy(REPOSITORY / "dev", tmp_path)
    for name in ("bash", "cat", "dirname", "env", "getconf", "id"):
        (tools / name).symlink_to(shutil.which(name))

    def script(path, body):
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)

    def dev(*words, programs, lacks="nothing"):
        for name in programs:
            script(tools / name, f'echo {name} "$@" >>{log}')
        script(tools / "sudo", 'exec "$@"')
        script(tools / "pkg-config", f'test "$2" != {lacks}')
        script(tmp_path / "build/opencodez", 'pwd -P; echo "$1"; cat')
        options = {"env": os.environ | {"PATH": str(tools)}, "cwd": tmp_path / "elsewhere", "input": "piped"}
        return subprocess.check_output([tmp_path / "dev", *words], text=True, **options), log.read_text()

    return dev


@pytest.mark.parametrize(
    "manager, packages",
    [
        ("apt-get", "ninja-build libgit2-dev"),
        ("brew", "ninja libgit2"),
        ("dnf", "ninja-build libgit2-devel"),
        ("pacman", "ninja libgit2"),
    ],
)
def test_missing_packages_are_installed(machine, manager, packages):
    _, log = machine("build", programs=[manager, "cc", "cmake", "git", "node", "npm"], lacks="libgit2")
    assert re.search(rf"^{manager} (install|-S)( -\S+)* {packages}$", log, re.MULTILINE)


def test_nothing_is_installed_when_nothing_is_missing(machine):
    _, log = machine("build", programs=["apt-get", *BUILD_TOOLS])
    assert "apt-get" not in log


def test_run_keeps_the_callers_directory_arguments_and_input(machine, tmp_path):
    out, _ = machine("run", "two words", programs=BUILD_TOOLS)
    assert out == f"{tmp_path.resolve()}/elsewhere\ntwo words\npiped"


def test_every_library_of_the_build_has_its_packages():
    build = "".join((REPOSITORY / file).read_text() for file in ("cmake/libraries.cmake", "tests/CMakeLists.txt"))
    modules = " ".join(re.findall(r"pkg_check_modules\(\w+ REQUIRED(?: IMPORTED_TARGET)?([^)]*)\)", build)).split()
    assert modules
    assert set(modules) <= set(re.findall(r"lib:(\S+)", (REPOSITORY / "dev").read_text()))
