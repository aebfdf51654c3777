import inspect
import json
from pathlib import Path

import citewell
from citewell.api.request import ResearchRequest
from citewell.evidence.codec import from_json


def test_the_plain_function_takes_all_that_its_twin_does(store):
    Path("bridge.md").write_text("The Aldmark Bridge is 412 m long.")
    given = {"budget": 1, "timeout": 60, "audience": "Al", "language": "Dutch", "instructions": "."}
    report = citewell.research("How long is the Aldmark Bridge?", "bridge.md", **given)
    assert given.items() <= json.loads(store.runs.get(report.id).request).items()
    assert inspect.signature(citewell.research) == inspect.signature(citewell.aresearch)
    assert not inspect.iscoroutinefunction(citewell.research)


def test_a_request_stored_before_batches_still_loads():
    request = from_json(ResearchRequest, '{"question": "Why?", "budget": 2}')
    assert (request.budget, request.ledger, request.ignored) == (2, None, ())
