from dataclasses import replace

import pytest

from citewell.checks.checker import Checker
from citewell.checks.weights import FITTED
from citewell.control.events import Events
from citewell.evidence.sources import Document, Reading, Snapshot
from citewell.inference.entailment import load_entailment


@pytest.fixture(scope="session")
def model():
    return load_entailment(FITTED.fitted_with, Events())


@pytest.fixture
def checker(model):
    return Checker(model)


@pytest.fixture(scope="session")
def read():
    """Makes a reading of text that is already in the layout of a snapshot."""

    def make(text, source_id="S1", *, uri=None, kind="file", **about):
        uri = uri or f"{source_id}.md"
        reading = Reading.of(Document(Snapshot(text), **about), uri, kind)
        return replace(reading, source=replace(reading.source, id=source_id))

    return make
