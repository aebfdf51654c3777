"""Starts a real `citewell serve` on loopback, for the API's tests, the browser's and a benchmark.

with Server(home, "--in", folder, env={"CITEWELL_MODEL": "none"}) as server:
    report = server.finish(server.start_run(question="Who runs billing?"))
    page.goto(server.url)
"""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx2

# Words alone rank and check, so nothing is loaded or downloaded.
NO_LOCAL_MODELS = {
    f"CITEWELL_{name}": "none" for name in ("RERANKER", "EMBEDDER", "ENTAILMENT_MODEL")
}


class Server:
    """`http` is a client for it, which sends the token if `env` sets one.

    Give `env` a fake search provider before a run searches the web. A restart keeps the port.
    """

    def __init__(self, home, *arguments, env=None, local_models=False):
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not re.search("^(CITEWELL|SEARXNG|OLLAMA)_|_(API_KEY|BASE_URL)$", name)
        }
        self.home, self.arguments = Path(home), list(map(str, arguments))
        self.env = inherited | ({} if local_models else NO_LOCAL_MODELS) | (env or {})
        self.env["CITEWELL_HOME"] = str(home)

    def __enter__(self):
        self._scratch = tempfile.TemporaryDirectory()
        self._log = Path(self._scratch.name, "log")
        # It never listens, and keeps others from taking the port during a restart.
        self._holder = socket.socket()
        self._holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
        self._holder.bind(("127.0.0.1", 0))
        self.port = self._holder.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.start()
        token = self.env.get("CITEWELL_SERVE_TOKEN")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.http = httpx2.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)
        return self

    def __exit__(self, *_):
        self.http.close()
        self.stop()
        self._holder.close()
        self._scratch.cleanup()

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        command = [sys.executable, "-m", "citewell", "serve", "--port", str(self.port)]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, *self.arguments], env=self.env, cwd=self._scratch.name, stderr=log
            )
        while f"at {self.url}\n" not in self.log:
            assert self.process.poll() is None, self.log
            time.sleep(0.02)

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        try:
            return self.process.wait(30)
        finally:
            self.process.kill()

    def start_run(self, route="runs", **body):
        response = self.http.post(f"/api/{route}", json=body)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def upload(self, name, content):
        response = self.http.post("/api/uploads", files={"file": (name, content)})
        assert response.status_code == 201, response.text
        return response.json()

    def events(self, run_id, **options):
        """Each event as a dict of its fields, with `data` parsed, until the stream ends."""
        with self.http.stream("GET", f"/api/runs/{run_id}/events", **options) as response:
            assert response.status_code == 200, response.read()
            event = {}
            for line in response.iter_lines():
                name, _, value = line.partition(": ")
                if line:
                    event[name] = value
                    continue
                if "data" in event:
                    yield event | {"data": json.loads(event["data"])}
                event = {}

    def finish(self, run_id):
        """The run's report, once it has ended or awaits feedback."""
        *_, last = self.events(run_id)
        assert last.get("event") == "end", self.log
        return self.http.get(f"/api/runs/{run_id}").json()
