"""The checker's error rates, through `verify`: `python -m benchmarks.support DATA [GROUP]...`."""

import argparse
import os
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks import support_cases as cases
from citewell.api.audit import verify
from citewell.errors import InputError

GROUPS = (
    "wice",
    "expertqa",
    "tuning",
    "held out",
    "held out, buried",
    "domains",
    "neighbours",
    "documents",
)


def buried(planted, data):
    """Each planted source in the middle of a long page about something else."""
    pages = [case.source for case in cases.public_cases(data, "wice") if len(case.source) > 8000]
    for index, case in enumerate(planted):
        lines = [line for line in pages[index // 2].splitlines() if not line.startswith("#")]
        lines.insert(len(lines) // 2, case.source + "\n\n# More")
        yield replace(case, group=f"{case.group}, buried", source="\n\n".join(lines))


def verdicts(case, folder):
    path = folder / case.file_name
    path.write_text(case.source, encoding="utf-8")
    try:
        claims = list(verify(f"{case.context} {case.claim}".strip(), [path]).claims())
    except InputError:
        return []
    return [claim.verdict for claim in claims if claim.text != case.context]


def measure(group, labelled, folder, show):
    found = []
    for index, case in enumerate(labelled):
        (own := folder / f"{group} {index}").mkdir()
        found.append(verdicts(case, own))
        if show and case.supported != (set(found[-1]) == {"supported"}):
            print(f"  {'faithful' if case.supported else 'faulty'} {found[-1]}: {case.claim}")
    cases.report(
        group,
        np.array([case.supported for case in labelled]),
        np.array([set(each) == {"supported"} for each in found]),
        np.array([bool({"contradicted", "unsupported"} & set(each)) for each in found]),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    cases.add_arguments(parser)
    parser.add_argument("groups", nargs="*", default=GROUPS, help=" | ".join(GROUPS))
    parser.add_argument("--show", action="store_true", help="list the claims judged wrongly")
    args = parser.parse_args()
    planted = cases.planted_cases()
    labelled = [
        *cases.public_cases(args.data, "wice"),
        *cases.public_cases(args.data, "expertqa"),
        *planted,
        *buried([case for case in planted if case.group == "held out"], args.data),
    ]
    model = cases.CachedEntailment(args.model, args.cache)
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, CITEWELL_HOME=f"{folder}/home"),
        patch("citewell.inference.entailment.load_entailment", return_value=model),
    ):
        for group in args.groups:
            measure(group, [c for c in labelled if c.group == group], Path(folder), args.show)


if __name__ == "__main__":
    main()
