"""Opens the store for a command that needs no other part."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from citewell.store import Store


def configured_store() -> "Store":
    from citewell.settings import load_settings
    from citewell.store import open_store

    settings = load_settings()
    return open_store(settings.home, settings.database_url)
