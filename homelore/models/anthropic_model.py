"""Claude, through Anthropic's SDK."""

import anthropic
import msgspec

from homelore.models.language import ModelOutageError
from homelore.models.network import Server
from homelore.models.structured import Schema, StructuredModel

TIMEOUT_SECONDS = 120.0


class _Block(msgspec.Struct):
    type: str
    text: str = ""


class _Message(msgspec.Struct):
    content: list[_Block]
    stop_reason: str | None = None


class AnthropicModel(StructuredModel):
    remote = True  # Even on loopback, where it is most likely a gateway to the real service.

    def __init__(self, server: Server, name: str, key: str) -> None:
        super().__init__(server, name)
        http_client = server.client(TIMEOUT_SECONDS)
        self._client = anthropic.Anthropic(
            api_key=key,
            base_url=server.url,
            http_client=http_client,
            timeout=http_client.timeout,
            max_retries=0,  # The caller retries, where `status` can show the wait.
            open_telemetry=False,
        )

    def _complete(self, system: str, prompt: str, schema: Schema, room: int) -> str | None:
        message = self._send(system, prompt, schema, room)
        match message.stop_reason:
            case "max_tokens":
                return None
            case "refusal":
                raise self._refused()
            case "model_context_window_exceeded":
                raise self._overflowed()
            case "schema_enforcement_failed":
                raise self._malformed()
        return "".join(block.text for block in message.content if block.type == "text")

    def _send(self, system: str, prompt: str, schema: Schema, room: int) -> _Message:
        try:
            # Raw, because the SDK validates no reply: a login page would pass for a message.
            response = self._client.messages.with_raw_response.create(
                model=self.name,
                max_tokens=room,
                system=system,
                messages=[{"role": "user", "content": prompt}],
                output_config={
                    "format": {"type": "json_schema", "schema": anthropic.transform_schema(schema)}
                },
            )
        except anthropic.APIStatusError as error:
            raise self._failure(error.response) from None
        except anthropic.APIError as error:
            raise ModelOutageError(self._server.explain_silence(error.__cause__ or error)) from None
        try:
            return msgspec.json.decode(response.http_response.content, type=_Message)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise self._wrong_service() from None
