"""The `boline` command."""

import gc
import os
import sys

DONE, REFUSED, MISUSED, UNWRITTEN, INTERRUPTED = 0, 1, 2, 3, 130


def main() -> None:
    # Start-up makes many objects and almost no garbage, so collecting during it, or at exit, only costs time.
    gc.set_threshold(100_000)
    from boline.cli.console import prepare_streams

    prepare_streams()
    try:
        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = INTERRUPTED
    except Exception as fault:
        if os.environ.get("BOLINE_TRACE"):
            raise
        from boline.cli.output import show_refusal

        advice = "`boline log` shows what was kept. Run it again with BOLINE_TRACE=1 for the details to report."
        show_refusal(f"Boline met a fault of its own: {fault!r}. {advice}", as_json="--json" in sys.argv)
        status = REFUSED
    gc.freeze()
    sys.exit(status)


def run(words: list[str]) -> int:
    """Carry out one command, print what comes of it, and give the exit status."""
    from boline.cli import output
    from boline.cli.console import Unwritten, show_progress
    from boline.cli.grammar import parse
    from boline.cli.perform import perform
    from boline.errors import Misuse, Refusal
    from boline.storage.progress import watched

    done = None
    try:
        if not words or words[0] in ("help", "--version", "--complete") or "--help" in words or "-h" in words:
            from boline.cli.help import assist

            output.show(assist(words), as_json="--json" in words[1:] and words[:1] != ["--complete"])
            return DONE
        call = parse(words)
        if call.output:
            output.require_savable(call)
        with watched(show_progress):
            reply = perform(call)
        if reply:
            reply = output.save(reply, call.output) if call.output else reply
            done = call
            output.show(reply, as_json=call.json, verbatim=call.command.verbatim, saved=bool(call.output))
    except Refusal as refusal:
        output.show_refusal(str(refusal), as_json="--json" in words)
        return MISUSED if isinstance(refusal, Misuse) else REFUSED
    except Unwritten as reason:
        output.show_unwritten(reason, done)
        return UNWRITTEN
    return DONE
