"""Getting an earlier result back, and what happens to images."""

import base64

from harness import call
from harness.payloads import png, printing, pruned

VISION = {"modalities": {"input": ["text", "image"], "output": ["text"]}, "attachment": True}


def recall(handle="#1", **more):
    return call("read_tool_result", handle=handle, **more)


def test_a_truncated_result_is_read_by_range_and_by_search(agent):
    steps = [recall(offset=25_000, limit=2), recall("1", search="31337"), recall(search="nowhere")]
    agent.run([{"shell": "seq 50000"}, *steps])
    whole, part, found, missed = agent.results()
    assert "25000" not in whole and "read_tool_result #1" in whole
    assert part.startswith("25000\n25001\n") and "offset 25002" in part
    assert found == "31337: 31337\n" and "50000 lines" in missed


def test_the_middle_of_one_long_line_can_be_reached(agent):
    agent.write("long", "a" * 200_000 + "NEEDLE" + "b" * 200_000)
    agent.run([{"shell": "cat long"}, recall(search="needle"), recall(offset=4, limit=1)])
    assert "aaNEEDLEbb" in agent.results()[1] and len(agent.results()[1]) < 1000
    assert "aaNEEDLEbb" in agent.results()[2]


def test_a_recalled_command_keeps_its_exit_status(agent):
    agent.run([{"shell": "echo bad; exit 3"}, recall()])
    assert agent.results()[1] == agent.results()[0] and "3" in agent.results()[0]


def test_a_wrong_handle_is_explained(agent):
    agent.run([recall("#9"), recall("first"), recall("#3")])
    assert ["no result" in text for text in agent.results()] == [True, False, True]


def test_it_is_offered_whatever_the_rules_deny(agent):
    agent.configure(permission={"*": "deny", "bash": "allow"})
    agent.run([{"shell": "echo hi"}, recall()])
    tools = agent.model.requests[0].tools
    assert "read_tool_result" in tools and "read" not in tools and agent.results()[1] == "hi\n"


def test_an_imported_result_gets_a_handle_but_names_no_file_to_read(agent):
    agent.run([{"shell": "echo hi"}])
    exported = agent.export()
    agent.command("session", "delete", exported["info"]["id"])
    secret = agent.write(agent.home / "secret", "hidden")
    part = next(part for message in exported["messages"] for part in message["parts"] if part["type"] == "tool")
    part["state"]["metadata"]["outputPath"] = str(secret)
    agent.command("import", agent.write("session.json", exported))
    agent.run([recall()], "-c")
    assert agent.results() == ["hi\n", "hi\n"]


def test_compaction_prune_works_without_a_budget(agent):
    agent.configure(compaction={"prune": True})
    if agent.name != "agent":
        agent.configure({agent.name: {"pruning": {"enabled": False}}})
    agent.run([printing(agent, number, 45_000) for number in range(6)])
    agent.run([], "-c")
    assert pruned(agent.model.requests[0]) == []
    agent.run([], "-c")
    assert pruned(agent.model.requests[0]) == [0, 1, 2]


def test_images_older_than_two_turns_become_a_note(each_agent):
    each_agent.configure_model(**VISION)
    images = [base64.b64encode(each_agent.write(f"{shade}.png", png(shade)).read_bytes()) for shade in (1, 2)]
    each_agent.run([call("read", filePath="2.png")], "-f", "1.png")
    each_agent.run([], "-c")
    assert all(image in each_agent.model.requests[0].raw for image in images)
    each_agent.run([], "-c")
    raw = each_agent.model.requests[0].raw
    assert not any(image in raw for image in images) and raw.count(b"two turns old") == 2


def test_a_refused_image_gives_way_to_a_note_for_good(agent):
    agent.configure_model(**VISION)
    image = base64.b64encode(agent.write("a.png", png()).read_bytes())
    refusal = {"status": 400, "body": {"error": {"message": "image exceeds 5 MB maximum"}}}
    run = agent.run([refusal, "I see no image."], "-f", "a.png")
    assert [image in request.raw for request in agent.model.requests] == [True, False]
    assert "refused an image" in run.err
    agent.run([refusal], "-c", code=1)
    assert len(agent.model.requests) == 1 and b"provider refused it" in agent.model.requests[0].raw


def test_a_model_without_vision_gets_a_note(agent):
    agent.configure_model(modalities={"input": ["text"], "output": ["text"]})
    agent.write("a.png", png())
    agent.run([], "-f", "a.png")
    assert "cannot see" in agent.model.requests[0].user_texts[0]


def test_an_image_does_not_age_before_the_model_has_seen_it(agent):
    agent.configure_model(**VISION)
    image = base64.b64encode(agent.write("a.png", png()).read_bytes())
    agent.run([{"status": 401}], "-f", "a.png", code=1)
    agent.run([{"status": 401}], "-c", code=1)
    agent.run([], "-c")
    assert image in agent.model.requests[0].raw


def test_a_fork_keeps_its_long_results_when_the_original_is_deleted(agent):
    original = agent.run_json([{"shell": "seq 50000"}]).session
    fork = agent.run_json(["Forked."], "-s", original, "--fork").session
    agent.command("session", "delete", original)
    agent.run([recall(offset=25_000, limit=1)], "-s", fork)
    assert agent.results()[-1].startswith("25000\n")
    agent.command("session", "delete", fork)
    assert not list((agent.data_dir / "tool-output").rglob("*.txt"))


def test_images_that_are_too_large_together_give_way_to_notes(agent):
    agent.configure_model(**VISION)
    images = [base64.b64encode(agent.write(f"{shade}.png", png(shade)).read_bytes()) for shade in range(3)]
    run = agent.run([{"status": 413, "body": "<html>Too large</html>"}, "Seen."], "-f", "0.png", "1.png", "2.png")
    assert [sum(image in request.raw for image in images) for request in agent.model.requests] == [3, 0]
    assert run.out == "Seen.\n" and "images are left out" in run.err
