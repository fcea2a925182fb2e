"""`prompt export` and `prompt import`."""

import os
import pty
import zipfile

import pytest


def own(agent, path, text):
    return agent.write(agent.config_dir / "prompts" / path, text)


def library(agent):
    folder = agent.config_dir / "prompts"
    return {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*") if file.is_file()}


def pack(agent, files):
    with zipfile.ZipFile(agent.project / "pack.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return "pack.zip"


def names(agent):
    with zipfile.ZipFile(agent.project / "pack.zip") as archive:
        assert archive.testzip() is None
        return set(archive.namelist())


def test_a_pack_carries_a_library_to_another_user(agent, make_agent):
    own(agent, "core/révision.md", "Review it.\n")
    own(agent, "tone/brief.md", "Be brief.\n")
    own(agent, "templates/both.jsonc", '{"system": "révision", "tone": "brief"} // mine\n')
    agent.command("prompt", "export", "pack.zip")
    other = make_agent()
    run = other.command("prompt", "import", agent.project / "pack.zip")
    assert library(other) == library(agent) and names(agent) == set(library(agent))
    assert run.out.split()[::2] == ["add"] * 3
    other.run(["Done."], "--template", "both")
    assert "Review it." in other.model.requests[0].system and "Be brief." in other.model.requests[0].system


@pytest.mark.parametrize(
    "words, expected",
    [
        (["mine"], {"core/mine.md", "tone/mine.md"}),
        (["tone/mine", "codex_friendly"], {"tone/mine.md", "tone/codex_friendly.md"}),
        (["pair"], {"templates/pair.jsonc", "core/mine.md"}),
    ],
)
def test_names_choose_what_is_exported(agent, words, expected):
    own(agent, "core/mine.md", "a")
    own(agent, "tone/mine.md", "b")
    own(agent, "templates/pair.json", '{"system": "mine", "tone": "codex_friendly"}')
    agent.command("prompt", "export", "pack.zip", *words)
    assert names(agent) == expected


def test_export_explains_what_it_cannot_do(agent):
    assert "no prompts of your own" in agent.command("prompt", "export", "pack.zip", code=1).err
    assert 'named "nope"' in agent.command("prompt", "export", "pack.zip", "nope", code=1).err
    agent.write("pack.zip", "precious")
    assert "--force" in agent.command("prompt", "export", "pack.zip", "gpt55", code=1).err
    assert agent.read("pack.zip") == "precious"


def test_import_replaces_and_hides_nothing_unasked(agent):
    own(agent, "tone/mine.md", "old")
    own(agent, "tone/equal.md", "text")
    file = pack(agent, {"tone/mine.md": "new", "tone/codex_friendly.md": "rude", "tone/equal.md": "\ufefftext\r\n"})
    before = library(agent)
    lines = agent.command("prompt", "import", file).out.splitlines()
    assert [line.split()[0] for line in lines] == ["keep", "keep", "same"]
    assert "replace" in agent.command("prompt", "import", file, "--force", "--dry-run").out
    assert library(agent) == before
    ours, theirs = pty.openpty()
    os.write(ours, b"y\nn\n")
    agent.command("prompt", "import", file, stdin=theirs)
    os.close(ours)
    os.close(theirs)
    assert library(agent) == before | {"tone/mine.md": "new"}


def test_import_writes_only_inside_the_library(agent):
    outside = agent.write("outside.md", "precious")
    own(agent, "tone/linked.md", "").unlink()
    (agent.config_dir / "prompts/tone/linked.md").symlink_to(outside)
    link = zipfile.ZipInfo("core/link.md")
    link.external_attr = 0o120777 << 16
    strays = ["../core/up.md", "core/../../opencode.jsonc", f"{agent.project}/core/abs.md", "core/none.md", "run.sh"]
    files = dict.fromkeys([*strays, link, "tone/linked.md", "shared-main\\Core\\wrapped.MD"], "text")
    run = agent.command("prompt", "import", pack(agent, files), "--force")
    assert library(agent) == {"tone/linked.md": "text", "core/wrapped.md": "text"}
    assert outside.read_text() == "precious" and run.err.count("skipped") == len(strays) + 1


@pytest.mark.parametrize(
    "reason, name, content",
    [
        ("limit", "core/big.md", lambda: "x" * 300_000),
        ("UTF-8", "core/bytes.md", lambda: b"\xff\xfe"),
        ("unknown key", "templates/odd.jsonc", lambda: '{"model": "x"}'),
    ],
)
def test_one_bad_file_stops_the_whole_import(agent, reason, name, content):
    run = agent.command("prompt", "import", pack(agent, {"tone/fine.md": "fine", name: content()}), code=1)
    assert reason in run.err and name in run.err and library(agent) == {}


def test_a_damaged_pack_is_refused(agent):
    with zipfile.ZipFile(agent.project / "pack.zip", "w") as archive:
        archive.writestr("tone/a.md", "the original")
    whole = (agent.project / "pack.zip").read_bytes()
    for spoiled in (whole.replace(b"original", b"tampered"), whole[:-30], b""):
        assert "damaged" in agent.command("prompt", "import", agent.write("pack.zip", spoiled), code=1).err
    assert library(agent) == {}
