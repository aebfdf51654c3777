"""Comparing web addresses."""

import re
from urllib.parse import urlsplit

from citewell.errors import UnreadableError
from citewell.evidence.sources import is_valid_address

_TRACKING = re.compile(r"(utm_\w+|fbclid|gclid|msclkid|mc_[ce]id)=")


def host_of(url: str) -> str:
    """The host without `www.`, or "" if the address has none."""
    try:
        return (urlsplit(url).hostname or "").rstrip(".").removeprefix("www.")
    except ValueError:
        return ""


def origin_of(url: str) -> str:
    if not is_valid_address(url):
        raise UnreadableError("it is not a valid http or https address")
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


def without_extras(url: str) -> str:
    """The address without its fragment and tracking parameters."""
    base, _, query = url.strip().partition("#")[0].partition("?")
    kept = "&".join(part for part in query.split("&") if not _TRACKING.match(part))
    return f"{base}?{kept}" if kept else base


def page_key(url: str) -> str:
    """The same for the usual spellings of one page's address."""
    host, _, path = without_extras(url).split("://", 1)[-1].partition("/")
    return f"{host.lower().removeprefix('www.')}/{path.rstrip('/')}"


def is_on_site(url: str, site: str) -> bool:
    """A site is a domain with its subdomains, and may have a path: `python.org/dev`."""
    name, _, path = site.partition("/")
    domain = host_of(f"//{name}")
    if not f".{host_of(url)}".endswith(f".{domain}"):
        return False
    return not path or f"{urlsplit(url).path}/".startswith(f"/{path.rstrip('/')}/")
