"""Connects to PostgreSQL. The driver's messages can quote the URL, so none is ever passed on."""

import re
from typing import Any

import psycopg
from psycopg.adapt import Buffer, Loader
from psycopg.conninfo import conninfo_to_dict

from citewell.errors import InputError
from citewell.store.database import Row, StoreUnavailableError

Connection = psycopg.Connection[Row]

# A server that vanishes without a word is noticed in about half a minute.
_DEFAULTS: dict[str, Any] = {
    "application_name": "citewell",
    "connect_timeout": 10,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
# An @ anywhere else means that the driver would take part of a password for something else.
_URL = re.compile(r"postgres(?:ql)?(?:\+\w+)?(://(?:[^@/?]*@)?[^@\s]*)", re.IGNORECASE)
_BAD_URL = (
    "CITEWELL_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE. "
    "In a password, write @ as %40, / as %2F, ? as %3F, % as %25 and a space as %20."
)
# What the driver may say, and what that means. Waiting mends none of the first group.
_REFUSALS = {
    "password": "the user or the password is wrong",
    'role ".*" does not exist': "there is no such user",
    'database ".*" does not exist': "there is no such database",
    "pg_hba|permission denied|not permitted|authentication": "it does not admit this user",
    "invalid .* value|invalid value|invalid command-line|unrecognized": "an option is not valid",
    "certificate|not support SSL": "no secure connection could be agreed",
}
_ABSENCES = {
    "resolve|translate": "its host name is unknown",
    "too many|slots": "it has no connection left (max_connections)",
    "system is": "it is starting or stopping",
    "timeout|timed out": "it does not answer",
    "refused|No such file": "nothing is listening there",
}


class Server:
    """`name` is safe to print."""

    def __init__(self, url: str) -> None:
        self._options: dict[str, Any] = _DEFAULTS | _parse(url) | {"client_encoding": "UTF8"}
        host, port, database = (
            text if re.fullmatch(r"[\w.,:/-]*", text := self._options.get(part, "")) else "…"
            for part in ("host", "port", "dbname")
        )
        self.name = f"postgresql://{host}{':' * bool(port)}{port}/{database}"

    def connect(self) -> Connection:
        try:
            # Parameters are sent as literals, which take their type from where they stand.
            connection = psycopg.connect(
                autocommit=True, cursor_factory=psycopg.ClientCursor, **self._options
            )
        except (psycopg.Error, UnicodeError) as error:
            raise self._failure(str(error)) from None
        if connection.info.parameter_status("server_encoding") != "UTF8":
            connection.close()
            raise InputError(f"Cannot use the store {self.name}: its encoding is not UTF8.")
        connection.adapters.register_loader("numeric", _NumberLoader)
        return connection

    def _failure(self, said: str) -> Exception:
        remedy = "Check CITEWELL_DATABASE_URL."
        for pattern, cause in _REFUSALS.items():
            if re.search(pattern, said):
                return InputError(f"Cannot use the store {self.name}: {cause}. {remedy}")
        causes = (cause for pattern, cause in _ABSENCES.items() if re.search(pattern, said))
        cause = next(causes, "the connection failed")
        return StoreUnavailableError(f"Cannot reach the store {self.name}: {cause}. {remedy}")


class _NumberLoader(Loader):
    """Gives sums and averages as SQLite does, and not as Decimal."""

    def load(self, data: Buffer) -> float:
        text = bytes(data)
        return int(text) if text.lstrip(b"-").isdigit() else float(text)


def _parse(url: str) -> dict[str, Any]:
    try:
        match = _URL.fullmatch(url)
        options = conninfo_to_dict(f"postgresql{match[1]}") if match else None
    except (psycopg.Error, UnicodeError):
        options = None
    if options is None or not re.fullmatch(r"[\d,]*", str(options.get("port", ""))):
        raise InputError(_BAD_URL)
    return options
