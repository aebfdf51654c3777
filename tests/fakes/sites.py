"""A small web on loopback hosts, with delays and a log of requests."""

import asyncio
from contextlib import ExitStack

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from tests.fakes.server import serve


def article(title, *paragraphs, date=None):
    meta = f'<meta property="article:published_time" content="{date}">' if date else ""
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return f"<html><head><title>{title}</title>{meta}</head><body>{body}</body></html>"


async def never_answers(request):
    while (await request.receive())["type"] != "http.disconnect":
        pass
    return Response()


class Sites(ExitStack):
    """`pages` maps an address to HTML, a Response, or an async function that gives one.

    Hosts differ by port, since only Linux has loopback addresses beyond the first.
    """

    def __init__(self, hosts=1, delay=0.0):
        super().__init__()
        self.delay, self.pages, self.log = delay, {}, []
        self.hosts = [self.enter_context(serve(self)) for _ in range(hosts)]

    def add(self, path, page, host=0):
        self.pages[self.hosts[host] + path] = page
        return self.hosts[host] + path

    async def __call__(self, scope, receive, send):
        request = Request(scope, receive)
        # Asked as a proxy, it gets a whole address in place of a path.
        path = scope["path"]
        url = path if "://" in path else str(request.url.replace(query=""))
        self.log.append(url)
        await asyncio.sleep(self.delay)
        page = self.pages.get(url, Response(status_code=404))
        if isinstance(page, str):
            page = HTMLResponse(page)
        elif not isinstance(page, Response):
            page = await page(request)
        await page(scope, receive, send)
