"""What a text adds to others. The writer's own reasoning may add no figure and no name."""

from collections.abc import Iterable

from citewell.checks.agreement import agrees
from citewell.checks.figures import find_figures
from citewell.checks.names import find_names, name_keys, unnamed_words


def new_figures_and_names(text: str, known: Iterable[str]) -> list[str]:
    """The figures and names, as `text` writes them, that none of the `known` texts has."""
    texts = list(known)
    stated = [figure for other in texts for figure in find_figures(other)]
    keys = name_keys("\n".join(texts))
    figures = [
        figure.text
        for figure in find_figures(text)
        if not figure.incidental and not any(agrees(figure, other) for other in stated)
    ]
    names = [name.text for name in find_names(text) if unnamed_words(name, keys)]
    return list(dict.fromkeys(figures + names))
