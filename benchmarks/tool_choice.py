"""Which tool a model would call in a chat: `python -m benchmarks.tool_choice MODEL [QUESTIONS]`.

It makes one model call for each question, and runs no tool. The questions are model-labelled. Each
line of a file of your own is like {"message": "Hello!", "tools": ["none"]}, with all right tools.
"""

import argparse
import asyncio
import json
import sys
from pathlib import Path

from citewell.assistant.catalogue import instructions
from citewell.assistant.equipment import offered, open_chat_model
from citewell.assistant.options import ChatOptions
from citewell.control.events import Events
from citewell.errors import CitewellError
from citewell.inference.language import Message, UnusableReplyError
from citewell.parts import Parts
from citewell.settings import load_settings

QUESTIONS = Path(__file__).parent / "cases" / "tool_choice.jsonl"
# Those of a new thread with --in and --web.
TOOLS = offered(ChatOptions("", sources=("files",), web=True), has_read=False, has_address=True)


async def choice(model, message):
    messages = [Message("system", instructions()), Message("user", message)]
    try:
        *_, reply = [item async for item in model.stream(messages, TOOLS)]
    except UnusableReplyError:
        return ["unusable"]
    return sorted({call.name for call in reply.value.calls}) or ["none"]


async def measure(name, cases):
    model = await open_chat_model(name, Parts(load_settings(), Events()))
    right = 0
    for case in cases:
        chosen = await choice(model, case["message"])
        is_right = set(chosen) <= set(case["tools"])
        right += is_right
        verdict = "right" if is_right else f"wrong, wanted {' or '.join(case['tools'])}"
        print(f"{'+'.join(chosen):13} {verdict:27} {case['message']}", flush=True)
    cost = model.budget.spent.cost_usd
    price = "an unknown price" if cost is None else f"${cost:.4f}"
    print(f"\n{model.name} chose rightly for {right} of {len(cases)} questions, for {price}.")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="as provider:name")
    parser.add_argument("questions", nargs="?", type=Path, default=QUESTIONS)
    given = parser.parse_args(arguments)
    try:
        lines = given.questions.read_text(encoding="utf-8").splitlines()
        asyncio.run(measure(given.model, [json.loads(line) for line in lines if line.strip()]))
    except (CitewellError, OSError, json.JSONDecodeError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
