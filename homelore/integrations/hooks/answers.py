"""What a hook has to say, and each client's way of hearing it."""

import json


class Answer:
    def __init__(self) -> None:
        self.to_model: list[str] = []
        self.to_user: list[str] = []

    def spelled_for(self, client: str, event: str) -> str:
        """Nothing here may block a prompt or start another turn."""
        context, notice = "\n\n".join(self.to_model), " ".join(self.to_user)
        if client == "windsurf":  # It shows the output to the user, and none of it to the model.
            return notice and f"{notice}\n"
        fields: dict[str, object]
        if client == "cursor" and event == "beforeSubmitPrompt":
            fields = {"continue": True, "user_message": notice}
        elif client == "cursor":
            fields = {"additional_context": context}
        elif client == "antigravity":
            fields = {"injectSteps": context and [{"ephemeralMessage": context}]}
        else:
            takes_context = context and (client, event) != ("vscode", "UserPromptSubmit")
            specific = takes_context and {"hookEventName": event, "additionalContext": context}
            fields = {"systemMessage": notice, "hookSpecificOutput": specific}
        said = {name: value for name, value in fields.items() if value}
        wants_json = client in ("cursor", "antigravity", "gemini-cli", "vscode")
        return f"{json.dumps(said)}\n" if said or wants_json else ""
