"""The wire formats of the fake in language_models.py.

`events` returns two lists: up to the last piece of content, and what closes the stream.
"""

import json
import uuid


def _text(content):
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content or ""


def _pieces(text):
    size = max(7, len(text) // 20)
    return [text[start : start + size] for start in range(0, len(text), size)]


def _calls(answer):
    """Arguments given as a string are sent as they are, so that they can be malformed."""
    return [
        (
            f"call_{uuid.uuid4().hex[:12]}",
            name,
            given if isinstance(given, str) else json.dumps(given),
        )
        for name, given in answer.calls
    ]


class Anthropic:
    name = "anthropic"

    @staticmethod
    def read(body):
        messages = []
        for message in body["messages"]:
            blocks = message["content"] if isinstance(message["content"], list) else []
            results = [block for block in blocks if block["type"] == "tool_result"]
            messages += [{"role": "tool", "text": _text(block["content"])} for block in results]
            if _text(message["content"]) or not results:
                messages.append({"role": message["role"], "text": _text(message["content"])})
        return {
            "system": _text(body.get("system")),
            "messages": messages,
            "schema": body.get("output_config", {}).get("format", {}).get("schema"),
            "tools": {tool["name"]: tool.get("input_schema") for tool in body.get("tools", [])},
            "max_tokens": body["max_tokens"],
        }

    @staticmethod
    def error(refusal):
        kind = {
            401: "authentication_error",
            402: "billing_error",
            403: "permission_error",
            404: "not_found_error",
            413: "request_too_large",
            429: "rate_limit_error",
            500: "api_error",
            529: "overloaded_error",
        }.get(refusal.status, "invalid_request_error")
        details = {"details": {"error_code": refusal.code}} if refusal.code else {}
        return {"type": "error", "error": {"type": kind, "message": refusal.message, **details}}

    @staticmethod
    def whole(answer, model):
        blocks = []
        if answer.thinking:
            blocks.append({"type": "thinking", "thinking": answer.thinking, "signature": "signed"})
        if answer.text:
            blocks.append({"type": "text", "text": answer.text})
        for id, name, arguments in _calls(answer):
            blocks.append(
                {"type": "tool_use", "id": id, "name": name, "input": json.loads(arguments)}
            )
        usual = "tool_use" if answer.calls else "end_turn"
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": blocks,
            "stop_reason": {"length": "max_tokens", "filtered": "refusal"}.get(answer.end, usual),
            "usage": {"input_tokens": answer.input_tokens, "output_tokens": answer.output_tokens},
        }

    @classmethod
    def events(cls, answer, model):
        whole = cls.whole(answer, model)
        usage = {**whole["usage"], "output_tokens": 1}
        start = {**whole, "content": [], "stop_reason": None, "usage": usage}
        events = [{"type": "message_start", "message": start}]
        for index, block in enumerate(whole["content"]):
            if block["type"] == "tool_use":
                empty, kind, key = {"input": {}}, "input_json_delta", "partial_json"
                text = json.dumps(block["input"])
            else:
                key = block["type"]
                empty, kind, text = {key: ""}, f"{key}_delta", block[key]
            deltas = [{"type": kind, key: piece} for piece in _pieces(text)]
            if key == "thinking":
                empty["signature"] = ""
                deltas.append({"type": "signature_delta", "signature": block["signature"]})
            events += [
                {"type": "content_block_start", "index": index, "content_block": block | empty},
                *({"type": "content_block_delta", "index": index, "delta": d} for d in deltas),
                {"type": "content_block_stop", "index": index},
            ]
        closing = [events.pop()] if whole["content"] else []
        delta = {"stop_reason": whole["stop_reason"]}
        closing.append({"type": "message_delta", "delta": delta, "usage": whole["usage"]})
        return events, [*closing, {"type": "message_stop"}]


class Chat:
    name = "chat"

    @staticmethod
    def read(body):
        said = [{"role": m["role"], "text": _text(m.get("content"))} for m in body["messages"]]
        system = [m for m in said if m["role"] in ("system", "developer")]
        functions = [tool["function"] for tool in body.get("tools", [])]
        return {
            "system": "\n\n".join(message["text"] for message in system),
            "messages": [message for message in said if message not in system],
            "schema": body.get("response_format", {}).get("json_schema", {}).get("schema"),
            "tools": {function["name"]: function["parameters"] for function in functions},
            "max_tokens": body.get("max_completion_tokens") or body.get("max_tokens"),
        }

    @staticmethod
    def error(refusal):
        kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
        kind = refusal.code if refusal.code == "insufficient_quota" else kind
        return {
            "error": {"message": refusal.message, "type": kind, "param": None, "code": refusal.code}
        }

    @staticmethod
    def whole(answer, model):
        message = {"role": "assistant", "content": answer.text}
        if answer.thinking:
            message["reasoning"] = answer.thinking
        if answer.calls:
            message["tool_calls"] = [
                {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}
                for id, name, arguments in _calls(answer)
            ]
        usual = "tool_calls" if answer.calls else "stop"
        reason = {"length": "length", "filtered": "content_filter"}.get(answer.end, usual)
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion",
            "created": 1,
            "model": model,
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {
                "prompt_tokens": answer.input_tokens,
                "completion_tokens": answer.output_tokens,
                "total_tokens": answer.input_tokens + answer.output_tokens,
            },
        }

    @classmethod
    def events(cls, answer, model):
        whole = cls.whole(answer, model)
        choice = whole["choices"][0]
        frame = {**whole, "object": "chat.completion.chunk", "usage": None}

        def chunk(delta, reason=None):
            return {**frame, "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}

        deltas = [{"role": "assistant", "content": ""}]
        deltas += [{"reasoning": piece} for piece in _pieces(answer.thinking)]
        deltas += [{"content": piece} for piece in _pieces(answer.text)]
        for index, call in enumerate(choice["message"].get("tool_calls", [])):
            function = call["function"]
            parts = [{**call, "function": {**function, "arguments": ""}}]
            parts += [{"function": {"arguments": p}} for p in _pieces(function["arguments"])]
            deltas += [{"tool_calls": [{"index": index, **part}]} for part in parts]
        usage = {**frame, "choices": [], "usage": whole["usage"]}
        return list(map(chunk, deltas)), [chunk({}, choice["finish_reason"]), usage, "[DONE]"]


class Responses:
    name = "responses"
    error = Chat.error

    @staticmethod
    def read(body):
        system, messages = [body.get("instructions")], []
        for item in body["input"]:
            if item.get("type") == "function_call_output":
                messages.append({"role": "tool", "text": _text(item["output"])})
            elif item.get("role") in ("system", "developer"):
                system.append(_text(item["content"]))
            elif "role" in item:
                messages.append({"role": item["role"], "text": _text(item["content"])})
        return {
            "system": "\n\n".join(filter(None, system)),
            "messages": messages,
            "schema": body.get("text", {}).get("format", {}).get("schema"),
            "tools": {tool.get("name"): tool.get("parameters") for tool in body.get("tools", [])},
            "max_tokens": body.get("max_output_tokens"),
        }

    @staticmethod
    def whole(answer, model):
        output = []
        if answer.thinking:
            summary = [{"type": "summary_text", "text": answer.thinking}]
            output.append(
                {
                    "type": "reasoning",
                    "id": "rs_1",
                    "summary": summary,
                    "encrypted_content": "signed",
                }
            )
        if answer.text:
            content = [{"type": "output_text", "text": answer.text, "annotations": []}]
            output.append(
                {"type": "message", "id": "msg_1", "role": "assistant", "content": content}
            )
        for id, name, arguments in _calls(answer):
            call = {"id": f"fc_{id}", "call_id": id, "name": name, "arguments": arguments}
            output.append({"type": "function_call", **call})
        reason = {"length": "max_output_tokens", "filtered": "content_filter"}.get(answer.end)
        return {
            "id": "resp_1",
            "object": "response",
            "created_at": 1,
            "model": model,
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "output": [{**item, "status": "completed"} for item in output],
            "usage": {
                "input_tokens": answer.input_tokens,
                "output_tokens": answer.output_tokens,
                "total_tokens": answer.input_tokens + answer.output_tokens,
                "input_tokens_details": {"cached_tokens": 0},
                "output_tokens_details": {"reasoning_tokens": 0},
            },
        }

    @classmethod
    def events(cls, answer, model):
        whole = cls.whole(answer, model)
        start = {**whole, "status": "in_progress", "output": []}
        start |= {"usage": None, "incomplete_details": None}
        events = [{"type": "response.created", "response": start}]
        for index, item in enumerate(whole["output"]):
            empty, kind, text = {
                "reasoning": ({"summary": []}, "reasoning_summary_text", answer.thinking),
                "message": ({"content": []}, "output_text", answer.text),
                "function_call": (
                    {"arguments": ""},
                    "function_call_arguments",
                    item.get("arguments"),
                ),
            }[item["type"]]
            place = {"output_index": index, "item_id": item["id"]}
            place |= {"content_index": 0, "summary_index": 0}
            events += [
                {"type": "response.output_item.added", **place, "item": item | empty},
                *({"type": f"response.{kind}.delta", **place, "delta": p} for p in _pieces(text)),
                {"type": "response.output_item.done", **place, "item": item},
            ]
        events.append({"type": f"response.{whole['status']}", "response": whole})
        events = [{**event, "sequence_number": number} for number, event in enumerate(events)]
        last_content = -2 if whole["output"] else -1
        return events[:last_content], events[last_content:]


BY_PATH = {"/v1/messages": Anthropic, "/v1/chat/completions": Chat, "/v1/responses": Responses}
