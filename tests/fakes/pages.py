"""A site whose pages a test can change, and which counts the requests for each."""

from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field

from starlette.responses import HTMLResponse

from tests.fakes.server import serve


@dataclass
class Pages:
    texts: dict[str, str]
    url: str = ""
    requests: Counter = field(default_factory=Counter)

    async def __call__(self, scope, receive, send):
        name = scope["path"].lstrip("/")
        self.requests[name] += 1
        page = f"<html><title>{name}</title><body><p>{self.texts.get(name)}</p></body></html>"
        await HTMLResponse(page, 200 if name in self.texts else 404)(scope, receive, send)


@contextmanager
def serve_pages(**texts):
    pages = Pages(texts)
    with serve(pages) as pages.url:
        yield pages
