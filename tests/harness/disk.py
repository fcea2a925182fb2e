"""A disk that runs out of room at a chosen write, by way of full_disk.c. Linux only."""

import atexit
import functools
import itertools
import mmap
import os
import re
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

FOREVER = 2**31 - 1


@functools.cache
def library():
    folder = tempfile.mkdtemp(prefix="full-disk-")
    atexit.register(shutil.rmtree, folder)
    source, built = Path(__file__).with_name("full_disk.c"), f"{folder}/full_disk.so"
    subprocess.run([os.environ.get("CC", "cc"), "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", built, source], check=True)
    return built


class Disk:
    """Holds `root`, or else the agent's home and project, for the programs that start from now on."""

    def __init__(self, agent, root=None):
        plan = agent.root / "runs/plan"
        plan.write_bytes(bytes(8192))
        with plan.open("r+b") as file:
            self._plan = mmap.mmap(file.fileno(), 0)
        agent.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0"
        agent.env |= {"LD_PRELOAD": library(), "FULL_DISK_PLAN": str(plan), "FULL_DISK_ROOT": str(root or agent.root)}

    def fill(self, first=1, last=FOREVER):
        """Counting from now, the writes `first` to `last` fail."""
        self._plan[:13] = struct.pack("iiib", 0, first, last, 0)

    def free(self):
        """Makes room again. Gives the first call that failed, or "" if none did."""
        self._plan[8:12] = bytes(4)
        return self._plan[12:].split(b"\0")[0].decode()

    def each_write(self, work, lasting, stride=1):
        """Calls work() with write 1 failing, then write 2, and so on until it gets by without.

        With `lasting`, all later writes fail too. Yields (what failed, work's result), with room made.
        """
        for number in itertools.count(1, stride):
            self.fill(number, FOREVER if lasting else number)
            result = work()
            if not (failed := self.free()):
                assert number > 1, "no write was seen"
                return
            yield f"{number}: {failed}", result


def names_the_cause(text):
    return "No space left on device" in text or "the disk is full" in text


def contents(*folders):
    """What people would miss or trip over: the files, but for locks and our own stores."""
    ours = re.compile(r"\.lock$|\.db(-wal|-shm|\.claims)?$|/(\.git|snapshot|log)/")
    files = (file for folder in folders for file in folder.rglob("*") if file.is_file() and not ours.search(str(file)))
    return {str(file): file.read_bytes() for file in files}


def each_run(agent, work, lasting, stride=1):
    """As Disk.each_write, and each round starts from the home and project that the first did."""
    folders = [agent.home, agent.project]
    for folder in folders:
        shutil.copytree(folder, f"{folder}.kept", symlinks=True, dirs_exist_ok=True)
    for outcome in Disk(agent).each_write(work, lasting, stride):
        yield outcome
        for folder in folders:
            shutil.rmtree(folder)
            shutil.copytree(f"{folder}.kept", folder, symlinks=True)
