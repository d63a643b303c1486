"""Which of each client's own events serve which purpose, and how to register them."""

CONTEXT = "context"  # Tell the assistant about the family as a conversation starts.
SAVE = "save"  # Save a prompt that starts with "remember:".
RECORD = "record"  # Keep the conversation. It does nothing unless `hooks.record` names the client.

# Claude Desktop has no hooks, and OpenCode's are plug-ins rather than commands.
EVENTS = {
    "claude-code": {CONTEXT: "SessionStart", SAVE: "UserPromptSubmit", RECORD: "SessionEnd"},
    "cursor": {CONTEXT: "sessionStart", SAVE: "beforeSubmitPrompt", RECORD: "sessionEnd"},
    "windsurf": {SAVE: "pre_user_prompt", RECORD: "post_cascade_response_with_transcript"},
    "gemini-cli": {CONTEXT: "SessionStart", SAVE: "BeforeAgent", RECORD: "SessionEnd"},
    "antigravity": {CONTEXT: "PreInvocation", SAVE: "PreInvocation", RECORD: "Stop"},
    "codex": {CONTEXT: "SessionStart", SAVE: "UserPromptSubmit", RECORD: "Stop"},
    "vscode": {CONTEXT: "SessionStart", SAVE: "UserPromptSubmit", RECORD: "Stop"},
}
# Any event that ends a turn or a session will do for a record, if someone registers it instead.
_ENDINGS = ("Stop", "stop", "AfterAgent", "SessionEnd", "sessionEnd")

LIMIT_SECONDS = 30  # Time enough to start a daemon. A hook gives up by itself before this.


def purposes(client: str, event: str) -> list[str]:
    if client in EVENTS and event in _ENDINGS:
        return [RECORD]
    return [purpose for purpose, name in EVENTS.get(client, {}).items() if name == event]


def time_limit(client: str) -> int:
    """The `timeout` to register, in the client's own unit."""
    return LIMIT_SECONDS * 1000 if client == "gemini-cli" else LIMIT_SECONDS


def registrations(client: str, *, context: bool) -> dict[str, list[str]]:
    """The events to register, each with the arguments of `homelore` to run for it."""
    events = EVENTS.get(client, {})
    wanted = [event for purpose, event in events.items() if context or purpose != CONTEXT]
    commands = {event: ["hook", client, event] for event in wanted}
    if not context and events.get(CONTEXT) in commands:  # It is there for another purpose.
        commands[events[CONTEXT]].append("--no-context")
    return commands
