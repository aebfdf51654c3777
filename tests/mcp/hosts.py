"""Starts a real server process as a host does, and calls it with the official client."""

import subprocess
import sys
from contextlib import asynccontextmanager, contextmanager

from mcp import Client, StdioServerParameters

COMMAND = [sys.executable, "-m", "citewell", "mcp"]


def over_stdio(command, env, **options):
    """From `/`, and with no variable but `env`: `env -i` drops those that the client adds."""
    arguments = ["-i", *(f"{name}={value}" for name, value in env.items()), *map(str, command)]
    return Client(StdioServerParameters(command="env", args=arguments, cwd="/"), **options)


@contextmanager
def http_server(arguments, env):
    """Yields the server's address."""
    command = [*COMMAND, "--http", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, cwd="/", env=env, stderr=subprocess.PIPE, text=True) as server:
        try:
            # A library that is imported for the first time may warn before this line.
            yield next(line for line in server.stderr if "Serving MCP at" in line).split()[-1]
        finally:
            server.terminate()


@asynccontextmanager
async def connected(transport, arguments, env, **options):
    if transport == "stdio":
        async with over_stdio([*COMMAND, *arguments], env, **options) as client:
            yield client
    else:
        with http_server(arguments, env) as url:
            async with Client(url, **options) as client:
                yield client


async def call(client, tool, **arguments):
    """The tool's result, waited for as a model would."""
    result = await client.call_tool(tool, arguments)
    while not result.is_error and result.structured_content["status"] == "running":
        result = await client.call_tool("wait_for_job", {"job": result.structured_content["job"]})
    assert not result.is_error, result.content[0].text
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.structured_content
    return result.content[0].text
