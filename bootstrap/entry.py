"""The archive's `__main__.py` and `homelored.py`, once the build has filled in the two values.

Any Python may be given this file, so it keeps to what even Python 2 can parse.
"""

import os
import sys

BUILT_FOR = "@BUILT_FOR@"
CONTENTS_ID = "@CONTENTS_ID@"

system = sys.platform.replace("darwin", "macos").replace("linux2", "linux")
machine = os.uname()[4] if hasattr(os, "uname") else "unknown"
python = ".".join(map(str, sys.version_info[:2])) + getattr(sys, "abiflags", "").strip("dm")
running_on = system + "-" + machine + "-py" + python

if running_on != BUILT_FOR or sys.implementation.name != "cpython":
    from bootstrap.targets import explain_mismatch

    sys.stderr.write(explain_mismatch(BUILT_FOR, running_on) + "\n")
    sys.exit(0 if sys.argv[1:2] == ["hook"] else 1)  # A failing hook can block a prompt.

# An import from a zip compiles its module twice, and every hook would wait for that.
start = {}  # type: ignore[var-annotated]
exec(__loader__.get_data("bootstrap/start.py"), start)  # type: ignore[name-defined]
start["start"](__file__, CONTENTS_ID)
