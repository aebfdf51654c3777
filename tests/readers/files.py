"""Small files of each format, built from their specifications."""

import io
import zipfile

from citewell.readers.formats import read_bytes

W = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
ODF = (
    " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "table", "style", "draw", "presentation", "manifest")
    )
    + ' xmlns:xlink="http://www.w3.org/1999/xlink"'
)


def read(content, name="", **options):
    return read_bytes(content.encode() if isinstance(content, str) else content, name, **options)


def text(content, name="", **options):
    return read(content, name, **options).snapshot.text


def links(document):
    """Each link as (the words at its span, its target, whether it is a footnote)."""
    words = document.snapshot.text
    return [
        (words[link.start : link.end], link.target, link.is_footnote) for link in document.links
    ]


def place(document, words):
    return document.snapshot.locate(document.snapshot.text.index(words))


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def docx(body, addresses=(), **parts):
    """`parts` are such as styles, numbering and footnotes. Addresses get the ids r0, r1 and on."""
    listed = "".join(f'<Relationship Id="r{n}" Target="{a}"/>' for n, a in enumerate(addresses))
    files = {}
    for name, content in {"document": f"<w:body>{body}</w:body>", **parts}.items():
        files[f"word/{name}.xml"] = f"<w:{name} {W}>{content}</w:{name}>"
        files[f"word/_rels/{name}.xml.rels"] = f"<Relationships>{listed}</Relationships>"
    return zipped(files)


def open_document(kind, body, styles="", manifest=""):
    content = (
        f"<office:document-content {ODF}><office:automatic-styles>{styles}"
        f"</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}>"
        "</office:body></office:document-content>"
    )
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": f"<manifest:manifest {ODF}>{manifest}</manifest:manifest>",
            "content.xml": content,
        }
    )


def compound(streams):
    """Microsoft's container, with each stream padded to the size at which it gets whole sectors."""

    def number(value, size=4):
        return value.to_bytes(size, "little", signed=True)

    def entry(name, kind, right, child, start, size):
        label = (name + "\0").encode("utf-16-le")
        head = label.ljust(64, b"\0") + number(len(label), 2) + bytes([kind, 1])
        tree = number(-1) + number(right) + number(child)
        return head + tree + bytes(36) + number(start) + number(size, 8)

    table, entries = [-3, 2, -2], [entry("Root Entry", 5, -1, 1, -2, 0)]
    for position, name in enumerate(streams, start=1):
        right = position + 1 if position < len(streams) else -1
        entries.append(entry(name, 2, right, -1, len(table), 4096))
        table += [*range(len(table) + 1, len(table) + 8), -2]
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(16) + b"\x3e\0\3\0\xfe\xff\x09\0\6\0"
    header += bytes(10) + b"".join(map(number, (1, 1, 0, 4096, -2, 0, -2, 0, 0)))
    sectors = [
        b"".join(map(number, table)).ljust(512, b"\xff"),
        b"".join(entries).ljust(1024, b"\0"),
    ]
    sectors += [data.ljust(4096, b"\0") for data in streams.values()]
    return header.ljust(512, b"\xff") + b"".join(sectors)


def at(x, y, words, size=10, font="Plain", rise=0):
    """Draws words in a PDF. In them, \\1 is the ligature fi."""
    return f"BT /{font} {size} Tf {rise} Ts {x} {y} Td ({words}) Tj ET\n"


def column(x, y, lines):
    return "".join(at(x, y - 12 * number, line) for number, line in enumerate(lines))


PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n"


def pdf(*pages, annotations="", about="", trailer=""):
    encoding = "/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[1/fi]>>"
    fonts = "".join(
        f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{font}{encoding}>>"
        for name, font in (("Plain", "Helvetica"), ("Bold", "Helvetica-Bold"))
    )
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<<{fonts}>>>>"
            f"/Annots[{annotations}]/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(page)}>>stream\n{page}\nendstream",
        ]
    objects.append(f"<<{about}>>")
    file, offsets = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, start=1):
        offsets += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{content}\nendobj\n"
    count = len(objects) + 1
    file += (
        f"xref\n0 {count}\n0000000000 65535 f \n{offsets}"
        f"trailer<</Size {count}/Root 1 0 R/Info {count - 1} 0 R{trailer}>>\n"
        f"startxref\n{len(file)}\n%%EOF"
    )
    return file.encode("cp1252")
