"""Turns a step of the script into the events of each protocol."""

import itertools
import json
from collections.abc import Iterator

from .request import Json, Request, binding, sign

_serial = itertools.count(1)
FINISHES = {
    "chat": {"tools": "tool_calls", "filter": "content_filter"},
    "anthropic": {"stop": "end_turn", "tools": "tool_use", "length": "max_tokens", "filter": "refusal"},
    "responses": {"length": "max_output_tokens", "filter": "content_filter"},
    "gemini": {"stop": "STOP", "tools": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"},
}


def shell_call(request: Request, command: str) -> Json:
    name = next(n for n in ("bash", "exec_command", "shell_command", "shell") if n in request.tools)
    spec = request.tools[name]
    fields = (spec.get("parameters") or spec.get("parametersJsonSchema") or spec["input_schema"])["properties"]
    arguments = {"cmd" if "cmd" in fields else "command": command}
    extras = {"description": "Run a command", "login": False}
    return {"name": name, "input": arguments | {k: v for k, v in extras.items() if k in fields}}


def pieces(text: str, step: Json) -> list[str]:
    size = step.get("chunk", 24)
    return [text[at : at + size] for at in range(0, len(text), size)]


def event(data: Json, named: bool = True) -> bytes:
    head = f"event: {data['type']}\n" if named else ""
    return f"{head}data: {json.dumps(data, ensure_ascii=False)}\n\n".encode()


def chat_events(step: Json, used: Json) -> Iterator[bytes]:
    head = {"id": f"chatcmpl-{next(_serial)}", "object": "chat.completion.chunk", "created": 1, "model": "fake"}

    def delta(fields: Json, finish: str | None = None) -> bytes:
        return event(head | {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}, False)

    yield delta({"role": "assistant", "content": ""})
    yield from (delta({"reasoning_content": piece}) for piece in pieces(step["reasoning"], step))
    yield from (delta({"content": piece}) for piece in pieces(step["text"], step))
    for index, call in enumerate(step["calls"]):
        opening = {"name": call["name"], "arguments": ""}
        yield delta({"tool_calls": [{"index": index, "id": call["id"], "type": "function", "function": opening}]})
        for piece in pieces(call["arguments"], step):
            yield delta({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield delta({}, step["finish"])
    usage = {"prompt_tokens": used["prompt"], "completion_tokens": used["reply"], "total_tokens": used["total"]}
    usage["prompt_tokens_details"] = {"cached_tokens": used["cache_read"]}
    usage["completion_tokens_details"] = {"reasoning_tokens": used["reasoning"]}
    yield event(head | {"choices": [], "usage": usage}, False)
    yield b"data: [DONE]\n\n"


def anthropic_events(step: Json, used: Json) -> Iterator[bytes]:
    message = {"id": f"msg_{next(_serial)}", "type": "message", "role": "assistant", "model": "fake", "content": []}
    usage = {"input_tokens": used["input"], "output_tokens": 1}
    usage |= {"cache_read_input_tokens": used["cache_read"], "cache_creation_input_tokens": used["cache_write"]}
    yield event({"type": "message_start", "message": message | {"usage": usage}})
    content = []
    if step["reasoning"]:
        deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(step["reasoning"], step)]
        deltas.append({"type": "signature_delta", "signature": sign(step["reasoning"]) + step["binding"]})
        content.append(({"type": "thinking", "thinking": "", "signature": ""}, deltas))
    if step["text"]:
        deltas = [{"type": "text_delta", "text": piece} for piece in pieces(step["text"], step)]
        content.append(({"type": "text", "text": ""}, deltas))
    for call in step["calls"]:
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(call["arguments"], step)]
        content.append(({"type": "tool_use", "id": call["id"], "name": call["name"], "input": {}}, deltas))
    for index, (block, deltas) in enumerate(content):
        yield event({"type": "content_block_start", "index": index, "content_block": block})
        yield from (event({"type": "content_block_delta", "index": index, "delta": delta}) for delta in deltas)
        yield event({"type": "content_block_stop", "index": index})
    stop = {"stop_reason": step["finish"], "stop_sequence": None}
    yield event({"type": "message_delta", "delta": stop, "usage": {"output_tokens": used["reply"]}})
    yield event({"type": "message_stop"})


def responses_events(step: Json, used: Json) -> Iterator[bytes]:
    response = {"id": f"resp_{next(_serial)}", "object": "response", "created_at": 1, "model": "fake"}
    yield event({"type": "response.created", "response": response | {"status": "in_progress", "output": []}})
    output = []  # (finished item, its fields while empty, the delta event's name, the streamed text)
    if step["reasoning"]:
        summary = [{"type": "summary_text", "text": step["reasoning"]}]
        item = {"id": f"rs_{next(_serial)}", "type": "reasoning", "summary": summary}
        item["encrypted_content"] = sign(step["reasoning"])
        output.append((item, {"summary": []}, "reasoning_summary_text", step["reasoning"]))
    if step["text"]:
        content = [{"type": "output_text", "text": step["text"], "annotations": []}]
        item = {"id": f"msg_{next(_serial)}", "type": "message", "role": "assistant", "content": content}
        output.append((item | {"status": "completed"}, {"content": []}, "output_text", step["text"]))
    for call in step["calls"]:
        item = {"id": f"fc_{next(_serial)}", "type": "function_call", "call_id": call["id"], "name": call["name"]}
        item |= {"arguments": call["arguments"], "status": "completed"}
        output.append((item, {"arguments": ""}, "function_call_arguments", call["arguments"]))
    for index, (item, empty, kind, text) in enumerate(output):
        place = {"item_id": item["id"], "output_index": index, "content_index": 0, "summary_index": 0}
        yield event({"type": "response.output_item.added", "output_index": index, "item": item | empty})
        if kind == "output_text":
            part = {"type": "output_text", "text": "", "annotations": []}
            yield event({"type": "response.content_part.added", "part": part} | place)
        elif kind == "reasoning_summary_text":
            part = {"type": "summary_text", "text": ""}
            yield event({"type": "response.reasoning_summary_part.added", "part": part} | place)
        yield from (event({"type": f"response.{kind}.delta", "delta": piece} | place) for piece in pieces(text, step))
        yield event({"type": "response.output_item.done", "output_index": index, "item": item})
    usage = {"input_tokens": used["prompt"], "output_tokens": used["reply"], "total_tokens": used["total"]}
    usage["input_tokens_details"] = {"cached_tokens": used["cache_read"]}
    usage["output_tokens_details"] = {"reasoning_tokens": used["reasoning"]}
    done = {"status": "completed", "output": [item for item, *_ in output], "usage": usage}
    if step["finish"] not in ("stop", "tools"):
        done |= {"status": "incomplete", "incomplete_details": {"reason": step["finish"]}}
    yield event({"type": f"response.{done['status']}", "response": response | done})


def gemini_events(step: Json, used: Json) -> Iterator[bytes]:
    def candidate(parts: list[Json], **more: str) -> Json:
        return {"candidates": [{"content": {"role": "model", "parts": parts}, "index": 0} | more]}

    yield from (event(candidate([{"text": p, "thought": True}]), False) for p in pieces(step["reasoning"], step))
    yield from (event(candidate([{"text": piece}]), False) for piece in pieces(step["text"], step))
    last = [{"functionCall": {"name": call["name"], "args": call.get("input", {})}} for call in step["calls"]]
    last = last or [{"text": ""}]
    last[0]["thoughtSignature"] = sign(step["reasoning"])
    usage = {"promptTokenCount": used["prompt"], "candidatesTokenCount": used["output"]}
    usage |= {"cachedContentTokenCount": used["cache_read"], "thoughtsTokenCount": used["reasoning"]}
    usage["totalTokenCount"] = used["total"]
    yield event(candidate(last, finishReason=step["finish"]) | {"usageMetadata": usage}, False)


ENCODERS = {"chat": chat_events, "anthropic": anthropic_events, "responses": responses_events, "gemini": gemini_events}


def token_counts(step: Json, request: Request) -> Json:
    used = {"input": len(request.raw) // 4, "output": 10, "reasoning": 0, "cache_read": 0, "cache_write": 0}
    used |= step.get("usage", {})
    used["prompt"] = used["input"] + used["cache_read"] + used["cache_write"]
    used["reply"] = used["output"] + used["reasoning"]
    return used | {"total": used["prompt"] + used["reply"]}


def hand_written(item: Json | str | bytes, protocol: str) -> bytes:
    if isinstance(item, dict):
        return event(item, named="type" in item and protocol in ("anthropic", "responses"))
    return item if isinstance(item, bytes) else f"data: {item}\n\n".encode()


def encode(step: Json, request: Request) -> list[bytes]:
    if "events" in step:
        return [hand_written(item, request.protocol) for item in step["events"]]
    calls = [shell_call(request, step["shell"])] if "shell" in step else step.get("calls", [])
    calls = [{"id": f"call_{next(_serial)}", "arguments": json.dumps(call.get("input", {}))} | call for call in calls]
    finish = step.get("finish", "tools" if calls else "stop")
    whole = {"reasoning": "", "text": ""} | step | {"calls": calls, "binding": binding(request, len(request.turns))}
    whole["finish"] = FINISHES[request.protocol].get(finish, finish)
    return list(ENCODERS[request.protocol](whole, token_counts(step, request)))
