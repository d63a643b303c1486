"""The command line as `install` writes it, read without argparse: hooks run at every prompt."""

from homelore.integrations.hooks.running import run_hook

_VALUED_FLAGS = {"--db-path": "db_path", "--as": "member"}


def run_if_plain(arguments: list[str]) -> bool:
    """Run the hook, unless its arguments need the real parser."""
    words = [word for word in arguments if word != "--no-context"]
    names, flags, values = words[:2], words[2::2], words[3::2]
    is_plain = (
        len(names) == 2
        and len(flags) == len(values)
        and all(flag in _VALUED_FLAGS for flag in flags)
        and all(word.strip() and not word.startswith("-") for word in (*names, *values))
        and ("--as" not in flags or values[flags.index("--as")].isascii())
    )
    if is_plain:
        options = {_VALUED_FLAGS[flag]: value for flag, value in zip(flags, values, strict=True)}
        run_hook(*names, context=words == arguments, **options)
    return is_plain
