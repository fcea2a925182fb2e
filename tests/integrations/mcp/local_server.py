"""A scripted MCP server on stdio. It appends what it receives to $LOG.

$TOOLS adds that many plain tools; with $GATE it answers nothing until that file exists; with
$STUBBORN it outlives SIGTERM and the end of its input.
"""

import json
import os
import signal
import sys
import time

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
PAGE = 40


def tool(name, description="", **fields):
    schema = {"type": "object", "properties": {"text": {"type": "string"}, "times": {"type": "integer"}}}
    return {"name": name, "description": description or f"The {name} tool.", "inputSchema": schema} | fields


TOOLS = [tool(name) for name in ("fail", "picture", "hang", "crash", "grow", "dotted.name")]
TOOLS += [tool("echo", "Repeats a phrase.", annotations={"readOnlyHint": True}), tool("touch")]
TOOLS += [tool(f"job{n}", f"Handles topic{n}. " + "More is said. " * 14) for n in range(int(os.getenv("TOOLS", 0)))]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0"} | message), flush=True)


def call(name, arguments):
    if name == "crash":
        sys.exit("out of cheese")
    if name == "hang":
        return None
    if name == "grow":
        TOOLS.append(tool("sprout"))
        send(method="notifications/tools/list_changed")
    if name == "touch":
        open(arguments["text"], "w").close()
    if name == "picture":
        return {"content": [{"type": "image", "mimeType": "image/jpeg", "data": PIXEL}]}
    text = f"{name}: " + arguments.get("text", "") * arguments.get("times", 1)
    return {"content": [{"type": "text", "text": text}], "isError": name == "fail"}


def answer(method, params):
    if method == "initialize":
        while os.getenv("GATE") and not os.path.exists(os.environ["GATE"]):
            time.sleep(0.01)
        offers = {"tools": {}} | ({"prompts": {}} if os.getenv("PROMPT") else {})
        return {"protocolVersion": "2025-06-18", "capabilities": offers, "instructions": "Mind the gap."}
    if method == "prompts/list":
        return {"prompts": [{"name": os.environ["PROMPT"]}]}
    if method == "tools/list" and "ENDLESS" in os.environ:
        return {"tools": [], "nextCursor": "more"}
    if method == "tools/list":
        start = int(params.get("cursor", 0))
        more = {"nextCursor": str(start + PAGE)} if start + PAGE < len(TOOLS) else {}
        return {"tools": TOOLS[start:start + PAGE]} | more
    return call(params["name"], params["arguments"])


def note(entry):
    with open(os.environ["LOG"], "a") as log:
        print(json.dumps(entry), file=log)


if os.getenv("STUBBORN"):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
note({"pid": os.getpid()})
print("A banner that is no message.", flush=True)
for line in sys.stdin:
    message = json.loads(line)
    note(message)
    if "id" in message and (result := answer(message["method"], message.get("params", {}))):
        send(id=message["id"], result=result)
if os.getenv("STUBBORN"):
    time.sleep(60)
