"""A writer's folder, and a small web on loopback that has something to say about it."""

from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from citewell.evidence.words import terms
from tests.fakes.search import Search, environment
from tests.fakes.server import serve
from tests.fakes.sites import Sites
from tests.fakes.sites_with_apis import add_repository, add_video

SECRET = "QUOKKA"
NO_MODELS = {
    "CITEWELL_RERANKER": "none",
    "CITEWELL_EMBEDDER": "none",
    "CITEWELL_ENTAILMENT_MODEL": "none",
}
PAGES = {
    "turbines": "Tidal power turbines spin when the current flows past their blades.",
    "cost": "The installation cost of tidal power is about 4,100 euros for each kilowatt.",
    "upkeep": "The maintenance cost of tidal power is high because divers must do the work.",
    "seals": "Tidal power has little effect on seals, which keep clear of the rotors.",
    "grid": "Tidal power reaches the grid through cables that lie on the sea bed.",
    "soup": "Turbines of pasta make a fine soup when they are boiled for ten minutes.",
}
GUIDELINE = """# Tidal power

Audience: engineers.

## How it works
- How do the turbines spin?

## Costs
- Installation cost
- Maintenance cost

## Wildlife
Explain the effect on seals. See "field notes.txt".

## Sources
- [An overview]({site}/overview)
- https://github.com/marine/rotor
- https://youtu.be/abcdefghijk
- {site}/gone
"""


@dataclass
class World:
    folder: Path
    sites: Sites
    engine: Search
    env: dict

    @property
    def site(self):
        return self.sites.hosts[0]

    @property
    def asked(self):
        return [query for _, query in self.engine.log]

    def read(self, name):
        return (self.folder / name).read_text("utf-8")

    def write(self, name, text):
        (self.folder / name).write_text(text, "utf-8")

    def files(self):
        return {p: p.read_bytes() for p in self.folder.rglob("*.md")}

    def fill_folder(self):
        self.folder.mkdir()
        self.write("article_guideline.md", GUIDELINE.format(site=self.site))
        self.write(
            "field notes.txt",
            f"At our {SECRET} site, tidal power had no effect on seals over two whole winters.",
        )
        return self


def page(title, text):
    return f"<html><title>{title}</title><body><article><p>{text}</p></article></body></html>"


@contextmanager
def serve_world(folder):
    with Sites(2) as sites:
        urls = {name: sites.add(f"/{name}", page(name, text)) for name, text in PAGES.items()}
        sites.add("/overview", page("Overview", "Tidal power turns the tides into electricity."))
        readme = b"# Rotor\n\nA simulator for blades."
        env = add_repository(sites, "marine/rotor", {"README.md": readme, "rotor.py": b"RPM = 12"})
        env |= add_video(sites, "A dive", {("en", ""): [(0, "Hello."), (75, "We dive at dawn.")]})

        def find(query):
            wanted = set(terms(query)) - {"tidal", "power"}
            return [(urls[n], n, text) for n, text in PAGES.items() if wanted & set(terms(text))]

        engine = Search(find)
        with serve(engine) as base:
            env |= environment(base, "searxng") | NO_MODELS | {"CITEWELL_ALLOW_PRIVATE": "1"}
            env |= {"CITEWELL_FETCH_SECONDS": "300"}
            yield World(folder, sites, engine, env).fill_folder()
