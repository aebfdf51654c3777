"""Every HTTP search provider's protocol, as one ASGI app. Each is served under `/NAME`."""

import asyncio
from collections import namedtuple
from html import escape

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

KEY = "secret-test-key"
KEYED = ("tavily", "perplexity", "brave", "anthropic", "openai")
NAMES = (*KEYED, "searxng", "wikipedia", "arxiv", "openalex")
QUOTA = {
    "tavily": (432, {"detail": {"error": "Plan limit"}}),
    "perplexity": (401, {"error": {"type": "insufficient_quota"}}),
    "brave": (429, {"type": "ErrorResponse", "error": {"code": "QUOTA_LIMITED"}}),
    "anthropic": (429, {"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}),
    "openai": (429, {"error": {"type": "insufficient_quota"}}),
    "openalex": (429, {"error": "Budget", "retryAfter": 7200, "dailyRemainingUsd": 0}),
}
# The method, the path and the field that holds the query.
_ROUTES = {
    "tavily": ("POST", "search", "query"),
    "perplexity": ("POST", "search", "query"),
    "brave": ("GET", "res/v1/web/search", "q"),
    "anthropic": ("POST", "v1/messages", "messages"),
    "openai": ("POST", "responses", "input"),
    "searxng": ("GET", "search", "q"),
    "wikipedia": ("GET", "w/api.php", "srsearch"),
    "arxiv": ("GET", "api/query", "search_query"),
    "openalex": ("GET", "works", "search"),
}
_FREE_ROUTES = {"tavily": "usage", "anthropic": "v1/models", "openai": "models"}
_KEY_HEADERS = {"brave": "x-subscription-token", "anthropic": "x-api-key"}

Hit = namedtuple("Hit", "url title snippet date page", defaults=("", "", None, None))


def environment(base, *names):
    urls = {f"CITEWELL_{name.upper()}_URL": f"{base}/{name}" for name in names}
    return urls | {f"{name.upper()}_API_KEY": KEY for name in names if name in KEYED}


class Search:
    """`find(query)` gives Hits or tuples of their fields, or a Response to send as it is.

    `faults[name]` is "quota", "rate" (a wait of hours) or "busy" (one 429). `log` has the name and
    query of every search, and `fields[name]` all that the last one sent.
    """

    def __init__(self, find, delay=0.0):
        self.find, self.delay = find, delay
        self.faults, self.log, self.fields = {}, [], {}

    async def __call__(self, scope, receive, send):
        response = await self._answer(Request(scope, receive))
        await response(scope, receive, send)

    async def _answer(self, request):
        name, _, path = request.url.path[1:].partition("/")
        if path == _FREE_ROUTES.get(name):
            return _wrong_key(name, request.headers) or JSONResponse({})
        if name not in _ROUTES or (request.method, path) != _ROUTES[name][:2]:
            return Response(status_code=404)
        fields = await request.json() if request.method == "POST" else dict(request.query_params)
        query = fields.get(_ROUTES[name][2], "")
        query = query[0]["content"] if name == "anthropic" else query
        self.log.append((name, query))
        self.fields[name] = fields
        await asyncio.sleep(self.delay)
        refusal = _wrong_key(name, request.headers) or self._fault(name) or _invalid(name, query)
        found = refusal or self.find(query)
        return found if isinstance(found, Response) else _reply(name, [Hit(*hit) for hit in found])

    def _fault(self, name):
        match self.faults.get(name):
            case "quota":
                return JSONResponse(QUOTA[name][1], QUOTA[name][0])
            case "rate":
                return Response(status_code=429, headers={"Retry-After": "7200"})
            case "busy":
                del self.faults[name]
                return Response(status_code=429, headers={"Retry-After": "0"})
        return None


def _wrong_key(name, headers):
    """The refusal quotes the key, as some services do."""
    sent = headers.get(_KEY_HEADERS.get(name, "authorization"))
    if sent == (KEY if name in _KEY_HEADERS else f"Bearer {KEY}") or not (sent or name in KEYED):
        return None
    if name == "brave":
        return JSONResponse({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID", "detail": sent}}, 422)
    return JSONResponse({"error": {"message": f"Incorrect API key: {sent}"}}, 401)


def _invalid(name, query):
    if name == "wikipedia" and len(query) > 300:
        return JSONResponse({"error": {"code": "cirrussearch-query-too-long"}})
    if name == "brave" and (len(query) > 400 or len(query.split()) > 50):
        return JSONResponse({"error": {"code": "VALIDATION"}}, 422)
    if (name == "tavily" and len(query) > 400) or (name == "openalex" and {*query} & {*"?*"}):
        return JSONResponse({"detail": {"error": "Invalid query"}}, 400)
    return None


def _reply(name, hits):
    def rows(*fields):
        return [dict(zip(fields, hit, strict=False)) for hit in hits]

    if name == "arxiv":
        entries = "".join(map(_entry, hits))
        return Response(f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>')
    usage = {"input_tokens": 10_000, "output_tokens": 200}
    cited = {
        "type": "text",
        "text": "A model's words.",
        "citations": rows("url", "title", "cited_text"),
    }
    searched = {
        "type": "web_search_tool_result",
        "content": rows("url", "title", "encrypted_content", "page_age"),
    }
    written = {
        "type": "output_text",
        "text": "A model's words.",
        "annotations": rows("url", "title"),
    }
    bodies = {
        "tavily": {
            "answer": "A model's words.",
            "results": rows("url", "title", "content", "published_date", "raw_content"),
        },
        "searxng": {"results": rows("url", "title", "content", "publishedDate")},
        "perplexity": {"results": rows("url", "title", "snippet", "date")},
        "brave": {"web": {"results": rows("url", "title", "description", "page_age")}}
        if hits
        else {},
        "wikipedia": {"query": {"search": rows("pageid", "title", "snippet")}},
        "openalex": {"results": list(map(_work, hits))},
        "anthropic": {"content": [searched, cited], "usage": usage},
        "openai": {"output": [{"type": "message", "content": [written]}], "usage": usage},
    }
    return JSONResponse(bodies[name])


def _entry(hit):
    tags = zip(("id", "title", "summary", "published"), hit, strict=False)
    fields = "".join(f"<{tag}>{escape(text or '')}</{tag}>" for tag, text in tags)
    return f"<entry>{fields}<author><name>Ada Reed</name></author></entry>"


def _work(hit):
    places = {}
    for place, word in enumerate(hit.snippet.split()):
        places.setdefault(word, []).append(place)
    return {
        "doi": hit.url,
        "display_name": hit.title,
        "publication_date": hit.date,
        "primary_location": None,
        "authorships": [{"author": {"display_name": "Ada Reed"}}],
        "abstract_inverted_index": places or None,
    }
