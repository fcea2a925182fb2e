"""`run --demo`: a scripted model through the real loop and tools."""

import signal
import subprocess

from harness import wait_for

MODEL = "scripted-demo/no-real-model"


def test_the_demo_fixes_its_own_project_and_can_be_continued(agent):
    agent.configure(small_model="local/fake")
    run = agent.command("run", "--demo")
    [project] = (agent.root / "tmp").glob("*-demo-*")
    assert "scripted demo" in run.out and "All three tests pass." in run.out
    assert subprocess.run(["sh", "test.sh"], cwd=project, capture_output=True).returncode == 0
    assert not agent.git("status", "--porcelain")

    assert "The demo is over" in agent.command("run", "-c", "-m", MODEL, "What else?", cwd=project).out
    assert not agent.model.requests + agent.model.side_requests


def test_the_script_stops_in_any_other_project(agent):
    agent.write("test.sh", "touch ran\n")
    assert "stops here" in agent.command("run", "-m", MODEL, "hello").out
    assert not (agent.project / "ran").exists()


def test_the_script_is_in_no_list_of_models(agent):
    assert agent.command("models").out == "local/fake\n"


def test_the_demo_can_be_interrupted_mid_sentence(agent):
    process = agent.start("run", "--demo")
    wait_for(lambda: process.out)
    process.send_signal(signal.SIGINT)
    assert "All three" not in process.finish(code=130).out
