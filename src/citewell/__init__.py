"""A research agent whose every sentence carries a checked quote.

The names in `__all__` are the public interface. Everything in the submodules may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from citewell.errors import CitewellError, InputError, ServiceError

if TYPE_CHECKING:
    from citewell.api.audit import arecheck, averify, recheck, verify
    from citewell.api.research import aresearch, research
    from citewell.evidence.report import Report

__all__ = [
    "CitewellError",
    "InputError",
    "Report",
    "ServiceError",
    "arecheck",
    "aresearch",
    "averify",
    "recheck",
    "research",
    "verify",
]

# Imported on first use, so that `import citewell` costs next to nothing.
_MODULES = {
    "Report": "evidence.report",
    "aresearch": "api.research",
    "research": "api.research",
    **dict.fromkeys(("arecheck", "averify", "recheck", "verify"), "api.audit"),
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'citewell' has no attribute {name!r}")
    return getattr(import_module(f"citewell.{_MODULES[name]}"), name)
