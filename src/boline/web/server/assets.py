"""Scripts, styles and fonts, with content types that do not depend on the machine."""

import os

from starlette.responses import Response
from starlette.staticfiles import PathLike, StaticFiles
from starlette.types import Scope

CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".md": "text/markdown; charset=utf-8",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".woff2": "font/woff2",
}


class Assets(StaticFiles):
    """Starlette asks the system for a type, and Windows' registry may call a script text, which no browser runs."""

    def __init__(self, folder: str) -> None:
        super().__init__(packages=[("boline.web", folder)])

    def file_response(
        self, full_path: PathLike, stat_result: os.stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        response = super().file_response(full_path, stat_result, scope, status_code)
        response.headers["content-type"] = CONTENT_TYPES.get(os.path.splitext(full_path)[1], "application/octet-stream")
        return response
