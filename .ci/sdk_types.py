"""Checks the request bodies in tests/golden/requests.jsonl against the providers' own SDK types."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from anthropic.types import message_create_params as messages
from anthropic.types.beta import message_create_params as beta_messages
from google.genai import types as gemini
from openai.types.chat import completion_create_params as chat
from openai.types.responses import response_create_params as responses
from pydantic import BaseModel, ConfigDict, TypeAdapter


class GeminiRequest(BaseModel):
    """The SDK has a type for each field, and none for the body."""

    model_config = ConfigDict(extra="forbid")
    systemInstruction: gemini.Content
    contents: list[gemini.Content]
    tools: list[gemini.Tool]


def unrolled(value: Any) -> Any:
    """Pydantic checks the items of an `Iterable` only as they are read."""
    if isinstance(value, dict):
        # Of a tool's schema, the SDK checks only the type.
        return {key: item["type"] if key == "input_schema" else unrolled(item) for key, item in value.items()}
    if isinstance(value, list | Iterator):
        return [unrolled(item) for item in value]
    return value


def check(api: str, has_options: bool, body: dict[str, Any]) -> None:
    if api == "gemini":
        GeminiRequest.model_validate(body)
        return
    body = body | {"model": "m"} | ({"max_tokens": 1} if api == "anthropic" else {})
    kind: Any = {
        "anthropic": beta_messages.MessageCreateParamsNonStreaming
        if has_options
        else messages.MessageCreateParamsNonStreaming,
        "chat_completions": chat.CompletionCreateParamsNonStreaming,
        "responses": responses.ResponseCreateParamsNonStreaming,
    }[api]
    adapter = TypeAdapter(kind)
    # A key that the type does not know is dropped, so the result differs.
    if unrolled(adapter.validate_python(body)) != unrolled(body):
        raise ValueError("the body has a key that the SDK does not know")


def main() -> None:
    requests = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
    for request in map(json.loads, requests):
        check(request["api"], request["options"], request["body"])
        print(request["api"], "with options:" if request["options"] else "by default:", "valid")


if __name__ == "__main__":
    main()
