#!/usr/bin/env python3
"""Runs benches/live.py on a mock model whose figures are known: live_on_mock.py PROMPTFOLD"""

import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

BENCHES = Path(__file__).parent.parent / "benches"
LINES = (BENCHES / "live/queries.tsv").read_text(encoding="utf-8").splitlines()
TOPICS = dict(line.split("\t")[::-1] for line in LINES if "\t" in line)
seen: list[str] = []


class Model(BaseHTTPRequestHandler):
    """Follows each rule that it has been sent. A token is a character, and every prefix is cached."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        texts = [message["content"] for message in request["messages"]]
        prompt = "\n".join(texts)
        topic = next((topic for query, topic in TOPICS.items() if query in texts[-1]), "none")
        rule = re.search(rf"about {topic.replace('_', ' ')}, .* extension (\d+)", prompt)
        answer = f"Call {rule[1]}." if rule else "Sorry."
        answer = rule[0] if rule and request["model"] == "parrot" else answer
        cached = max((len(os.path.commonprefix([prompt, old])) for old in seen), default=0)
        seen.append(prompt)
        usage = {"prompt_tokens": len(prompt), "prompt_tokens_details": {"cached_tokens": cached}}
        chunks = [{"choices": [{"delta": {"content": letter}}]} for letter in [None, *answer]]
        events = [*map(json.dumps, chunks), json.dumps({"choices": [], "usage": usage}), "[DONE]"]
        self.send_response_only(200)
        self.end_headers()
        for event in events[:2] if request["model"] == "cut" else events:
            self.wfile.write(f"data: {event}\n\n".encode())


def run(model: str, trials: int) -> subprocess.CompletedProcess[str]:
    url = f"http://127.0.0.1:{server.server_port}/v1"
    options = ["--base-url", url, "--model", model, "--trials", str(trials), "--cold", "1"]
    command = [sys.executable, str(BENCHES / "live.py"), "--promptfold", sys.argv[1], *options]
    environment = {**os.environ, "no_proxy": "127.0.0.1", "AGENT_API_KEY": ""}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


server = HTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()

done = run("mock", 3)
assert done.returncode == 0, done.stderr
print(done.stdout)
rules, costs = (
    [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
    for table in done.stdout.strip().split("\n\n")
)
assert (len(rules), len(costs)) == (6, 8)
for row in rules:
    arm, had, followed = row[1:4]
    assert followed.startswith(f"{had} "), arm
    assert (had == "0/3") == ("without" in arm), arm
assert rules[0][3] == "3/3 (44% to 100%)" and rules[1][5] == "+0 -3, p = 0.25"
for cache, arm, *cells in costs:
    tokens, cached = (int(count.replace(",", "")) for count in cells[1:3])
    assert (tokens > 7000) == (arm == "Whole prompt"), arm
    assert (cached < 8) == (cache == "Cold"), (cache, arm)

parrot = run("parrot", 1).stdout
assert "| Warm | Whole prompt | 1/1 | 0/1 " in parrot, parrot

cut = run("cut", 1)
assert (cut.returncode, cut.stdout) == (1, "") and "[DONE]" in cut.stderr, cut.stderr
