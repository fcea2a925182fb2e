"""Steps with results of a known size, and reading a request for what was pruned."""

import json
import re
import struct
import zlib

PLACEHOLDER = re.compile(r"\[Tool output pruned: (\d+) chars; read_tool_result #(\d+)\]")


def payload(number, size):
    """Exactly `size` characters that tell step `number` from all others."""
    return (f"<{number}>" + "x" * size)[:size]


def printing(agent, number, size, **more):
    """A step whose one result is payload(number, size)."""
    agent.write(f"out/{number}", payload(number, size))
    return {"shell": f"cat out/{number}"} | more


def pruned(request):
    """The places of the results that are placeholders."""
    return [at for at, (_, text) in enumerate(request.results) if PLACEHOLDER.match(text)]


def without_marks(value):
    """Cache marks move with every request, and are no part of what is cached."""
    if isinstance(value, dict):
        return {key: without_marks(member) for key, member in value.items() if key != "cache_control"}
    return [without_marks(item) for item in value] if isinstance(value, list) else value


def extends(before, after):
    """Whether a request starts with all that the one before it held."""
    heads = [json.dumps([each.system, each.body.get("tools")]) for each in (before, after)]
    old, new = (json.dumps(without_marks(each.turns))[:-1] for each in (before, after))
    return heads[0] == heads[1] and new.startswith(old)


def png(shade=0):
    """An image of one pixel."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    head = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(bytes([0, shade]))) + chunk(b"IEND", b"")
