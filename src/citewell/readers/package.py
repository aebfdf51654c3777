"""XML, and the ZIP files of XML parts that Office documents are."""

import posixpath
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element


def parse_xml(data: bytes, encoding: str | None = None) -> Element:
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, no_network=True, remove_comments=True
    )
    return etree.fromstring(data, parser)


def part(archive: ZipFile, name: str) -> Element:
    """An empty element stands in for a part that is not there."""
    return parse_xml(archive.read(name) if name in archive.namelist() else b"<none/>")


def relations(archive: ZipFile, name: str) -> dict[str, str]:
    """The addresses and other parts that a part refers to, by id."""
    folder, file = posixpath.split(name)
    listed = part(archive, f"{folder}/_rels/{file}.rels")
    return {
        relation.get("Id"): relation.get("Target") for relation in listed.iter("{*}Relationship")
    }


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    """Namespaces are ignored throughout, since they differ between versions of a format."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")


def setting(element: Element | None, path: str) -> str:
    """The value that Word stores at a path such as "pPr/pStyle"."""
    found = None if element is None else element.find("{*}" + path.replace("/", "/{*}"))
    return "" if found is None else attribute(found, "val") or "true"
