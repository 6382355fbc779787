"""Cuts each prompt by every one of its headings, and fails if a cut is refused.

Usage: cut_every_section.py PROMPTFOLD PROMPT...
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

HEADING = re.compile(r"(#{1,6}) +(.*?)[ #]*$")
FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)$")
STATEMENT = re.compile(r"\{%.*?%\}")


def headings(text: str) -> list[tuple[int, tuple[str, ...]]]:
    """Each heading's level and path. A fence that names a language always opens one more."""
    found: list[tuple[int, tuple[str, ...]]] = []
    parents: list[tuple[int, str]] = []
    fences: list[str] = []
    for line in re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.DOTALL).split("\n"):
        if fence := FENCE.match(line):
            if not fences or (fence[2].strip() and fence[1].startswith(fences[-1])):
                fences.append(fence[1])
            elif fence[1].startswith(fences[-1]):
                fences.pop()
        elif not fences and (heading := HEADING.match(line)):
            level = len(heading[1])
            parents = [it for it in parents if it[0] < level] + [(level, heading[2])]
            found.append((level, tuple(title for _, title in parents)))
    return found


def manifests(prompt: Path) -> list[str]:
    """One for each level, as the sections of one level never overlap."""
    text = prompt.read_text(encoding="utf-8-sig")
    literal = sorted(set(STATEMENT.findall(text)))
    start = f"source = {toml(str(prompt))}\nliteral = {toml(literal)}\n"
    found = headings(text)
    titles, paths = Counter(path[-1] for _, path in found), Counter(it[1][-2:] for it in found)
    by_level: dict[int, str] = {}
    for number, (level, path) in enumerate(found):
        if paths[path[-2:]] == 1:
            anchor = path[-1:] if titles[path[-1]] == 1 else path[-2:]
            guide = f"[guides.g{number}]\nheading = {toml(anchor)}\n"
            by_level[level] = by_level.get(level, start) + guide
    return list(by_level.values())


def toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def check(promptfold: str, manifest: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "prompt.toml")
        path.write_text(manifest, encoding="utf-8")
        command = [promptfold, "check", "-m", str(path)]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        print(result.stderr, file=sys.stderr)
    return result.returncode == 0


def main(promptfold: str, *prompts: str) -> int:
    drafts = [it for prompt in prompts for it in manifests(Path(prompt).resolve())]
    cuts = sum(draft.count("\nheading = ") for draft in drafts)
    with ThreadPoolExecutor() as pool:
        refused = list(pool.map(partial(check, promptfold), drafts)).count(False)
    print(f"{cuts} cuts in {len(prompts)} prompts; manifests refused: {refused}")
    return int(refused > 0 or cuts == 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
