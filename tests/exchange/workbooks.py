"""Small xlsx and ods files, written by hand so that a test can put anything in them."""

import io
import zipfile
from xml.sax.saxutils import escape

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return file.getvalue()


def xlsx(sheets, shared=(), hidden=()):
    """Each sheet is a list of rows, or the XML of its rows."""
    names = links = ""
    parts = {}
    for number, (name, rows) in enumerate(sheets.items(), 1):
        state = "hidden" if name in hidden else "visible"
        names += f'<sheet name="{name}" sheetId="{number}" state="{state}" r:id="r{number}"/>'
        links += f'<Relationship Id="r{number}" Type="{RELATIONS}/worksheet" Target="worksheets/sheet{number}.xml"/>'
        body = rows if isinstance(rows, str) else "".join(_xlsx_row(place, row) for place, row in enumerate(rows, 1))
        parts[f"xl/worksheets/sheet{number}.xml"] = (
            f'<worksheet xmlns="{MAIN}"><sheetData>{body}</sheetData></worksheet>'
        )
    strings = "".join(f"<si><t>{escape(text)}</t></si>" for text in shared)
    root = f'<Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    return zipped(
        parts
        | {
            "_rels/.rels": f'<Relationships xmlns="{PACKAGE}">{root}</Relationships>',
            "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><sheets>{names}</sheets></workbook>',
            "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{PACKAGE}">{links}</Relationships>',
            "xl/sharedStrings.xml": f'<sst xmlns="{MAIN}">{strings}</sst>',
        }
    )


def _xlsx_row(number, row):
    cells = ""
    for column, value in enumerate(row):
        address = f"{chr(ord('A') + column)}{number}"
        if isinstance(value, int | float):
            cells += f'<c r="{address}"><v>{value}</v></c>'
        elif value:
            cells += f'<c r="{address}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return f'<row r="{number}">{cells}</row>'


def ods_cell(value, repeated=1):
    opening = f'<table:table-cell table:number-columns-repeated="{repeated}"'
    if isinstance(value, int | float):
        return f'{opening} office:value-type="float" office:value="{value}"><text:p>{value}</text:p></table:table-cell>'
    if value:
        return f'{opening} office:value-type="string"><text:p>{escape(value)}</text:p></table:table-cell>'
    return f"{opening}/>"


def ods_row(cells, repeated=1):
    return f'<table:table-row table:number-rows-repeated="{repeated}">{cells}</table:table-row>'


def ods(sheets):
    """Rows are padded with empty cells to the sheet's edge, as LibreOffice pads them."""
    tables = ""
    for name, rows in sheets.items():
        if not isinstance(rows, str):
            rows = "".join(ods_row("".join(map(ods_cell, row)) + ods_cell("", 16_000)) for row in rows)
            rows += ods_row(ods_cell("", 16_384), 1_048_000)
        tables += f'<table:table table:name="{name}">{rows}</table:table>'
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}>{body}</office:document-content>",
        }
    )
