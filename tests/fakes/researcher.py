"""A script for the fake language model that does each research step from the prompt alone.

It copies sentences from the quotes that it is shown. Replace a step by its name:

    with language_model(Researcher(plan=lambda request: {...})) as fake: ...
"""

import re

from citewell.evidence.sentences import split_prose
from citewell.evidence.words import terms

# Each step is known by a field of its schema.
STEPS = {
    "searches": "plan",
    "quote_ids": "read",
    "sections": "outline",
    "sentences": "section",
    "summary": "summary",
    "repairs": "repair",
    "opinions": "opinion",
    "scoping_questions": "scope",
}


def step_of(request):
    fields = (request.schema or {}).get("properties", {})
    return next((step for name, step in STEPS.items() if name in fields), "greeting")


def quotes(request):
    return dict(re.findall(r"^\[(Q\d+)\] (?:\[Q\d+\] )*(.*)", request.prompt, re.MULTILINE))


def claims(request):
    """The text of each claim, and all that the prompt says about it."""
    found = re.findall(r"^\[(C\d+)\] (.*)((?:\n.+)*)", request.prompt, re.MULTILINE)
    return {name: (text, rest) for name, text, rest in found}


def quote_with(request, words):
    return next(name for name, text in quotes(request).items() if words in text)


def sentence(text, *names, **more):
    return {"text": text, "quote_ids": list(names), **more}


def search(query, topic=None):
    return {"sub_question": topic or f"What about {query}?", "query": query, "reason": "Needed."}


def plan(*queries, coverage=0.0):
    return {
        "assessment": "Some is known.",
        "coverage": coverage,
        "searches": [*map(search, queries)],
    }


def first_sentence(text):
    return text[slice(*next(split_prose(text)))]


class Researcher:
    def __init__(self, **steps):
        vars(self).update(steps)

    def __call__(self, request):
        return getattr(self, step_of(request))(request)

    def greeting(self, request):
        return "OK"

    def scope(self, request):
        return {"scoping_questions": []}

    def plan(self, request):
        if "<data>" in request.prompt:
            return plan(coverage=1.0)
        question = request.prompt.partition("\n")[0].removeprefix("Question: ")
        return plan(" ".join(question.split()[-3:]))

    def read(self, request):
        return {"quote_ids": list(quotes(request))}

    def outline(self, request):
        names = list(quotes(request))
        themes = {"Main points": names[::2], "Further points": names[1::2]}
        return {"sections": [{"heading": h, "quote_ids": ids} for h, ids in themes.items()]}

    def section(self, request):
        return {"sentences": self._copied(request)}

    def summary(self, request):
        copied = self._copied(request)
        return {"summary": copied[:3], "key_findings": copied[3:5], "conclusion": copied[:1]}

    def repair(self, request):
        return {"repairs": []}

    def opinion(self, request):
        """Goes by shared words."""

        def verdict(text, rest):
            wanted = set(terms(text))
            return (
                "supported" if len(wanted & set(terms(rest))) > 0.6 * len(wanted) else "unsupported"
            )

        return {
            "opinions": [
                {"claim_id": name, "reason": "By its words.", "verdict": verdict(*claim)}
                for name, claim in claims(request).items()
            ]
        }

    def _copied(self, request):
        return [sentence(first_sentence(text), name) for name, text in quotes(request).items()]
