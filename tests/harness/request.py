"""A request to the scripted model, read alike in all four protocols, and the rules it must keep.

Like the real services, the model answers 400 to invalid UTF-8, to a tool call without its result
(or the reverse), to an empty Messages text block, and to a signed thinking block that was altered.
For a model named claude-opus-5-5 a signature also covers all that came before its block. Gemini's
running turn needs its signatures, and a model named deepseek its reasoning_content.
"""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

Json = dict[str, Any]


@dataclass
class Request:
    protocol: str
    path: str
    raw: bytes
    headers: dict[str, str]
    arrived: float
    answered: float = 0.0
    refusal: str | None = None

    @cached_property
    def body(self) -> Json:
        return json.loads(self.raw.decode("utf-8"))

    @property
    def tools(self) -> dict[str, Json]:
        offered = self.body.get("tools") or []
        specs = [spec for tool in offered for spec in tool.get("functionDeclarations") or [tool.get("function", tool)]]
        return {spec["name"]: spec for spec in specs if "name" in spec}

    @property
    def turns(self) -> list[Json]:
        turns = self.body.get("messages") or self.body.get("input") or self.body.get("contents") or []
        return turns if isinstance(turns, list) else []

    @property
    def system(self) -> str:
        parts = [self.body.get("system"), self.body.get("instructions")]
        parts.append(self.body.get("systemInstruction", {}).get("parts"))
        parts += [t.get("content") for t in self.turns if t.get("role") in ("system", "developer")]
        return "\n".join(text_of(part) for part in parts if part)

    @property
    def user_texts(self) -> list[str]:
        """The text of each user turn that has any, oldest first."""
        texts = [text_of(t.get("content") or t.get("parts")) for t in self.turns if t.get("role") == "user"]
        return [text for text in texts if text]

    @property
    def results(self) -> list[tuple[str, str]]:
        """(call id, text) of every tool result, oldest first."""
        found = []
        for turn in self.turns:
            if turn.get("role") == "tool":
                found.append((turn.get("tool_call_id"), text_of(turn.get("content"))))
            elif turn.get("type") == "function_call_output":
                found.append((turn.get("call_id"), text_of(turn.get("output"))))
            found += [(b.get("tool_use_id"), text_of(b.get("content"))) for b in blocks(turn, "tool_result")]
            found += [(p["name"], gemini_result(p["response"])) for p in gemini_parts(turn, "functionResponse")]
        return found

    @property
    def calls(self) -> list[tuple[str, str, Any]]:
        """(call id, tool, input) of every tool call, oldest first. Gemini pairs by name."""
        found = []
        for turn in self.turns:
            for call in turn.get("tool_calls") or []:
                found.append((call.get("id"), call["function"]["name"], json.loads(call["function"]["arguments"])))
            if turn.get("type") == "function_call":
                found.append((turn.get("call_id"), turn["name"], json.loads(turn["arguments"])))
            found += [(block.get("id"), block["name"], block["input"]) for block in blocks(turn, "tool_use")]
            found += [(p["name"], p["name"], p.get("args", {})) for p in gemini_parts(turn, "functionCall")]
        return found


def gemini_parts(turn: Json, kind: str) -> list[Json]:
    return [part[kind] for part in turn.get("parts") or [] if kind in part]


def gemini_result(response: Json) -> str:
    texts = [response.get(key) for key in ("output", "content", "error")]
    return next((text for text in texts if isinstance(text, str)), json.dumps(response))


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(text_of(block.get("text")) for block in content)
    return content or ""


def blocks(turn: Json, kind: str) -> list[Json]:
    content = turn.get("content")
    return [block for block in content if block.get("type") == kind] if isinstance(content, list) else []


def sign(thinking: str) -> str:
    return hashlib.sha256(thinking.encode()).hexdigest()


def binding(request: Request, turns: int) -> str:
    """What ties a signature to the request's system text, tools and first `turns` messages."""
    if request.body.get("model") != "claude-opus-5-5":
        return ""
    before = [request.system, sorted(request.tools)]
    for turn in request.turns[:turns]:
        content = [{"text": turn["content"]}] if isinstance(turn["content"], str) else turn["content"]
        before += [text_of(b.get("text") or b.get("content")) for b in content if b.get("type") != "thinking"]
    return "." + sign(json.dumps(before))


def messages_refusal(request: Request) -> str | None:
    drops = "drop_block" in json.dumps(request.body.get("thinking"))
    if drops and "thinking-binding-controls" not in request.headers.get("anthropic-beta", ""):
        return "thinking.block_binding needs its beta header"
    if request.raw.count(b'"cache_control"') > 4:
        return "at most 4 blocks may have cache_control"
    for at, turn in enumerate(request.turns):
        if not turn.get("content") or any(not b.get("text", "").strip() for b in blocks(turn, "text")):
            return "text content blocks must be non-empty"
        for block in blocks(turn, "thinking"):
            own = sign(block.get("thinking", ""))
            if not block.get("signature", "").startswith(own):
                return "invalid signature in thinking block"
            if not drops and block["signature"] != own + binding(request, at):
                return "invalid signature in thinking block: it is bound to a different conversation"
    return None


def refusal(request: Request) -> str | None:
    try:
        call_ids = [call_id for call_id, *_ in request.calls]
    except ValueError as error:
        return f"the body or a call's arguments are not valid UTF-8 JSON: {error}"
    if sorted(call_ids) != sorted(call_id for call_id, _ in request.results):
        return "tool calls and results do not pair up"
    if request.protocol == "gemini":
        typed = [at for at, turn in enumerate(request.turns) if turn["role"] == "user" and gemini_parts(turn, "text")]
        for turn in request.turns[max(typed, default=0) :]:
            calls = [part for part in turn["parts"] if "functionCall" in part]
            if calls and not calls[0].get("thoughtSignature"):
                return "function call is missing a thought_signature"
    if "deepseek" in request.body.get("model", ""):
        if any(turn.get("tool_calls") and "reasoning_content" not in turn for turn in request.turns):
            return "reasoning_content must be passed back"
    return messages_refusal(request) if request.protocol == "anthropic" else None
