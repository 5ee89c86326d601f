"""Builds the site that runs Boline in a browser. It needs pip, Node and npm.

python browser/build.py [FOLDER]
"""

import gzip
import json
import mimetypes
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from collections.abc import Callable
from functools import partial
from hashlib import sha256
from pathlib import Path

from host import IMPORTERS
from starlette.requests import Request

import boline
from boline.registry import REGISTRY, calculator_rules
from boline.web.app import CONTENT_TYPES
from boline.web.pages import calculator
from boline.web.pages.calculator import first_page
from boline.web.pages.rendering import TEMPLATES, styles, words_json
from boline.web.server.site import ROOT
from boline.world.world import World

HERE = Path(__file__).parent
PACKAGE = Path(boline.__file__).parent
FOR_SERVERS = ("ifaddr", "platformdirs", "segno", "uvicorn")
# MarkupSafe and chardet have no wheels for a browser. Their Linux ones are plain Python without their compiled parts.
PLATFORMS = ("pyemscripten_2026_0_wasm32", "manylinux2014_x86_64")
PYODIDE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
TYPES = CONTENT_TYPES | {".mjs": CONTENT_TYPES[".js"], ".wasm": "application/wasm", ".html": "text/html"}
ONWARD = '<!doctype html><meta charset="utf-8"><title>Boline</title><script src="{}onward.js"></script>'

Files = dict[str, bytes]


def run(program: str, *words: object, folder: Path = HERE) -> None:
    if not (path := shutil.which(program)):
        raise SystemExit(f"Building the site needs {program}, which is not on PATH.")
    subprocess.run([path, *map(str, words)], cwd=folder, check=True)


def files_in(folder: Path, under: str = "") -> Files:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {under + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def fetch_pyodide(work: Path) -> Path:
    for name in ("package.json", "package-lock.json", "precompile.js", "precompile.py"):
        shutil.copy(HERE / name, work)
    run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", folder=work)
    return work / "node_modules" / "pyodide"


def fetch_packages(python: Path) -> None:
    wanted = tomllib.loads((HERE.parent / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    run(
        sys.executable,
        *("-m", "pip", "install", "--quiet", "--no-compile", "--target", python, "--only-binary", ":all:"),
        *("--python-version", "3.14", *(f"--platform={each}" for each in PLATFORMS)),
        *("--constraint", HERE.parent / "constraints.txt"),
        *(each for each in wanted if not each.startswith(FOR_SERVERS)),
    )
    for unused in ("bin", "idna"):  # anyio wants idna only for sockets
        shutil.rmtree(python / unused)
    for path in [*python.rglob("*-linux-gnu.so"), *python.rglob("*.pyi")]:
        path.unlink()


def wheel(work: Path) -> Files:
    """Boline as a package, for a referee who moves from the site to a computer."""
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", work / "wheel", HERE.parent)
    return files_in(work / "wheel")


def licences(python: Path, pyodide: Path) -> bytes:
    version = json.loads((pyodide / "package.json").read_bytes())["version"]
    texts = [
        ("Boline", (HERE.parent / "LICENSE").read_text("utf-8")),
        (
            f"Pyodide {version}",
            "Under the Mozilla Public License 2.0: https://mozilla.org/MPL/2.0/\n"
            "Its source, which names the libraries that are built into it: https://github.com/pyodide/pyodide\n"
            "It is unchanged, but that its standard library is cut down and compiled to bytecode.",
        ),
        ("Python", Path(sysconfig.get_path("stdlib"), "LICENSE.txt").read_text("utf-8")),
        *((path.stem, path.read_text("utf-8")) for path in sorted(PACKAGE.glob("web/vendor/*-LICENCE.txt"))),
    ]
    for about in sorted(python.glob("*.dist-info")):
        found = [path.read_text("utf-8") for path in sorted(about.rglob("LICEN[CS]E*")) if path.is_file()]
        if not found:
            raise SystemExit(f"{about.stem} comes with no licence.")
        texts.append((about.stem, "\n".join(found)))
        shutil.rmtree(about)
    return "\n\n\n".join(f"{name}\n{'=' * len(name)}\n\n{text.strip()}" for name, text in texts).encode("utf-8-sig")


def bundle(name: str, files: Files) -> Files:
    """Files for Python's own file system, end to end, with a list of their sizes."""
    sizes = [(path, len(content)) for path, content in files.items()]
    return {f"{name}.json": json.dumps(sizes).encode(), f"{name}.bin": b"".join(files.values())}


def digest(*contents: bytes) -> str:
    return sha256(b"".join(contents)).hexdigest()[:16]


def pack(files: Files) -> bytes:
    """Compressed here, since not every host compresses. It is a form's data, which any browser can take apart."""
    head = '--boline-pack\r\nContent-Disposition: form-data; name="{}"; filename="-"\r\nContent-Type: {}\r\n\r\n'
    parts = (head.format(path, type_of(path)).encode() + content + b"\r\n" for path, content in files.items())
    return gzip.compress(b"".join(parts) + b"--boline-pack--\r\n", mtime=0)


def type_of(path: str) -> str:
    return TYPES.get(Path(path).suffix) or mimetypes.guess_type(path)[0] or "application/octet-stream"


def doors() -> Files:
    """A link copied from a page that needs no campaign must open on a first visit, before the app can answer."""
    paths = {route.path.format(system=system).strip("/") for route in calculator.ROUTES for system in REGISTRY.systems}
    return {f"table/{path}/index.html": ONWARD.format("../" * (path.count("/") + 2)).encode() for path in paths}


def drawn_without_campaign(draw: Callable[[Request, World], str], **path_params: str) -> str:
    request = Request({"type": "http", "path_params": path_params, "query_string": b""})
    return draw(request, calculator_rules().scratch())


def plain_pages() -> dict[str, str]:
    """The pages that can be read before Python has come, by their paths in the app."""
    draws: dict[str, Callable[[], str]] = {
        "start": partial(first_page, in_browser=True),
        "rules": partial(drawn_without_campaign, calculator.contents),
    }
    for name in REGISTRY.systems:
        draws[f"start/{name}"] = partial(first_page, name, in_browser=True)
    for system in REGISTRY.every:
        draws[f"rules/{system.name}"] = partial(drawn_without_campaign, calculator.rules_page, system=system.name)
    TEMPLATES.bytecode_cache = None  # the host's is for the browser's Python
    TEMPLATES.globals["prerendered"] = True
    pages = {}
    for path, draw in draws.items():
        ROOT.set("/".join(".." for _ in path.split("/")))  # the site may be published under any path
        pages[path] = draw()
    return pages


def assembled(pages: Files, packs: dict[str, Files], package: Files) -> Files:
    """The whole site. `pages` lie open as well as packed, for the visit that fetches the packs."""
    plain, (package_name,) = plain_pages(), package
    build = digest(*pages.values(), *(content for files in packs.values() for content in files.values()))
    pages = pages | {
        "common.js": pages["common.js"]
        .replace(b"{build}", build.encode())
        .replace(b"{plain}", " ".join(plain).encode()),
        "install.html": pages["install.html"].replace(b"{wheel}", package_name.encode()),
    }
    site = pages | package | doors() | {f"table/{path}/index.html": page.encode() for path, page in plain.items()}
    listed = {}
    for name, files in (packs | {"boline": packs["boline"] | pages}).items():
        packed = pack(files)
        site[path := f"{name}-{digest(packed)}.pack"] = packed
        listed[name] = {"path": path, "size": len(packed), "files": list(files)}
    told = f"const BUILD = {json.dumps(build)};\nconst PACKS = {json.dumps(listed)};\n\n"
    return site | {"service.js": told.encode() + (HERE / "service.js").read_bytes()}


def ingredients(work: Path) -> tuple[Files, dict[str, Files]]:
    python, runtime, pyodide = work / "python", work / "runtime", fetch_pyodide(work)
    fetch_packages(python)
    pages = files_in(HERE / "page") | {"licences.txt": licences(python, pyodide)}
    pages |= {"table/static/systems.css": styles(), "table/static/words.json": words_json()}
    for name in ("static", "vendor"):
        pages |= files_in(PACKAGE / "web" / name, f"table/{name}/")
    unwanted = shutil.ignore_patterns("__pycache__", "*.pyi", "*.js")  # the service worker gives the scripts
    shutil.copytree(PACKAGE, python / "boline", ignore=unwanted)
    shutil.copy(HERE / "host.py", python)
    runtime.mkdir()
    for name in PYODIDE:
        shutil.copy(pyodide / name, runtime)
    run("node", "precompile.js", python, runtime, folder=work)
    code = files_in(python)
    importers = {path: code.pop(path) for path in list(code) if path.partition("/")[0] in IMPORTERS}
    packs = {"boline": bundle("boline", code), "importers": bundle("importers", importers)}
    return pages, packs | {"pyodide": files_in(runtime, "pyodide/")}


def write(site: Files, folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        if not (folder / "service.js").exists() or not any(folder.glob("boline-*.pack")):
            raise SystemExit(f"{folder} holds something other than an earlier build, so it is left alone.")
        shutil.rmtree(folder)
    for path, content in site.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as work:
        write(assembled(*ingredients(Path(work)), wheel(Path(work))), folder)
    print(f"The site is in {folder}. To try it: python3 -m http.server --bind 127.0.0.1 --directory {folder}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "site"))
