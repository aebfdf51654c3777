"""Every HTTP search provider's protocol, as one ASGI app."""

import asyncio
from html import escape

from starlette.requests import Request
from starlette.responses import JSONResponse, Response

KEY = "secret-test-key"
KEYED = ("tavily", "perplexity", "brave", "anthropic", "openai")
NAMES = (*KEYED, "searxng", "wikipedia", "arxiv", "openalex")
QUOTA = {
    "tavily": (432, {"detail": {"error": "Plan limit"}}),
    "perplexity": (401, {"error": {"type": "insufficient_quota"}}),
    "brave": (429, {"error": {"code": "QUOTA_LIMITED"}}),
    "anthropic": (429, {"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}),
    "openai": (429, {"error": {"type": "insufficient_quota"}}),
    "openalex": (429, {"error": "Budget", "dailyRemainingUsd": 0}),
}


def environment(base, *names):
    urls = {f"CITEWELL_{name.upper()}_URL": f"{base}/{name}" for name in names}
    return urls | {f"{name.upper()}_API_KEY": KEY for name in names if name in KEYED}


class Search:
    """`find(query)` gives (url, title, snippet) triples. `faults[name]` is "quota" or "rate"."""

    def __init__(self, find, delay=0.0):
        self.find, self.delay, self.faults, self.log = find, delay, {}, []

    async def __call__(self, scope, receive, send):
        request = Request(scope, receive)
        name = request.url.path.split("/")[1]
        fields = await request.json() if request.method == "POST" else request.query_params
        keys = ("q", "query", "srsearch", "search_query", "search", "input")
        query = next((fields[key] for key in keys if key in fields), None)
        query = query or fields["messages"][0]["content"]
        self.log.append((name, query))
        await asyncio.sleep(self.delay)
        await self._answer(name, query, request.headers)(scope, receive, send)

    def _answer(self, name, query, headers):
        if name in KEYED and not any(KEY in value for value in headers.values()):
            if name == "brave":
                return JSONResponse({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}, 422)
            return JSONResponse({"error": {"message": "Invalid key"}}, 401)
        if self.faults.get(name) == "quota":
            return JSONResponse(QUOTA[name][1], QUOTA[name][0])
        if self.faults.get(name) == "rate":
            return Response(status_code=429, headers={"Retry-After": "7200"})
        if name in ("tavily", "brave") and len(query) > 400:
            return JSONResponse({"detail": {"error": "Query is too long"}}, 400)
        hits = self.find(query)
        if name == "arxiv":
            entry = "<entry><id>{}</id><title>{}</title><summary>{}</summary></entry>"
            entries = "".join(entry.format(*map(escape, hit)) for hit in hits)
            return Response(f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>')
        return JSONResponse(_body(name, hits))


def _body(name, hits):
    def rows(*fields):
        return [dict(zip(fields, hit, strict=False)) for hit in hits]

    links = rows("url", "title")
    return {
        "tavily": {"results": rows("url", "title", "content")},
        "searxng": {"results": rows("url", "title", "content"), "unresponsive_engines": []},
        "perplexity": {"results": rows("url", "title", "snippet")},
        "brave": {"web": {"results": rows("url", "title", "description")}} if hits else {},
        "wikipedia": {"query": {"search": rows("pageid", "title", "snippet")}},
        "openalex": {"results": rows("doi", "display_name")},
        "anthropic": {"content": [{"type": "web_search_tool_result", "content": links}]},
        "openai": {"output": [{"type": "message", "content": [{"annotations": links}]}]},
    }[name]
