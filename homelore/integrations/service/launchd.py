"""A LaunchAgent. launchd starts the daemon at login, and the daemon opens its own socket."""

import os
import plistlib
import re
import time
from pathlib import Path
from xml.parsers.expat import ExpatError

from homelore.client.places import database_path
from homelore.integrations.service.manager import PATIENCE_SECONDS, Job, ask, tell, template
from homelore.settings import Settings

LABEL = "homelore.daemon"


class Launchd:
    name = "launchd"

    def __init__(self) -> None:
        self._plist = Path.home() / f"Library/LaunchAgents/{LABEL}.plist"
        self._domain = f"gui/{os.getuid()}"
        self._agent = f"{self._domain}/{LABEL}"
        self.paths = [self._plist]

    def render(self, job: Job) -> dict[Path, bytes]:
        agent = plistlib.loads(template(f"launchd/{self._plist.name}"))
        agent.update(ProgramArguments=job.command, EnvironmentVariables=job.environment)
        return {self._plist: plistlib.dumps(agent)}

    def serves(self, settings: Settings) -> bool:
        try:
            command = plistlib.loads(self._plist.read_bytes())["ProgramArguments"]
        except (OSError, ValueError, LookupError, TypeError, ExpatError):
            return False
        return f"--db-path={database_path(settings)}" in command

    def is_running(self) -> bool:
        return ask("launchctl", "print", self._domain) is not None

    def is_active(self) -> bool:
        return ask("launchctl", "print", self._agent) is not None

    def has_failed(self) -> bool:
        report = ask("launchctl", "print", self._agent) or ""
        return "state = running" not in report and bool(re.search("last exit code = [1-9]", report))

    def start(self) -> None:
        tell("launchctl", "enable", self._agent)
        tell("launchctl", "bootstrap", self._domain, str(self._plist))

    def stop(self) -> None:
        ask("launchctl", "bootout", self._agent)
        # That returns before the agent has gone, and until then it can't be loaded again.
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.is_active() and time.monotonic() < deadline:
            time.sleep(0.1)

    def remove(self, *, running: bool) -> None:
        self._plist.unlink(missing_ok=True)
