"""The `boline` command."""

import gc
import os
import sys
from itertools import takewhile
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from boline.engine.reply import Reply

DONE, REFUSED, MISUSED, UNWRITTEN, INTERRUPTED = 0, 1, 2, 3, 130


def main() -> None:
    # Start-up makes many objects and almost no garbage, so collecting during it only costs time.
    gc.set_threshold(100_000)
    try:
        _import_msgspec()
        from boline.cli.output import prepare_streams

        prepare_streams()
        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
    except Exception as fault:
        if os.environ.get("BOLINE_TRACE"):
            raise
        from boline.cli.output import show_refusal

        advice = "`boline log` shows what was kept. Run it again with BOLINE_TRACE=1 for the details to report."
        show_refusal(f"Boline met a fault of its own: {fault!r}. {advice}", as_json="--json" in _options(sys.argv))
        status = REFUSED
    # Everything is saved and written by now, and Python's own shutdown would add 5% to a command's time.
    os._exit(status)


def _import_msgspec() -> None:
    """msgspec imports typing_extensions if it can, for older Pythons. That would add up to a tenth to a command."""
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        try:
            import msgspec  # noqa: F401
        finally:
            del sys.modules["typing_extensions"]


def run(words: list[str]) -> int:
    """Carry out one command, print its reply, and return the exit status."""
    from boline.cli import grammar, output
    from boline.cli.perform import perform
    from boline.errors import Misuse, Refusal

    done, as_json = None, "--json" in _options(words) and words[0] != "--complete"
    try:
        if answer := _about_boline(words):
            output.show(answer, as_json=as_json)
            return DONE
        call = grammar.parse(words)
        # A failure to write the file must not come after a change to the campaign.
        if call.output and call.has_effects:
            raise Misuse(f"--output is for commands that only read, and `{call.command.command()}` is not one.")
        with output.progress_shown():
            reply = perform(call)
        if reply:
            reply = output.save(reply, call.output) if call.output else reply
            done = call
            output.show(reply, as_json=call.json, verbatim=call.command.verbatim, saved=bool(call.output))
    except Refusal as refusal:
        output.show_refusal(str(refusal), as_json=as_json)
        return MISUSED if isinstance(refusal, Misuse) else REFUSED
    except output.Unwritten as reason:
        news = "The answer could not be written in full"
        if done and done.has_effects:  # a user who is not told that a command took effect will give it again
            news = f"`{done.command.command()}` was done and is kept, but its answer could not be written"
        output.show_refusal(f"{news}: {reason}.", as_json=False)
        return UNWRITTEN
    return DONE


def _options(words: list[str]) -> set[str]:
    """The words that may be options: those before any `--`."""
    return set(takewhile(lambda word: word != "--", words))


def _about_boline(words: list[str]) -> "Reply | None":
    """The answer to a request for the version, completions or help, if that is what the words are."""
    from boline.cli.grammar import read_common_options
    from boline.engine.reply import Reply

    if words[:1] == ["--version"]:
        from importlib.metadata import version

        return Reply(f"boline {version('boline')}", {"version": version("boline")})
    if words[:1] == ["--complete"]:
        from boline.cli.help import candidates

        return Reply("\n".join(candidates(words[1:])), {})
    is_help = "help" in words and read_common_options(words)[1][:1] == ["help"]
    if is_help or not words or _options(words) & {"--help", "-h"}:
        from boline.cli.help import help_for

        return help_for(words)
    return None
