"""The read tool."""

import base64
import json
import os
import struct

import pytest

from harness import call


def png(width, height, padding=0):
    return b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", width, height) + bytes(padding)


def read_all(agent, *paths):
    return agent.run_json([{"calls": [call("read", filePath=path) for path in paths]}], code=None).tools


@pytest.fixture
def sighted(agent):
    agent.configure_model(attachment=True, modalities={"input": ["text", "image", "pdf"], "output": ["text"]})
    return agent


def test_text_comes_as_numbered_lines_with_the_metadata_that_clients_draw(agent):
    agent.write("src/a.txt", "one\ntwo\n")
    state = agent.tool("read", filePath="src/a.txt")
    assert state["output"] == "<path>src/a.txt</path>\n<type>file</type>\n<content>\n1: one\n2: two\n</content>"
    assert state["title"] == "src/a.txt"
    display = {"type": "file", "path": str(agent.project / "src/a.txt"), "text": "one\ntwo"}
    display |= {"lineStart": 1, "lineEnd": 2, "totalLines": 2}
    assert state["metadata"] == {"preview": "one\ntwo", "truncated": False, "loaded": [], "display": display}


def test_the_way_a_file_was_saved_does_not_show(agent):
    forms = [b"\xef\xbb\xbf\xc3\xa9\r\nb", "é\rb\r", "é\r\nb\r\n".encode("utf-16")]
    names = [agent.write(f"{number}.txt", form).name for number, form in enumerate(forms)]
    assert [state["output"].split("<content>")[1] for state in read_all(agent, *names)] == [
        "\n1: é\n2: b\n</content>"
    ] * 3


def test_offset_limit_and_the_output_limits_say_how_to_go_on(agent):
    agent.write("a", "".join(f"line {number}\n" for number in range(1, 30001)))
    state = agent.tool("read", filePath="a", offset=20000, limit=2)
    assert "\n20000: line 20000\n20001: line 20001\n(30000 lines in all; continue with offset=20002)" in state["output"]
    assert state["metadata"]["truncated"]
    assert "offset=2001" in agent.tool("read", filePath="a", limit=9999)["output"]
    assert "it has 30000 lines" in agent.tool("read", filePath="a", offset=30001)["error"]
    agent.configure(tool_output={"max_bytes": 25})
    assert "2: line 2\n(30000 lines in all; continue with offset=3)" in agent.tool("read", filePath="a")["output"]


def test_long_lines_foreign_bytes_and_empty_files_are_marked(agent):
    agent.write("long", "x" + "é" * 100_000 + "\nnext\n")
    agent.write("latin", b"caf\xe9\n")
    agent.write("empty", "")
    read_all(agent, "long", "latin", "empty")
    long, latin, empty = agent.results()
    assert "é… (line cut)\n2: next" in long and len(long) < 1200
    assert "1: caf\ufffd\n(Not UTF-8" in latin
    assert "(empty file)" in empty


def test_a_huge_file_is_read_only_as_far_as_needed(agent):
    os.truncate(agent.write("huge", "line\n" * 20000), 200 << 30)
    assert "2000: line\n(A very large file; continue with offset=2001)" in agent.tool("read", filePath="huge")["output"]


def test_a_folder_is_listed(agent):
    agent.write("d/sub/x", "")
    agent.write("d/a", "")
    state = agent.tool("read", filePath="d")
    assert state["output"].endswith("<entries>\na\nsub/\n</entries>")
    assert state["metadata"]["display"]["entries"] == ["a", "sub/"]


def test_what_cannot_be_read_is_refused_with_the_cause(agent):
    agent.write("src/parser.c", "")
    agent.write("a.bin", b"\x7fELF\0\0")
    os.mkfifo(agent.project / "pipe")
    read_all(agent, "src/parsr.c", "a.bin", "pipe", "README.md/x")
    causes = ["Near names: src/parser.c", "binary file", "named pipe", "Not a directory"]
    assert all(cause in result for cause, result in zip(causes, agent.results(), strict=True)), agent.results()


def test_an_unchanged_range_is_not_sent_twice(agent):
    read = call("read", filePath="README.md")
    agent.run([read, call("read", filePath="README.md", limit=5), {"shell": "echo new >>README.md"}, read])
    first, second, _, third = agent.results()
    assert "Scratch" in first and "2: new" in third
    assert "unchanged since result #" in second and "Scratch" not in second


def test_instructions_in_a_subfolder_come_with_the_first_read_below_it(agent):
    rules = agent.write("sub/AGENTS.md", "Use tabs here.\n")
    agent.write("sub/deep/a", "a\n")
    agent.write("sub/b", "b\n")
    run = agent.run_json([call("read", filePath="sub/deep/a"), call("read", filePath="sub/b")])
    assert [state["metadata"]["loaded"] for state in run.tools] == [[str(rules)], []]
    assert json.dumps(agent.model.requests[-1].body).count("Use tabs here.") == 1


def test_a_rule_holds_for_a_symlink_by_either_name(agent):
    agent.configure(permission={"read": {"*.secret": "deny"}})
    agent.write("a.secret", "hidden\n")
    agent.write("plain", "hidden\n")
    (agent.project / "alias").symlink_to("a.secret")
    (agent.project / "b.secret").symlink_to("plain")
    assert [state["status"] for state in read_all(agent, "alias", "b.secret")] == ["error", "error"]


def test_an_image_reaches_a_model_that_can_see_it(sighted):
    sighted.write("a.png", png(2, 2))
    assert sighted.tool("read", filePath="a.png")["attachments"][0]["mime"] == "image/png"
    assert base64.b64encode(png(2, 2)).decode() in json.dumps(sighted.model.requests[-1].body)


def test_a_model_that_cannot_see_gets_a_note(agent):
    agent.configure_model(attachment=False, modalities={"input": ["text"], "output": ["text"]})
    agent.write("a.png", png(2, 2))
    state = agent.tool("read", filePath="a.png")
    assert "takes only text" in state["output"] and not state.get("attachments")


def test_an_image_over_the_limits_never_enters_history(sighted):
    sighted.configure(attachment={"image": {"max_height": 100}})
    images = {"wide.png": png(8001, 2), "tall.png": png(2, 101), "heavy.png": png(2, 2, 4_000_000)}
    for name, content in images.items():
        sighted.write(name, content)
    for state in read_all(sighted, *images):
        assert "over the limit" in state["error"] and "-resize" in state["error"]
    assert "base64" not in json.dumps(sighted.model.requests[-1].body)
