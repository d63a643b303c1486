"""The browser opens already signed in, with a link that works once. The pages are served on
loopback, unless the settings or --host say otherwise, until the daemon stops."""

import argparse
import sys
import webbrowser

from homelore.cli import options as flags
from homelore.cli.daemon_calls import Calls, settings_for
from homelore.cli.terminal import DIM, Terminal
from homelore.errors import UsageError
from homelore.remote.login import read_login


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", type=flags.name, help="the address to listen on")
    parser.add_argument("--port", type=int, help="the port to listen on (default: a free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the link")
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    settings = settings_for(options)
    if not settings.stays_local and (login := read_login(settings)):
        if options.host or options.port is not None:
            raise UsageError(f"This machine uses {login.url}. Leave out --host and --port.")
        address, link, advice = login.url, login.url, "That is the family's server. Sign in there."
    else:
        with Calls(settings, options.member) as daemon:
            address = daemon.call("listen", {"host": options.host, "port": options.port})["address"]
            link = address + daemon.call("sign_in_link", {})["path"]
        advice = "This link signs you in once, within ten minutes. `homelore stop` closes the site."
    if options.json:
        Terminal(sys.stdout).json({"address": address, "link": link})
        return 0
    print(link, flush=True)  # Unwrapped, so that it can be clicked or piped.
    Terminal(sys.stderr).line(advice, DIM)
    if not options.no_browser:
        webbrowser.open(link)
    return 0
