"""How much an import will take. Each is far beyond a real game's needs, and is checked before the work it bounds."""

from boline.errors import Refusal

MEGABYTE = 2**20
FILE_BYTES = 20 * MEGABYTE
UNPACKED_BYTES = 60_000_000
ROWS = 50_000
COLUMNS = 200
CELLS = 1_000_000
CELL_CHARACTERS = 50_000
MARKS = 500_000
CHARACTERS = 500
CLASSES = 200
LIST = 1_000
TABLES = 1_000


def hold_to(limit: int, found: int, things: str) -> None:
    if found > limit:
        raise Refusal(f"The file has more than {limit:,} {things}, which is the limit. Import it in smaller parts.")
