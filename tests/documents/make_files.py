"""Writes files/ again with LibreOffice, from the Markdown and flat ODT files that it holds."""

import re
import subprocess
import tempfile
from pathlib import Path

from markdown_it import MarkdownIt

FILES = Path(__file__).parent / "files"
PAGE = """<meta charset="utf-8"><style>@page {{ size: 17cm 20cm; margin: 2cm }}</style>
<body lang="en-GB"><div title="header"><p>Supply Agreement, {name} draft</p></div>{body}
<div title="footer"><p align="center">Page <sdfield type=PAGE subtype=RANDOM format=PAGE>1</sdfield>
of <sdfield type=DOCSTAT subtype=PAGE format=PAGE>1</sdfield></p></div>"""
LOCKED = '{"EncryptFile":{"type":"boolean","value":"true"},"DocumentOpenPassword":{"type":"string","value":"secret"}}'  # noqa: E501


def convert(path, to, folder=FILES):
    reading = ["--infilter=HTML (StarWriter)"] * (path.suffix == ".html")
    subprocess.run(
        ["soffice", "--headless", *reading, "--convert-to", to, "--outdir", folder, path],
        check=True,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in ("old", "new"):
            body = MarkdownIt().enable("table").render((FILES / f"{name}.md").read_text("utf-8"))
            body = re.sub("<table>", '<table border="1" cellspacing="0" width="100%">', body)
            source = Path(folder, f"{name}.html")
            source.write_text(PAGE.format(name=name, body=body), "utf-8")
            convert(source, "docx:MS Word 2007 XML")
            convert(FILES / f"{name}.docx", "pdf")
        convert(FILES / "clauses.fodt", "docx")
        convert(FILES / "clauses.fodt", f"pdf:writer_pdf_Export:{LOCKED}", folder)
        Path(folder, "clauses.pdf").replace(FILES / "locked.pdf")
        convert(FILES / "columns.fodt", "pdf")
