import json

import pytest

from tests.readers.files import place, read, text

LONG = "It rained. " * 30 + "We left."


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            '{"port": {"name": "Hull", "depth": 7.50}, "tags": ["a", "b"]}',
            "port name: Hull\nport depth: 7.50\ntags: a, b",
        ),
        (
            '[{"name": "Hull", "quay": {"m": 90}, "open": true}]',
            "name: Hull | quay m: 90 | open: true",
        ),
        ('{"a": 1, "b": "\\u00e9"}\n{"a": 2, "b": null}', "a: 1 | b: é\na: 2 | b: null"),
        (json.dumps([{"id": 1, "log": LONG}, {"id": 2}]), f"id: 1\nlog: {LONG}\n\nid: 2"),
        ('{"cut": "short', '{"cut": "short'),
        (
            '<ports><port id="1"><name>Hull</name><ships>4</ships></port></ports>',
            "port id: 1 | name: Hull | ships: 4",
        ),
        ("<doc><title>Tides</title><para>It <b>rose</b>.</para></doc>", "title: Tides\n\nIt rose."),
        ("<rss><text>&lt;p&gt;It &lt;b&gt;rose&lt;/b&gt;.&lt;/p&gt;</text></rss>", "It rose."),
        ("<open>never closed", "<open>never closed"),
    ],
)
def test_values_keep_their_names(source, expected):
    assert text(source) == expected


def test_xml_does_not_pull_in_other_files(tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    source = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]><a><b>Own &e;</b></a>'
    assert text(source, "a.xml") == "b: Own"


def test_notebook():
    table = "<table><tr><th>Port<th>Ships<tr><td>Hull<td>4</table>"
    outputs = [
        {"text": ["\x1b[32mdone\x1b[0m\n"]},
        {"data": {"text/plain": "Port Ships", "text/html": [table]}},
        {"data": {"text/plain": "<Figure>", "image/png": "AAAA"}},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Tides\n"]},
        {"cell_type": "code", "source": "load()", "outputs": outputs},
    ]
    document = read(json.dumps({"nbformat": 4, "cells": cells}), "a.ipynb")
    assert document.snapshot.text == (
        "# Tides\n\n```\nload()\n```\n\n```\ndone\n```\n\nPort: Hull | Ships: 4"
    )
    assert place(document, "Hull") == "cell 2"
