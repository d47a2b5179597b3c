"""Small Word files, written from pieces of their XML."""

import io
import zipfile

from PIL import Image

OPEN_XML = "http://schemas.openxmlformats.org"
MICROSOFT = "http://schemas.microsoft.com/office/word"
RELATIONSHIPS = f"{OPEN_XML}/officeDocument/2006/relationships"
NAMESPACES = {
    "w": f"{OPEN_XML}/wordprocessingml/2006/main",
    "r": RELATIONSHIPS,
    "m": f"{OPEN_XML}/officeDocument/2006/math",
    "mc": f"{OPEN_XML}/markup-compatibility/2006",
    "a": f"{OPEN_XML}/drawingml/2006/main",
    "c": f"{OPEN_XML}/drawingml/2006/chart",
    "dgm": f"{OPEN_XML}/drawingml/2006/diagram",
    "pic": f"{OPEN_XML}/drawingml/2006/picture",
    "wp": f"{OPEN_XML}/drawingml/2006/wordprocessingDrawing",
    "w14": f"{MICROSOFT}/2010/wordml",
    "wpg": f"{MICROSOFT}/2010/wordprocessingGroup",
    "wps": f"{MICROSOFT}/2010/wordprocessingShape",
    "v": "urn:schemas-microsoft-com:vml",
    "o": "urn:schemas-microsoft-com:office:office",
    "x": "urn:example:unknown",
}
ROOTS = {"header": "w:hdr", "footer": "w:ftr"} | {
    kind: f"w:{kind}" for kind in "comments endnotes footnotes numbering settings styles".split()
}
WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"


def xml(root, content):
    declared = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    return f"<{root} {declared}>{content}</{root}>"


def zipped(files, year=2020):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)), content)
    return data.getvalue()


def relationships(entries):
    listed = "".join(
        f'<Relationship Id="{key}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if "://" in target else "/>")
        for key, kind, target in entries
    )
    return f'<Relationships xmlns="{OPEN_XML}/package/2006/relationships">{listed}</Relationships>'


def members(body, **parts):
    """A part is given by its id: as XML for the kinds in ROOTS, or as (kind, name, content)."""
    files = {"word/document.xml": xml("w:document", f"<w:body>{body}</w:body>")}
    types, entries = {"document.xml": "document.main"}, []
    for key, part in parts.items():
        if isinstance(part, str):
            kind = key.rstrip("0123456789")
            part, types[f"{key}.xml"] = (kind, f"{key}.xml", xml(ROOTS[kind], part)), kind
        kind, name, content = part
        entries.append((key, kind, name))
        if content is not None:
            files[f"word/{name}"] = content
    overrides = "".join(
        f'<Override PartName="/word/{name}" ContentType="{WORD_TYPE}.{kind}+xml"/>'
        for name, kind in types.items()
    )
    return files | {
        "_rels/.rels": relationships([("main", "officeDocument", "word/document.xml")]),
        "word/_rels/document.xml.rels": relationships(entries),
        "[Content_Types].xml": f'<Types xmlns="{OPEN_XML}/package/2006/content-types">'
        '<Default Extension="png" ContentType="image/png"/><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{overrides}</Types>',
    }


def word(body, **parts):
    return zipped(members(body, **parts))


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def runs(*pieces):
    return "".join(piece if piece.startswith("<") else run(piece) for piece in pieces)


def paragraph(*pieces, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{runs(*pieces)}</w:p>"


def field(instruction, result=None, form=""):
    def mark(kind, content=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{content}</w:fldChar></w:r>'

    if not instruction.startswith("<"):
        instruction = f'<w:r><w:instrText xml:space="preserve"> {instruction} </w:instrText></w:r>'
    shown = "" if result is None else mark("separate") + runs(result)
    begin = mark("begin", form and f"<w:ffData>{form}</w:ffData>")
    return begin + instruction + shown + mark("end")


def control(properties, *pieces):
    content = f"<w:sdtContent>{runs(*pieces)}</w:sdtContent>"
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr>{content}</w:sdt>"


def cell(content, properties=""):
    blocks = content if content.startswith("<") else paragraph(content)
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{blocks}</w:tc>"


def table(*rows, properties=""):
    """A row is a list of texts, cells and, at its start, perhaps a `trPr`."""
    grid = '<w:gridCol w:w="2000"/>' * max(map(len, rows))
    content = "".join(
        "<w:tr>" + "".join(own if own.startswith("<") else cell(own) for own in row) + "</w:tr>"
        for row in rows
    )
    return f"<w:tbl><w:tblPr>{properties}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{content}</w:tbl>"


def style(name, kind, content):
    return (
        f'<w:style w:type="{kind}" w:styleId="{name}"><w:name w:val="{name}"/>{content}</w:style>'
    )


def section(properties="", **references):
    """`header1="first"` makes that part the header of the first page."""
    listed = "".join(
        f'<w:{key.rstrip("0123456789")}Reference w:type="{pages}" r:id="{key}"/>'
        for key, pages in references.items()
    )
    return f"<w:sectPr>{listed}{properties}</w:sectPr>"


def comment_on(*pieces):
    start, end = (f'<w:commentRange{side} w:id="1"/>' for side in ("Start", "End"))
    return f'{start}{runs(*pieces)}{end}<w:r><w:commentReference w:id="1"/></w:r>'


def entry(kind, text, identifier=1):
    """A footnote, an endnote or a comment."""
    return f'<w:{kind} w:id="{identifier}">{paragraph(text)}</w:{kind}>'


def note_mark(kind, identifier=1):
    return f'<w:r><w:{kind}Reference w:id="{identifier}"/></w:r>'


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def structure(name, properties="", **arguments):
    content = "".join(
        f"<m:{key}>{own if own.startswith('<') else math(own)}</m:{key}>"
        for key, own in arguments.items()
    )
    return f"<m:{name}><m:{name}Pr>{properties}</m:{name}Pr>{content}</m:{name}>"


def equation(*pieces):
    return f"<m:oMath>{''.join(pieces)}</m:oMath>"


def drawing(prefix, content, size=900_000):
    return (
        f'<w:r><w:drawing><wp:inline><wp:extent cx="{size}" cy="{size}"/>'
        f'<wp:docPr id="{size}" name="Drawing {size}"/><a:graphic>'
        f'<a:graphicData uri="{NAMESPACES[prefix]}">{content}</a:graphicData>'
        "</a:graphic></wp:inline></w:drawing></w:r>"
    )


def geometry(name, size=900_000, turn="", left=0):
    place = f'<a:xfrm {turn}><a:off x="{left}" y="0"/><a:ext cx="{size}" cy="{size}"/></a:xfrm>'
    return f'{place}<a:prstGeom prst="{name}"><a:avLst/></a:prstGeom>'


def picture(key="image", crop="", size=900_000, turn=""):
    content = (
        f'<pic:pic><pic:nvPicPr><pic:cNvPr id="{size}" name="{key}"/><pic:cNvPicPr/></pic:nvPicPr>'
        f'<pic:blipFill><a:blip r:embed="{key}"/><a:srcRect {crop}/><a:stretch/></pic:blipFill>'
        f"<pic:spPr>{geometry('rect', size, turn)}</pic:spPr></pic:pic>"
    )
    return drawing("pic", content, size)


def image(shade, name="image.png"):
    data = io.BytesIO()
    Image.new("L", (200, 200), shade).save(data, "PNG")
    return "image", name, data.getvalue()


def shape(name, *pieces, fill="FFFF00", **placing):
    box = f"<wps:txbx><w:txbxContent>{paragraph(*pieces)}</w:txbxContent></wps:txbx>"
    colour = f'<a:solidFill><a:srgbClr val="{fill}"/></a:solidFill>'
    return (
        f"<wps:wsp><wps:cNvSpPr/><wps:spPr>{geometry(name, **placing)}{colour}</wps:spPr>"
        f"{box if pieces else ''}<wps:bodyPr/></wps:wsp>"
    )


def vml(content):
    return f"<w:r><w:pict>{content}</w:pict></w:r>"


def watermark(text):
    return vml(
        '<v:shapetype id="_x0000_t136" coordsize="21600,21600" o:spt="136" adj="10800" '
        'path="m@7,l@8,m@5,21600l@6,21600e"><v:path textpathok="t"/><v:textpath on="t"/>'
        '</v:shapetype><v:shape id="PowerPlusWaterMarkObject1" type="#_x0000_t136" '
        'style="position:absolute;width:400pt;height:100pt">'
        f'<v:textpath style="font-family:Arial" string="{text}"/></v:shape>'
    )


CHART = drawing("c", '<c:chart r:id="chart"/>')
DIAGRAM = drawing("dgm", '<dgm:relIds r:dm="diagram"/>')
OBJECT = '<w:r><w:object><v:shape/><o:OLEObject r:id="workbook"/></w:object></w:r>'


def chart(amount, axis=1):
    content = f'<c:ser><c:pt idx="0"><c:v>{amount}</c:v></c:pt></c:ser><c:axId val="{axis}"/>'
    return "chart", f"chart{axis}.xml", xml("c:chartSpace", content)


def diagram(*points):
    """Each point is its text and the number of its parent, from 1, or 0 at the top."""
    listed = links = ""
    for number, (text, parent) in enumerate(points, 1):
        content = f"<dgm:t><a:p><a:r><a:t>{text}</a:t></a:r></a:p></dgm:t>"
        listed += f'<dgm:pt modelId="{number}">{content}</dgm:pt>'
        links += f'<dgm:cxn srcId="{parent}" destId="{number}" srcOrd="{number}"/>'
    listed = f'<dgm:ptLst>{listed}<dgm:pt modelId="0" type="doc"/></dgm:ptLst>'
    return (
        "diagramData",
        "data.xml",
        xml("dgm:dataModel", f"{listed}<dgm:cxnLst>{links}</dgm:cxnLst>"),
    )


def workbook(amount, year=2020):
    files = {"xl/sheet.xml": f"<v>{amount}</v>", "docProps/core.xml": f"<saved>{year}</saved>"}
    return "package", f"book{year}.xlsx", zipped(files, year)
