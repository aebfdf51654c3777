"""A podcast's script and a post, as they are published."""

from citewell.evidence.report import Report, signature
from citewell.render.escaping import escape


def is_retold(report: Report) -> bool:
    """Whether it is a finished podcast or post."""
    return report.kind in ("podcast", "post") and report.kind in report.extras


def published(report: Report) -> str:
    """A script with its show notes as Markdown, or a post as plain text that is ready to paste."""
    if report.kind == "post":
        return f"{report.extras['post']['text']}\n"
    title = escape(report.extras["podcast"]["title"])
    return f"# {title}\n\n{retold_markdown(report)}\n\n---\n\n*{signature(report.id)}*\n"


def retold_markdown(report: Report) -> str:
    """The script or the post, to stand under a title. Nothing for any other report."""
    if not is_retold(report):
        return ""
    made = report.extras[report.kind]
    if report.kind == "post":
        # Two spaces keep a line's end.
        return "## Post\n\n" + "  \n".join(map(escape, made["text"].splitlines()))
    turns = (f"**{turn['speaker']}:** {escape(turn['text'])}" for turn in made["turns"])
    return "\n\n".join(["## Script", *turns, "## Show Notes", made["show_notes"]])
