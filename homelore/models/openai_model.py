"""A language model behind Ollama, llama.cpp or another OpenAI-compatible server."""

import httpx2
import msgspec

from homelore.models.language import ModelOutageError
from homelore.models.network import Server
from homelore.models.structured import Schema, StructuredModel

TIMEOUT_SECONDS = 600.0  # A local model may have to load first, and then run on a CPU.


class _Message(msgspec.Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: tuple[_Choice]


class OpenAIModel(StructuredModel):
    def __init__(self, server: Server, name: str, key: str | None) -> None:
        super().__init__(server, name)
        # A local Ollama passes models tagged "cloud" on to its makers' servers.
        self.remote = server.remote or name.endswith((":cloud", "-cloud"))
        self._client = server.client(TIMEOUT_SECONDS, key)
        self._is_reasoning_model = False

    def _complete(self, system: str, prompt: str, schema: Schema, room: int) -> str | None:
        response = self._post(system, prompt, schema, room)
        if not self._is_reasoning_model and _rejects_classic_options(response):
            self._is_reasoning_model = True
            response = self._post(system, prompt, schema, room)
        if not response.is_success:
            raise self._failure(response)
        try:
            (choice,) = msgspec.json.decode(response.content, type=_Completion).choices
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise self._wrong_service() from None
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise self._refused()
        return None if choice.finish_reason == "length" else choice.message.content or ""

    def _post(self, system: str, prompt: str, schema: Schema, room: int) -> httpx2.Response:
        request = {
            "model": self.name,
            "messages": [
                {"role": "system", "content": system},
                {"role": "user", "content": prompt},
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": schema},
            },
        }
        options = (
            {"max_completion_tokens": room}
            if self._is_reasoning_model
            else {"max_tokens": room, "temperature": 0}
        )
        try:
            return self._client.post(
                f"{self._server.url}/chat/completions", json={**request, **options}
            )
        except httpx2.HTTPError as error:
            raise ModelOutageError(self._server.explain_silence(error)) from None


def _rejects_classic_options(response: httpx2.Response) -> bool:
    """Reasoning models take no temperature, and have another name for `max_tokens`."""
    return (
        response.status_code == httpx2.codes.BAD_REQUEST
        and "unsupported" in response.text.lower()
        and ("max_tokens" in response.text or "temperature" in response.text)
    )
