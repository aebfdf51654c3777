"""Holds the declared dependencies against the source's imports, and checks the core's licences.

Run it in an environment that has only the core install, as `check_install.sh` does.
"""

import ast
import re
import sys
import tomllib
from importlib.metadata import PackageMetadata, distributions, packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
# The extras are not installed here, so a module is taken to have its package's name, but for these.
MODULE_PACKAGES = {"piper": "piper-tts"}
# Starlette needs it to read an upload.
USED_INDIRECTLY = {"python-multipart"}
PERMISSIVE = re.compile(r"\b(MIT|0?BSD|Apache|ISC|PSF|Python Software|Unlicense|Zlib|CC0)", re.I)
# Theirs is the MPL 2.0, which binds only changes to their own files.
FILE_COPYLEFT = {"certifi", "tqdm"}
# Its source is under Apache-2.0, which its metadata leaves out.
UNSTATED = {"tokenizers"}


def normal(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower().replace("_", "-")


def imported() -> set[str]:
    modules = set()
    for path in (ROOT / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                modules.add(node.module)
    tops = {name.partition(".")[0] for name in modules} - {*sys.stdlib_module_names, "citewell"}
    packages = {module: names[0] for module, names in packages_distributions().items()}
    return {normal((packages | MODULE_PACKAGES).get(top, top)) for top in tops}


def declared() -> set[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [names for extra, names in project["optional-dependencies"].items() if extra != "dev"]
    return {normal(name) for names in (project["dependencies"], *extras) for name in names}


def licence(about: PackageMetadata) -> str:
    classifiers = [line for line in about.get_all("Classifier", []) if line.startswith("License")]
    stated = about.get("License-Expression") or "; ".join(classifiers) or about.get("License")
    return (stated or "none stated").strip().splitlines()[0]


def problems() -> list[str]:
    used, listed = imported() | USED_INDIRECTLY, declared()
    found = [f"{name} is imported and not declared" for name in sorted(used - listed)]
    found += [f"{name} is declared and not imported" for name in sorted(listed - used)]
    for package in distributions():
        stated = licence(package.metadata)
        is_permissive = PERMISSIVE.search(stated) and not re.search("GPL|MPL|Mozilla", stated)
        if not is_permissive and normal(package.name) not in FILE_COPYLEFT | UNSTATED:
            found.append(f"{package.name} has the licence: {stated}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or 0)
