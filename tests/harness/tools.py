"""Programs that Debian lacks."""

import shutil
import subprocess
import unittest

from .agent import REPOSITORY


def conda_tool(program, package=None):
    """Its path, from PATH or conda-forge. Skips the test on a machine that can have it from neither."""
    if not shutil.which(program) and not shutil.which("micromamba"):
        raise unittest.SkipTest(f"needs {program} or micromamba")
    return subprocess.check_output([REPOSITORY / "release/tool", program, package or program], text=True).strip()
