"""schemathesis against a real daemon, led by its /openapi.json: python -m benchmarks.fuzzing

It calls as an owner of the demo family, with good and bad input. A server error, a status or reply
that the description doesn't have, or an answer with no credential ends the run with status 1.
"""

import subprocess
import sys
from pathlib import Path

from benchmarks.family_server import family_server
from benchmarks.harness import BenchmarkError, parser_for

NOTES = Path(__file__).parents[1] / "fixtures" / "demo_family" / "notes.jsonl"
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
    "ignored_auth",
)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--examples", type=int, default=50, help="for each operation")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with family_server(HOMELORE_EMBEDDER_BACKEND="none") as server:
        server.command("import", str(NOTES))
        token = server.admit("Fuzzer", "--role", "owner")
        command = [
            str(Path(sys.executable).with_name("schemathesis")),
            *("run", f"{server.address()}/openapi.json", f"--checks={','.join(CHECKS)}"),
            *(f"--max-examples={options.examples}", f"--seed={options.seed}"),
            *("--phases=coverage,fuzzing", "--suppress-health-check=all"),
            f"--header=Authorization: Bearer {token}",
            "--exclude-path=/api/v1/token_revoke",  # It would soon revoke the token in use.
        ]
        failed = subprocess.run(command, cwd=server.home.folder).returncode
        if failed or server.faults():
            raise BenchmarkError("\n".join(["The run failed.", *server.faults()[:10]]))


if __name__ == "__main__":
    main()
