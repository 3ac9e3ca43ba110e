"""One reply as Anthropic Messages, Chat Completions and Responses put it: whole, or as a stream."""

import json
import uuid


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:12]}"


def event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind} | fields)}\n\n"


def halves(text):
    return [text[:len(text) // 2], text[len(text) // 2:]]


class Messages:
    def whole(self, asked, reply):
        content = [{"type": "text", "text": reply.text}] if reply.text else []
        content += [{"type": "tool_use", "id": new_id("toolu"), "name": name, "input": arguments}
                    for name, arguments in reply.calls]
        stop = "max_tokens" if reply.cut_short else "tool_use" if reply.calls else "end_turn"
        return {"id": new_id("msg"), "type": "message", "role": "assistant", "model": asked["model"],
                "content": content, "stop_reason": stop, "stop_sequence": None,
                "usage": {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens,
                          "cache_creation_input_tokens": reply.cache_write_tokens,
                          "cache_read_input_tokens": reply.cache_read_tokens}}

    def events(self, asked, reply):
        message = self.whole(asked, reply)
        so_far = {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 1}}
        yield event("message_start", message=message | so_far)
        for index, block in enumerate(message["content"]):
            if block["type"] == "text":
                empty = {"text": ""}
                deltas = [{"type": "text_delta", "text": part} for part in halves(block["text"])]
            else:
                empty = {"input": {}}
                deltas = [{"type": "input_json_delta", "partial_json": part}
                          for part in halves(json.dumps(block["input"]))]
            yield event("content_block_start", index=index, content_block=block | empty)
            yield from (event("content_block_delta", index=index, delta=delta) for delta in deltas)
            yield event("content_block_stop", index=index)
        yield event("message_delta", delta={"stop_reason": message["stop_reason"], "stop_sequence": None},
                    usage={"output_tokens": reply.output_tokens})
        yield event("message_stop")


class ChatCompletions:
    def whole(self, asked, reply):
        message = {"role": "assistant", "content": reply.text or None}
        if reply.calls:
            message["tool_calls"] = [{"id": new_id("call"), "type": "function",
                                      "function": {"name": name, "arguments": json.dumps(arguments)}}
                                     for name, arguments in reply.calls]
        finish = "length" if reply.cut_short else "tool_calls" if reply.calls else "stop"
        return {"id": new_id("chatcmpl"), "object": "chat.completion", "created": 0, "model": asked["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": finish}],
                "usage": {"prompt_tokens": reply.input_tokens, "completion_tokens": reply.output_tokens,
                          "total_tokens": reply.input_tokens + reply.output_tokens} | reply.more_usage}

    def events(self, asked, reply):
        completion = self.whole(asked, reply)
        [choice] = completion["choices"]

        def chunk(choices, usage=None):
            parts = {"object": "chat.completion.chunk", "choices": choices, "usage": usage}
            return f"data: {json.dumps(completion | parts)}\n\n"

        deltas = [{"role": "assistant"}, *({"content": part} for part in halves(reply.text) if part)]
        for index, call in enumerate(choice["message"].get("tool_calls", [])):
            opening = call | {"index": index, "function": call["function"] | {"arguments": ""}}
            deltas.append({"tool_calls": [opening]})
            deltas += [{"tool_calls": [{"index": index, "function": {"arguments": part}}]}
                       for part in halves(call["function"]["arguments"])]
        yield from (chunk([{"index": 0, "delta": delta, "finish_reason": None}]) for delta in deltas)
        yield chunk([{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}])
        if asked.get("stream_options", {}).get("include_usage"):
            yield chunk([], completion["usage"])
        yield "data: [DONE]\n\n"


class Responses:
    def whole(self, asked, reply):
        output = [{"type": "message", "id": new_id("msg"), "role": "assistant", "status": "completed",
                   "content": [{"type": "output_text", "text": reply.text, "annotations": []}]}
                  ] if reply.text else []
        output += [{"type": "function_call", "id": new_id("fc"), "call_id": new_id("call"), "name": name,
                    "arguments": json.dumps(arguments), "status": "completed"}
                   for name, arguments in reply.calls]
        return {"id": new_id("resp"), "object": "response", "created_at": 0, "model": asked["model"],
                "status": "incomplete" if reply.cut_short else "completed", "output": output,
                "incomplete_details": {"reason": "max_output_tokens"} if reply.cut_short else None,
                "usage": {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens,
                          "total_tokens": reply.input_tokens + reply.output_tokens}}

    def events(self, asked, reply):
        response = self.whole(asked, reply)
        yield event("response.created",
                    response=response | {"status": "in_progress", "output": [], "usage": None})
        for index, item in enumerate(response["output"]):
            place = {"output_index": index, "item_id": item["id"]}
            if item["type"] == "message":
                empty, kind, text = {"content": []}, "output_text", reply.text
                place["content_index"] = 0
            else:
                empty, kind, text = {"arguments": ""}, "function_call_arguments", item["arguments"]
            yield event("response.output_item.added", output_index=index, item=item | empty)
            yield from (event(f"response.{kind}.delta", delta=part, **place) for part in halves(text))
            yield event("response.output_item.done", output_index=index, item=item)
        yield event(f"response.{response['status']}", response=response)


BY_PATH = {
    "/v1/messages": Messages(),
    "/v1/chat/completions": ChatCompletions(),
    "/v1/responses": Responses(),
}
