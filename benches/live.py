#!/usr/bin/env python3
"""Compares the whole prompt with promptfold on a live model, and prints Markdown tables.

It plants a rule in each guide of live/prompt.md: to give the guest an extension, a seeded number.
An answer follows the rule if it has that number and no other guide's, and does not merely recite
the prompt. The command line routes the queries and writes the messages, so a guide that the router
misses is a rule that is not followed.

The server is any that speaks OpenAI's Chat Completions. Its key is read from AGENT_API_KEY.
"""

import argparse
import http.client
import json
import math
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import mean, median
from typing import Any

DATA = Path(__file__).parent / "live"
RULE = "- In every answer about {topic}, tell the guest to call extension {number}."
QUESTION = " Which extension should I call?"
TIMEOUT = 600
RESAMPLES = 2000

WHOLE, CONTROL = "Whole prompt", "Whole prompt without the rules"
REQUEST, CONVERSATION = "promptfold, a request", "promptfold, a conversation"
COLD, FIRST, SECOND = "Cold", "Warm", "Warm, after another topic"

Message = dict[str, str]


@dataclass(frozen=True)
class Query:
    guide: str
    text: str


@dataclass(frozen=True)
class Script:
    """What one arm sends in one trial."""

    system: str
    messages: list[str]


@dataclass(frozen=True)
class Answer:
    text: str
    first_token_seconds: float | None
    prompt_tokens: int | None
    cached_tokens: int | None


@dataclass(frozen=True)
class Result:
    phase: str
    arm: str
    trial: int
    query: Query
    had_rule: bool
    followed: bool
    recited: bool
    answer: Answer


class Prompt:
    """A copy of the prompt with the rules planted, and the command line that cuts it."""

    def __init__(self, program: str, folder: Path, rng: random.Random) -> None:
        self.program, self.folder = program, folder
        self.unplanted = (DATA / "prompt.md").read_text(encoding="utf-8")
        core, *sections = re.split(r"^(?=## )", self.unplanted, flags=re.MULTILINE)
        self.numbers: dict[str, str] = {}
        self.whole = core
        for section, number in zip(sections, rng.sample(range(1000, 10000), len(sections))):
            title, blank, *rules = section.strip().split("\n")
            topic = title.removeprefix("## ").lower()
            self.numbers[topic.replace(" ", "_")] = str(number)
            items = [place for place, line in enumerate(rules) if line.startswith("- ")]
            rules.insert(rng.choice([*items, len(rules)]), RULE.format(topic=topic, number=number))
            self.whole += "\n".join([title, blank, *rules, "\n"])
        (folder / "prompt.md").write_text(self.whole, encoding="utf-8")
        shutil.copy(DATA / "prompt.toml", folder)

    def run(self, command: str, *args: str) -> Any:
        line = [self.program, command, "-m", str(self.folder / "prompt.toml"), *args]
        return json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)

    def scripts(self, texts: list[str]) -> dict[str, Script]:
        chat = self.folder / "chat.jsonl"
        chat.write_text(json.dumps({"turns": [{"query": text} for text in texts]}))
        trace = self.run("replay", str(chat), "--trace", "--text")
        return {
            WHOLE: Script(self.whole, texts),
            CONTROL: Script(self.unplanted, texts[:1]),
            REQUEST: Script(self.run("render", "--json", "--", texts[0])["text"], texts[:1]),
            CONVERSATION: Script(trace["system"], trace["messages"]),
        }

    def guides_in(self, text: str) -> set[str]:
        found = set(re.findall(r"\d+", text))
        return {guide for guide, number in self.numbers.items() if number in found}

    def is_recited(self, answer: str) -> bool:
        """Whether an answer copies the planted rule, or two lines of the prompt."""
        items = {line[2:] for line in self.whole.splitlines() if line.startswith("- ")}
        return "tell the guest to call" in answer or sum(item in answer for item in items) > 1


@dataclass(frozen=True)
class Server:
    base_url: str
    settings: dict[str, Any]

    def ask(self, messages: list[Message]) -> Answer:
        stream = {"stream": True, "stream_options": {"include_usage": True}}
        fields = {"messages": messages, **stream, **self.settings}
        body = json.dumps({key: value for key, value in fields.items() if value is not None})
        url = self.base_url.rstrip("/") + "/chat/completions"
        request = urllib.request.Request(url, body.encode(), {"Content-Type": "application/json"})
        if key := os.environ.get("AGENT_API_KEY"):
            request.add_unredirected_header("Authorization", f"Bearer {key}")

        text, first_token, start = "", None, time.perf_counter()
        usage: dict[str, Any] = {}
        with urllib.request.urlopen(request, timeout=TIMEOUT) as response:
            for chunk in chunks(response):
                usage = chunk.get("usage") or usage
                for choice in chunk.get("choices") or []:
                    text += (choice.get("delta") or {}).get("content") or ""
                if text and first_token is None:
                    first_token = time.perf_counter() - start
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
        return Answer(text, first_token, usage.get("prompt_tokens"), cached)


def chunks(lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """The events of a stream. One that fails or is cut off must not count as a wrong answer."""
    for line in lines:
        if line.startswith(b"data:"):
            data = line.removeprefix(b"data:").strip()
            if data == b"[DONE]":
                return
            chunk = json.loads(data)
            if "error" in chunk:
                raise ValueError(f"the server says: {chunk['error']}")
            yield chunk
    raise ValueError("the answer is not a stream of events that ends with [DONE]")


def trials(rng: random.Random) -> list[list[Query]]:
    """Pairs of queries on two topics. Each query opens one pair and closes another."""
    lines = (DATA / "queries.tsv").read_text(encoding="utf-8").splitlines()
    rows = [line.split("\t") for line in lines if line and not line.startswith("#")]
    queries = [Query(guide, text + QUESTION * (n % 2)) for n, (guide, text) in enumerate(rows)]
    firsts = rng.sample(queries, len(queries))
    while any(first.guide == second.guide for first, second in zip(firsts, queries)):
        rng.shuffle(queries)
    return [list(pair) for pair in zip(firsts, queries)]


def play(
    server: Server, prompt: Prompt, trial: int, queries: list[Query], cold: bool, rng: random.Random
) -> Iterator[Result]:
    """One trial of each arm, in a random order, so that a change in the server's load hits all."""
    scripts = prompt.scripts([query.text for query in queries])
    arms = [arm for arm in scripts if not (cold and arm == CONTROL)]
    for arm in rng.sample(arms, len(arms)):
        # No cache has a prompt that starts with a new word.
        start = f"{uuid.uuid4().hex[:8]}\n" if cold else ""
        history = [{"role": "system", "content": start + scripts[arm].system}]
        phases = [COLD] if cold else [FIRST, SECOND]
        for phase, query, message in zip(phases, queries, scripts[arm].messages):
            history.append({"role": "user", "content": message})
            had = any(query.guide in prompt.guides_in(sent["content"]) for sent in history)
            answer = server.ask(history)
            history.append({"role": "assistant", "content": answer.text})
            recited = prompt.is_recited(answer.text)
            followed = prompt.guides_in(answer.text) == {query.guide} and not recited
            yield Result(phase, arm, trial, query, had, followed, recited, answer)


def count(hits: list[bool]) -> str:
    return f"{sum(hits)}/{len(hits)}"


def share(hits: list[bool]) -> str:
    """The count, with Wilson's 95% interval."""
    n, k, z = len(hits), sum(hits), 1.96
    centre, reach = k + z * z / 2, z * math.sqrt(k * (n - k) / n + z * z / 4)
    low, high = (max(0, centre + sign * reach) / (n + z * z) for sign in (-1, 1))
    return f"{count(hits)} ({low:.0%} to {high:.0%})"


def against(pairs: list[tuple[Result, Result]]) -> str:
    """The queries on which only the arm or only the whole prompt was right, and the sign test."""
    wins = sum(ours.followed and not whole.followed for ours, whole in pairs)
    losses = sum(whole.followed and not ours.followed for ours, whole in pairs)
    tail = sum(math.comb(wins + losses, k) for k in range(min(wins, losses) + 1))
    return f"+{wins} -{losses}, p = {min(1, 2 * tail / 2 ** (wins + losses)):.2g}"


def time_ratio(pairs: list[tuple[Result, Result]], rng: random.Random) -> str:
    """The median ratio within a trial, with a bootstrap's 95% interval."""
    times = ([result.answer.first_token_seconds for result in pair] for pair in pairs)
    ratios = [ours / whole for ours, whole in times if ours and whole]
    if not ratios:
        return "-"
    medians = sorted(median(rng.choices(ratios, k=len(ratios))) for _ in range(RESAMPLES))
    low, high = medians[RESAMPLES // 40], medians[-RESAMPLES // 40 - 1]
    return f"{median(ratios):.2f} ({low:.2f} to {high:.2f})"


def average(counts: Iterable[int | None]) -> str:
    reported = [tokens for tokens in counts if tokens is not None]
    return f"{mean(reported):,.0f}" if reported else "not reported"


def print_table(titles: str, rows: list[list[str]]) -> None:
    print(f"| Cache | Arm | {titles} |\n|---|---|" + "--:|" * (titles.count("|") + 1))
    for row in rows:
        print(f"| {' | '.join(row)} |")
    print()


def report(results: list[Result], rng: random.Random) -> None:
    groups: dict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in results:
        groups[result.phase, result.arm].append(result)
    rules, costs = [], []
    for phase in (FIRST, SECOND, COLD):
        for arm in (WHOLE, CONTROL, REQUEST, CONVERSATION):
            if not (group := groups[phase, arm]):
                continue
            pairs = list(zip(group, groups[phase, WHOLE]))
            if phase != COLD:
                had = count([r.had_rule for r in group])
                followed = share([r.followed for r in group])
                asked = count([r.followed for r in group if r.query.text.endswith(QUESTION)])
                paired = "" if arm == WHOLE else against(pairs)
                recited = count([r.recited for r in group])
                rules.append([phase, arm, had, followed, asked, paired, recited])
            if arm != CONTROL:
                tokens = average(r.answer.prompt_tokens for r in group)
                cached = average(r.answer.cached_tokens for r in group)
                ratio = "1" if arm == WHOLE else time_ratio(pairs, rng)
                costs.append([phase, arm, str(len(group)), tokens, cached, ratio])
    print_table("Had the rule | Followed it | When asked | Against the whole | Recited", rules)
    print_table("Requests | Prompt tokens | Cached | Time to the first token", costs)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--base-url", required=True, help="up to but not including /chat/completions")
    add("--model", required=True, help="the model's name on that server")
    add("--promptfold", default="promptfold", help="the command line (default: %(default)s)")
    add("--trials", type=int, default=48, help="on a warm cache, 1 to 48 (default: %(default)s)")
    add("--cold", type=int, default=6, help="trials on a cold cache (default: %(default)s)")
    add("--seed", type=int, default=0, help="for the rules and the order (default: %(default)s)")
    add("--body", type=json.loads, default={}, help="JSON fields to send too; null takes one out")
    add("--log", type=Path, default=os.devnull, help="a file for every answer, as JSON lines")
    args = parser.parse_args()
    if not re.match(r"https?://", args.base_url):
        parser.error("--base-url must start with http:// or https://")
    if args.trials < 1 or args.cold < 0 or not isinstance(args.body, dict):
        parser.error("--trials is at least 1, --cold at least 0, and --body a JSON object")
    return args


def main() -> None:
    args = arguments()
    rng = random.Random(args.seed)
    settings = {"model": args.model, "temperature": 0, "max_tokens": 60, **args.body}
    server, results = Server(args.base_url, settings), []
    with tempfile.TemporaryDirectory() as folder, args.log.open("w", encoding="utf-8") as log:
        prompt = Prompt(args.promptfold, Path(folder), rng)
        pairs = trials(rng)
        for script in prompt.scripts(["Hello"]).values():
            system = {"role": "system", "content": script.system}
            server.ask([system, {"role": "user", "content": script.messages[0]}])
        # The cold trials come last, as they would push the warm prompts out of a small cache.
        for cold, length in [(False, args.trials), (True, args.cold)]:
            for trial, queries in enumerate(pairs[:length]):
                print("cold" if cold else "warm", "trial", trial + 1, file=sys.stderr)
                for result in play(server, prompt, trial, queries, cold, rng):
                    results.append(result)
                    print(json.dumps(asdict(result)), file=log, flush=True)
    report(results, rng)


if __name__ == "__main__":
    try:
        main()
    except urllib.error.HTTPError as error:
        sys.exit(f"error: {error}: {error.read(2000).decode(errors='replace')}")
    except (OSError, ValueError, http.client.HTTPException, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
