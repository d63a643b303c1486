"""The machines and Pythons that a file is built for. Like `entry`, this runs on any Python."""

import platform

PLATFORMS = ("linux-x86_64", "linux-aarch64", "macos-arm64")
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
OLDEST_GLIBC = "2.28"
OLDEST_MACOS = "14.0"


def file_name(target):  # type: (str) -> str
    return "homelore-" + target + ".pyz"


def explain_mismatch(built_for, running_on):  # type: (str, str) -> str
    its_platform, its_python = built_for.split("-py")
    our_platform, our_python = running_on.split("-py")
    kind = platform.python_implementation()
    lines = [
        "homelore: This file is for CPython " + its_python + " on " + its_platform + ",",
        "but this is " + kind + " " + our_python + " on " + our_platform + ".",
    ]
    if our_platform not in PLATFORMS:
        lines += ["There are files only for " + ", ".join(PLATFORMS) + "."]
    elif our_python in PYTHONS and kind == "CPython":
        lines += ["Get " + file_name(running_on) + " from the same release."]
    else:
        newest = file_name(our_platform + "-py" + PYTHONS[-1])
        lines += ["Install Python " + PYTHONS[-1] + " and get " + newest + "."]
    if our_platform == its_platform:
        lines += ["Or run this one with python" + its_python + "."]
    return " ".join(lines)
