"""An editor that speaks the Agent Client Protocol and allows whatever it is asked."""

import json
import subprocess


class Editor:
    def __init__(self, agent):
        self.process = agent.start("acp", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.place = {"cwd": str(agent.project), "mcpServers": []}
        self.ask("initialize", protocolVersion=1, clientCapabilities={})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill_group()

    def send(self, **message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, method, **params):
        self.send(id="ask", method=method, params=params)
        for line in self.process.stdout:
            if b'"session/update"' in line[:60]:
                continue
            message = json.loads(line)
            if message.get("method") == "session/request_permission":
                option = next(each for each in message["params"]["options"] if each["kind"] == "allow_once")
                self.send(id=message["id"], result={"outcome": {"outcome": "selected", "optionId": option["optionId"]}})
            elif message.get("id") == "ask":
                assert "result" in message, message
                return message["result"]
        raise AssertionError(f"no answer to {method}: {self.process.err}")

    def turn(self):
        session = self.ask("session/new", **self.place)["sessionId"]
        self.ask("session/prompt", sessionId=session, prompt=[{"type": "text", "text": "Do the task."}])
        return session
