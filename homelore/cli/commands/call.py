"""Every MCP tool is an operation of the same name."""

import argparse
import json
import sys

from homelore.cli import options as flags
from homelore.cli.daemon_calls import answer
from homelore.cli.terminal import Terminal
from homelore.errors import UsageError

_EXAMPLE = """homelore call recall '{"query": "shoe size"}'"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "operation", type=flags.name, metavar="OPERATION", help="such as recall or get_context"
    )
    parser.add_argument(
        "arguments",
        nargs="?",
        default="{}",
        type=flags.text,
        metavar="JSON",
        help="its arguments as one object, or - to read them from standard input",
    )
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    try:
        piped = options.arguments == "-"
        arguments = json.loads(sys.stdin.buffer.read() if piped else options.arguments)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The arguments are not valid JSON: {error}. Try: {_EXAMPLE}") from None
    if not isinstance(arguments, dict):
        raise UsageError(f"The arguments must be one JSON object. Try: {_EXAMPLE}")
    answer(options, options.operation, arguments, Terminal.json)
    return 0
