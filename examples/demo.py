"""Asks a question that takes two documents, first with one lookup and then with two hops."""

from pathlib import Path

from rich.console import Console

from citewell.cli.main import app

QUESTION = "Who leads the team that runs the billing service?"
DOCUMENTS = Path(__file__).parent / "larkspur"


def ask(title: str, *options: str) -> None:
    Console().rule(title)
    arguments = ["research", QUESTION, "--in", str(DOCUMENTS), "--model", "none", *options]
    app(arguments, standalone_mode=False)
    print()


ask("One lookup falls short", "--rounds", "1")
ask("Two hops find the answer")
print("Now ask your own documents:\n")
print('  .venv/bin/citewell research "your question" --in path/to/your/folder')
