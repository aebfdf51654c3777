"""Chooses who plans, finds quotes and writes in a run."""

import asyncio
from dataclasses import replace

from citewell.api.request import ResearchRequest
from citewell.control.budget import Budget
from citewell.errors import InputError
from citewell.evidence.report import Usage
from citewell.inference.language import (
    LanguageModel,
    Metered,
    estimate_tokens,
    full_name,
    open_model,
)
from citewell.loop.depth import depth_named
from citewell.loop.journal import Journal
from citewell.loop.local.lexicon import Lexicon
from citewell.loop.local.team import local_team
from citewell.loop.model.asker import Asker
from citewell.loop.model.effort import EFFORTS, estimate
from citewell.loop.model.scoping import may_be_vague, scoping_questions
from citewell.loop.model.tally import Tally
from citewell.loop.model.wishes import Wishes
from citewell.loop.research import Team
from citewell.parts import Parts
from citewell.ranking.relevance import Relevance
from citewell.settings import Settings

NO_MODEL = "none"

# Under --timeout, a call that hangs must leave time for the step that stands in for it.
_TIME_SHARE = 0.6
_INSTRUCTIONS_SHARE = 8


async def build_team(
    request: ResearchRequest,
    lexicon: Lexicon,
    journal: Journal,
    budget: Budget,
    parts: Parts,
    *,
    limits_calls: bool = True,
) -> Team:
    """Called before any search, so this is where a wrong key, model or address fails."""
    depth, request = depth_named(request.depth), with_models(request, parts.settings)
    models, reranker = await asyncio.gather(_open_both(request, budget, parts), parts.reranker())
    local = local_team(reranker, lexicon, journal.reading, depth)
    wishes = Wishes(request.audience, request.language, request.instructions, request.scope)
    if models is None:
        if wishes != Wishes():
            parts.events.notice(
                "The options --audience, --language and --instructions need a --model."
            )
        return local
    # Its checks take a while to import, and a run without a model needs few of them.
    from citewell.loop.model.team import model_team

    writer, reader = models
    _require_room(request.instructions, models)
    rounds = request.rounds or depth.rounds
    if depth.name == "deep":
        parts.events.emit("status", _describe(estimate(writer, reader, depth, rounds)))
    # Feedback in a review may ask for new plans and further rounds.
    extra_rounds = rounds - depth.rounds + request.review * rounds
    tally = Tally(journal, EFFORTS[depth.name].call_limit(extra_rounds) if limits_calls else None)
    await tally.add_once("scope", request.scoping_usage, budget)
    return model_team(
        writer=Asker(writer, tally),
        reader=Asker(reader, tally),
        local=local,
        wishes=wishes,
        depth=depth,
        searches_web=request.searches_web,
        relevance=Relevance(reranker, lexicon.rarity),
        load_checker=parts.checker,
    )


def with_models(request: ResearchRequest, settings: Settings) -> ResearchRequest:
    """With both models named in full, so that a resumed run keeps them whatever the settings."""
    model = model_name(request.model, settings.model)
    if model == NO_MODEL and model_name(request.fast_model, None) != NO_MODEL:
        raise InputError("--fast-model only plans and reads: name the writer with --model.")
    fast = model_name(request.fast_model, settings.fast_model) if model != NO_MODEL else NO_MODEL
    return replace(request, model=model, fast_model=fast)


def model_name(given: str | None, setting: str | None) -> str:
    """As `provider:name`, or NO_MODEL."""
    spec = (given or setting or NO_MODEL).strip()
    return NO_MODEL if spec.lower() == NO_MODEL else full_name(spec)


async def configured_model(name: str, settings: Settings, url: str | None = None) -> LanguageModel:
    """Nothing is sent yet, but a mistyped name or a missing key shows."""
    return await asyncio.to_thread(
        open_model,
        name,
        settings.environment,
        base_url=url,
        temperature=settings.temperature,
        reply_tokens=settings.reply_tokens,
        window=settings.context_window,
    )


async def usable_model(model: str | None, parts: Parts) -> str:
    """As `model_name`, for a model that is set up. None follows the settings."""
    if (name := model_name(model, parts.settings.model)) != NO_MODEL:
        await configured_model(name, parts.settings)
    return name


async def open_asker(
    model: str | None, journal: Journal, budget: Budget, parts: Parts
) -> Asker | None:
    """For work outside the loop, such as an audit's second opinion. None follows the settings."""
    if (name := model_name(model, parts.settings.model)) == NO_MODEL:
        return None
    return Asker(await _open(name, None, budget, parts, closing=True), Tally(journal))


async def questions_on_scope(request: ResearchRequest, parts: Parts) -> tuple[list[str], Usage]:
    """What to ask the user before a vague question is researched, and what finding out cost."""
    request = with_models(request.checked(parts.settings.max_question_characters), parts.settings)
    budget = Budget(request.budget, request.max_tokens)
    if not may_be_vague(request.question, request.depth):
        return [], budget.spent
    models = await _open_both(request, budget, parts)
    questions = await scoping_questions(models[1], request.question) if models else []
    return questions, budget.spent


async def _open_both(
    request: ResearchRequest, budget: Budget, parts: Parts
) -> tuple[Metered, Metered] | None:
    """The writer, which may use all that is left of the limits, and the reader, which may not."""
    if request.model in (None, NO_MODEL):
        return None
    # The reader plans before anything is searched, which tries its key as well as a greeting.
    is_reader_too = request.fast_model in (None, NO_MODEL)
    name = str(request.model)
    writer = await _open(name, None, budget, parts, closing=True, greet=not is_reader_too)
    if is_reader_too:
        return writer, replace(writer, closing=False)
    url = parts.settings.fast_model_url
    return writer, await _open(
        str(request.fast_model), url, budget, parts, closing=False, greet=False
    )


async def _open(
    name: str, url: str | None, budget: Budget, parts: Parts, *, closing: bool, greet: bool = True
) -> Metered:
    model = await configured_model(name, parts.settings, url)
    # A check that hangs may take only a little of the time that research has.
    await Metered(model, budget, parts.events, time_share=_TIME_SHARE / 2).check(greet)
    return Metered(model, budget, parts.events, closing, _TIME_SHARE)


def _require_room(instructions: str | None, models: tuple[Metered, Metered]) -> None:
    size, smallest = estimate_tokens(instructions or ""), min(models, key=lambda m: m.window)
    if size > (most := smallest.window // _INSTRUCTIONS_SHARE):
        raise InputError(
            f"--instructions has about {size:,} tokens, and {smallest.name} has room for {most:,}."
        )


def _describe(usage: Usage) -> str:
    cost = "an unknown price" if usage.cost_usd is None else f"${usage.cost_usd:.2f}"
    return (
        f"Estimate for a full deep run: {usage.llm_calls} model calls, "
        f"{usage.input_tokens:,} tokens in and {usage.output_tokens:,} out, for {cost}, "
        "besides paid searches. --budget or --max-tokens sets a limit."
    )
