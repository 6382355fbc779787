#!/usr/bin/env python3
"""Writes runtime/data/simplified.txt, which is described in simplified.md beside it.

Usage: python3 scripts/make_simplified.py FOLDER     (the folder of OpenCC's text dictionaries)
"""

import sys
from pathlib import Path

OUTPUT = Path(__file__).resolve().parent.parent / "runtime" / "data" / "simplified.txt"
# Both of each pair are in use on the mainland, where Taiwan writes only the first: 帳號 is 账号.
MERGED = {"帐": "账", "著": "着"}


def first_choices(path: Path) -> dict[str, str]:
    """The first form that a dictionary gives for each character, unless that is the character."""
    rows = [line.split() for line in path.read_text(encoding="utf-8").splitlines()]
    return {row[0]: row[1] for row in rows if row and row[0] != "#" and row[0] != row[1]}


def is_simplified(character: str) -> bool:
    return bool(character.encode("gb2312", errors="ignore"))


def is_common(character: str) -> bool:
    return "\u4e00" <= character <= "\u9fff"


def main(folder: Path) -> None:
    regional = first_choices(folder / "HKVariantsRev.txt") | first_choices(folder / "TWVariantsRev.txt")
    steps = first_choices(folder / "TSCharacters.txt") | MERGED
    forms = set(steps.values())
    steps = {old: new for old, new in regional.items() if old not in forms and not is_simplified(old)} | steps
    steps = {old: new for old, new in steps.items() if is_common(old) and is_common(new)}

    lines = []
    for character in sorted(steps):
        chain = [character]
        while chain[-1] in steps:
            if steps[chain[-1]] in chain:
                sys.exit(f"the dictionaries go in a circle: {chain}")
            chain.append(steps[chain[-1]])
        lines.append(f"{character}{chain[-1]}\n")
    OUTPUT.write_text("".join(lines), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
