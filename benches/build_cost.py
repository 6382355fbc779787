#!/usr/bin/env python3
"""Measures what promptfold costs a host: build time, size, start-up, and growth with the input.

Usage: python3 benches/build_cost.py [clean] [edit] [size] [growth] [entries]   (all by default; Unix only)
"""

import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target" / "build-cost"
TINY = {
    "p.toml": "source = 'p.md'\n[guides.rain]\nheading = 'Rain'\n[intents.rain]\nkeywords = ['rain']\n",
    "p.md": "Be brief.\n\n# Rain\nUse millimetres.\n",
}
MAIN = """
fn main() {
    let query = std::env::args().nth(1).unwrap_or_default();
    let prompt = p::PROMPT.request().query(&query).render().unwrap();
    println!("{prompt}{}", prompt.tokens());
}
"""


def run(*command, cwd=None, env=None):
    """The seconds and the peak megabytes of a command that must succeed."""
    start = time.perf_counter()
    child = subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def package(name, dependencies, files):
    cargo = f"[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n[profile.release]\nstrip = true\n"
    return write(WORK / name, {"Cargo.toml": cargo + dependencies, **files})


def host(name, prompt, by_macro=False, tokenizer=True):
    runtime = f"promptfold = {{ path = '{ROOT}/runtime', default-features = {str(tokenizer).lower()} }}"
    if by_macro:
        front_end = f"promptfold-macros.path = '{ROOT}/macros'"
        files = {"src/main.rs": 'mod p { promptfold_macros::prompt!("p.toml"); }' + MAIN}
    else:
        front_end = f"[build-dependencies]\npromptfold-build.path = '{ROOT}/compiler'"
        files = {
            "src/main.rs": 'mod p { promptfold::include_prompt!("p"); }' + MAIN,
            "build.rs": 'fn main() { promptfold_build::compile("p.toml"); }',
        }
    folder = package(name, f"[dependencies]\n{runtime}\n{front_end}", {**files, **prompt})
    shutil.copy(ROOT / "Cargo.lock", folder)
    run("cargo", "fetch", "-q", cwd=folder)
    return folder


def build(folder, *flags):
    return run("cargo", "build", "-q", "--target-dir", WORK / "target", *flags, cwd=folder)[0]


def sample():
    paths = filter(Path.is_file, (ROOT / "prompts").rglob("*"))
    files = {str(path.relative_to(ROOT / "prompts")): path.read_text(encoding="utf-8") for path in paths}
    return {**files, "p.toml": files["assistant.toml"]}


def generate(script, folder):
    """The seconds and megabytes of an unoptimised build script on the manifest in a folder."""
    env = {**os.environ, "OUT_DIR": str(folder / "out")}
    shutil.rmtree(folder / "out", ignore_errors=True)
    runs = [run(script, cwd=folder, env=env) for _ in range(3)]
    if not (folder / "out").exists():
        sys.exit(f"{folder}/p.toml does not compile")
    return [statistics.median(values) for values in zip(*runs)]


def build_script():
    build(host("tiny", TINY))
    return max(WORK.glob("target/debug/build/tiny-*/build-script-build"), key=os.path.getmtime)


def clean():
    for label, by_macro in [("build script", False), ("macro", True)]:
        folder = host("clean", TINY, by_macro)
        shutil.rmtree(WORK / "target" / "debug", ignore_errors=True)
        yield f"Clean debug build of a minimal host, by {label}", f"{build(folder):.1f} s"
        shutil.rmtree(folder)


def edit():
    seconds, _ = generate(build_script(), write(WORK / "sample", sample()))
    yield "The generator on the sample, unoptimised", f"{seconds:.2f} s"
    for name, label, by_macro in [("script", "build script", False), ("expand", "macro", True)]:
        folder = host(name, sample(), by_macro)
        build(folder)
        (folder / "assistant.md").touch()
        yield f"`cargo build` after a prompt edit, by {label}", f"{build(folder):.2f} s"
        yield f"`cargo build` with nothing changed, by {label}", f"{build(folder):.2f} s"


def size():
    build(package("empty", "", {"src/main.rs": "fn main() {}"}), "--release")
    build(host("bare", TINY, tokenizer=False), "--release")
    build(host("script", sample()), "--release")
    build(host("meaning", {**TINY, "p.toml": TINY["p.toml"].split("[intents")[0]}, tokenizer=False), "--release")
    programs = [WORK / "target" / "release" / name for name in ("empty", "bare", "script")]
    empty, bare, full = (program.stat().st_size / 1000 for program in programs)
    meaning = (WORK / "target" / "release" / "meaning").stat().st_size / 1000
    yield "Stripped size that the runtime adds, with keywords alone and no tokenizer", f"{bare - empty:.0f} KB"
    yield "The same with the vectors", f"{meaning - empty:.0f} KB"
    yield "The same with o200k_base and the sample's tables", f"{full - empty:.0f} KB"
    rounds = [[run(program, "will it rain?")[0] for program in programs] for _ in range(300)]
    empty, _, full = map(statistics.median, zip(*rounds))
    yield "Process start to the sample's first counted prompt", f"{full / empty:.2f}x an empty program"


def synthetic(guides, lines, examples):
    """A prompt whose words follow Zipf's law, with some of its own for each guide."""
    rng = random.Random(1)
    words = ["".join(rng.choices("etaoinshrdlucm", k=rng.randint(3, 8))) for _ in range(20_000)]

    def sentence(guide):
        own = [words[(1000 + guide * 30 + rng.randrange(30)) % len(words)] for _ in range(3)]
        return " ".join(own + [words[int(len(words) ** rng.random()) - 1] for _ in range(7)])

    source, manifest, queries = ["Be brief."], ["source = 'p.md'\nrouter.examples = 'e.tsv'"], []
    for guide in range(guides):
        source += [f"# Topic {guide}"] + [f"- {sentence(guide)}." for _ in range(lines)]
        manifest.append(f"[guides.g{guide}]\nheading = 'Topic {guide}'")
        queries += [f"g{guide}\t{sentence(guide)}" for _ in range(examples)]
    return {"p.md": "\n".join(source), "p.toml": "\n".join(manifest), "e.tsv": "\n".join(queries)}


def growth():
    script, base = build_script(), {"guides": 20, "lines": 70, "examples": 30}
    seconds, megabytes = generate(script, write(WORK / "grown", synthetic(**base)))
    yield "The generator on 20 guides, 100 KB and 600 examples", f"{seconds:.2f} s, {megabytes:.0f} MB"
    for key, label in [("lines", "text"), ("examples", "examples"), ("guides", "guides, and so of both")]:
        grown = generate(script, write(WORK / "grown", synthetic(**{**base, key: base[key] * 10})))
        yield f"Ten times the {label}", f"{grown[0] / seconds:.1f}x the time, {grown[1] / megabytes:.1f}x the memory"


def entries():
    run("cargo", "build", "-q", "--release", cwd=ROOT)
    for size, prompt in [("A tiny prompt", TINY), ("2,000 guides, 1 MB", synthetic(2000, 7, 2))]:
        for name, label, by_macro in [("script", "build script", False), ("expand", "macro", True)]:
            folder = host(name, prompt, by_macro)
            build(folder)
            (folder / "p.md").touch()
            yield f"{size}: `cargo build` after an edit, by {label}", f"{build(folder):.2f} s"
        for command in (["render", "--json", "rain"], ["route", "rain"], ["check"], ["report", "-o", "report.html"]):
            runs = [run(ROOT / "target/release/promptfold", *command, "-m", "p.toml", cwd=folder) for _ in range(3)]
            yield f"{size}: `promptfold {command[0]}`", f"{statistics.median(it[0] for it in runs):.2f} s"


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (clean, edit, size, growth, entries)}
    if not set(sys.argv[1:]) <= set(measures):
        sys.exit(__doc__)
    print("| Cost | Measured |\n|---|--:|")
    for name in sys.argv[1:] or measures:
        for label, value in measures[name]():
            print(f"| {label} | {value} |", flush=True)
