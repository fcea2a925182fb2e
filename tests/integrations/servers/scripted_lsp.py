"""A language server that finds an error in each line with BAD, and misbehaves as its argument says.

It appends what it is sent, and first its pid and folder, to the file that $LOG names.
"""

import json
import os
import signal
import sys
import time

MODE = sys.argv[1]


def log(entry):
    with open(os.environ["LOG"], "a") as file:
        file.write(json.dumps(entry) + "\n")


def send(**message):
    body = json.dumps({"jsonrpc": "2.0"} | message).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.flush()


def span(line):
    return {"start": {"line": line, "character": 0}, "end": {"line": line, "character": 1}}


def publish(uri, version, text):
    found = [
        {"range": span(number), "severity": 1 if "BAD" in line else 2, "message": f"found\n{line}"}
        for number, line in enumerate(text.splitlines())
    ]
    send(method="textDocument/publishDiagnostics", params={"uri": uri, "version": version, "diagnostics": found})


def changed(document, text):
    if MODE == "crash":
        sys.exit("out of cheese")
    if MODE == "silent":
        return
    publish(document["uri"], document["version"] - 1, "BAD but out of date")
    for name in os.environ.get("OTHERS", "").split():
        publish(f"file://{os.getcwd()}/{name}", 0, f"BAD {name}")
    publish(document["uri"], document["version"], text)


signal.signal(signal.SIGTERM, signal.SIG_IGN)
log({"pid": os.getpid(), "folder": os.getcwd()})
if MODE == "garbage":
    print("Content-Length: many\r\n\r\n", flush=True)
while MODE not in ("deaf", "garbage") and (header := sys.stdin.buffer.readline()):
    sys.stdin.buffer.readline()
    message = json.loads(sys.stdin.buffer.read(int(header.split()[1])))
    method, params = message.get("method"), message.get("params")
    log(message)
    if method == "initialize":
        send(id=message["id"], result={"capabilities": {}})
        send(id="edit", method="workspace/applyEdit", params={})
    elif method == "exit" and MODE != "silent":
        sys.exit()
    elif method == "textDocument/didOpen":
        changed(params["textDocument"], params["textDocument"]["text"])
    elif method == "textDocument/didChange":
        changed(params["textDocument"], params["contentChanges"][0]["text"])
    elif method == "textDocument/references" and MODE != "silent":
        places = [{"uri": f"file://{os.getcwd()}/{name}", "range": span(0)} for name in os.environ["OTHERS"].split()]
        send(id=message["id"], result=places)
time.sleep(100)
