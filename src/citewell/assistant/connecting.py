"""What follows --mcp: a command to start, or an address and the variable that has its token.

Either may hold a key, so no error repeats it.
"""

import logging
import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import IO, TextIO, cast

from mcp import Client, MCPError, StdioServerParameters
from mcp.client.oauth import BearerAuth, OAuthError
from mcp.client.stdio import stdio_client

from citewell.errors import CitewellError, InputError, ServiceError
from citewell.evidence.sources import is_address, is_valid_address
from citewell.evidence.text import normalise, shorten
from citewell.web.addresses import host_of

_CALL_SECONDS = 300
_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|DATABASE_URL|_AUTH", re.IGNORECASE)
# Only a name that is kept from commands will do, or they would inherit another server's token.
_TOKEN_FROM = re.compile(r"token_from=([A-Z0-9_]*(?:TOKEN|KEY)[A-Z0-9_]*)")
_HOW = 'Put it in a variable with TOKEN or KEY in its name, and give --mcp "URL token_from=NAME".'

# With no handler, the SDK's tracebacks of a server's faults would run through the conversation.
logging.getLogger("mcp.client").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Target:
    """`words` are a command line, or one address."""

    words: list[str] = field(repr=False)
    variable: str = ""
    token: str = field(default="", repr=False)

    @property
    def label(self) -> str:
        return host_of(self.words[0]) if is_address(self.words[0]) else self.words[0]

    def client(self, log: IO[str]) -> Client:
        first, *arguments = self.words
        if is_address(first):
            # The SDK follows no redirect to another origin. With no token, this only tells a 401
            # from other failures, and it would push out a password in the address.
            has_password = "@" in first.split("/")[2]
            auth = BearerAuth(self.token, allow_insecure_http=not self.token)
            return Client(
                first,
                auth=None if has_password and not self.token else auth,
                read_timeout_seconds=_CALL_SECONDS,
                keep_open_on_network_error=True,
            )
        inherited = {name: value for name, value in os.environ.items() if not _SECRET.search(name)}
        command = StdioServerParameters(command=first, args=arguments, env=inherited)
        return Client(stdio_client(command, cast(TextIO, log)), read_timeout_seconds=_CALL_SECONDS)

    def without_token(self, text: str) -> str:
        """A server may repeat what it was sent."""
        return text.replace(self.token, "(token)") if self.token else text

    def refusal(self, error: OAuthError) -> InputError:
        if not self.token:
            return InputError(f"The MCP server {self.label} wants a bearer token. {_HOW}")
        if error.reason == "insecure_server_url":
            return InputError(f"A token goes to another machine only over https: {self.label}.")
        return InputError(
            f"The MCP server {self.label} does not take the token in {self.variable}."
        )


def parse_target(given: str, environment: Mapping[str, str]) -> Target:
    if not is_address(given.strip()):
        try:
            program, *arguments = shlex.split(given, posix=os.name != "nt")
        except ValueError:
            raise InputError(
                "--mcp takes an address, or a command with its quotes closed."
            ) from None
        return Target([program, *arguments])
    address, *rest = given.split()
    if not is_valid_address(address):
        raise InputError("The address after --mcp is not valid.")
    if not rest:
        return Target([address])
    if (named := _TOKEN_FROM.fullmatch(" ".join(rest))) is None:
        raise InputError(f"--mcp takes no token itself. {_HOW}")
    if named[1] not in environment:
        raise InputError(f"{named[1]} is not set, and --mcp takes a token from it.")
    return Target([address], named[1], environment[named[1]])


def not_started(target: Target, error: BaseException, log: IO[str]) -> CitewellError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, OAuthError):
        return target.refusal(error)
    if isinstance(error, FileNotFoundError | PermissionError):
        return InputError(f"Cannot start the MCP server {target.label}: {error.strerror}.")
    log.seek(0)
    said = target.without_token(str(error)) if isinstance(error, MCPError) else ""
    last_words = log.read().strip().rpartition("\n")[2] or said.partition("\n")[0]
    cause = shorten(normalise(last_words or type(error).__name__), 200).rstrip(".")
    return ServiceError(f"The MCP server {target.label} did not answer ({cause}).")
