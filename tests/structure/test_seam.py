"""The layers of the source, and the seam between the agent and its overlay."""

import re
from functools import cache

from harness.agent import REPOSITORY

UPSTREAM, OVERLAY = REPOSITORY / "upstream", REPOSITORY / "overlay"
FRONT_ENDS = {"cli", "tui", "web", "acp"}
# A folder includes from the layers before its own. Front ends may also include each other.
LAYERS = [
    {"base", "extension.h"},
    {"project"},
    {"config"},
    {"store"},
    {"provider"},
    {"permission"},
    {"mcp", "lsp"},
    {"tool"},
    {"session"},
    {"review", "cockpit"},
    {"api"},
    {"server"},
    FRONT_ENDS,
    {"main.c"},
]
PUBLIC = {"base", "api", "extension.h"}
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def sources(folder):
    return sorted(file for file in folder.rglob("*.[ch]") if "node_modules" not in file.parts)


def layer(file):
    return file.relative_to(UPSTREAM).parts[0] if file.is_relative_to(UPSTREAM) else "overlay"


@cache
def includes(file):
    """The project's own files that `file` names, found as the compiler would find them."""
    names = re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', file.read_text(), re.MULTILINE)
    places = [[folder / name for folder in (file.parent, UPSTREAM, OVERLAY)] for name in names]
    found = [next((path for path in paths if path.is_file()), None) for paths in places]
    return [path.resolve() for path in found if path]


def reach(file, through):
    """What `file` includes, following the headers of the layers in `through`."""
    seen, pending = set(), [file]
    while pending:
        new = set(includes(pending.pop())) - seen
        seen |= new
        pending += [header for header in new if layer(header) in through]
    return seen


def trespasses(files, allowed):
    pairs = [(file, header) for file in files for header in sorted(reach(file, PUBLIC)) if layer(header) not in allowed]
    return [f"{file.relative_to(REPOSITORY)} -> {header.relative_to(REPOSITORY)}" for file, header in pairs]


def test_every_folder_has_a_layer():
    assert {layer(file) for file in sources(UPSTREAM)} <= set(LEVEL)


def test_a_folder_includes_only_from_earlier_layers():
    wrong = []
    for file in sources(UPSTREAM):
        own = layer(file)
        allowed = {name for name in LEVEL if LEVEL[name] < LEVEL[own]} | {own} | LAYERS[0]
        allowed |= FRONT_ENDS if own in FRONT_ENDS else set()
        wrong += [f"{file} -> {header}" for header in includes(file) if layer(header) not in allowed]
    assert wrong == []


def test_front_ends_reach_the_agent_only_through_the_api():
    for name in FRONT_ENDS:
        allowed = PUBLIC | FRONT_ENDS | ({"server"} if name == "cli" else set())
        assert trespasses(sources(UPSTREAM / name), allowed) == []


def test_the_server_reaches_the_agent_only_through_the_api():
    assert trespasses(sources(UPSTREAM / "server"), PUBLIC | {"server"}) == []


def test_the_overlay_uses_only_the_public_layers():
    assert trespasses(sources(OVERLAY), PUBLIC | {"overlay"}) == []


def test_upstream_never_names_the_overlay():
    files = [file for file in UPSTREAM.rglob("*") if file.is_file() and "node_modules" not in file.parts]
    assert files
    texts = {file: f"{file.relative_to(UPSTREAM)} {file.read_text(errors='replace')}".lower() for file in files}
    assert [str(file) for file, text in texts.items() if "opencodez" in text] == []


def test_only_the_json_module_calls_cjson():
    callers = [file for file in sources(UPSTREAM) + sources(OVERLAY) if re.search(r"\bcJSON_\w+\(", file.read_text())]
    assert callers
    assert [str(file) for file in callers if not file.match("base/json*")] == []
