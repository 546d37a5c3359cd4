"""Redaction, both ways: `python -m benchmarks.redaction [FOLDER]`.

It counts the made-up secrets that survive, and the ordinary sentences that lose a word. FOLDER
holds the prose: gzipped JSON files with `sessions`, whose `turns` each have a `text`.
"""

import argparse
import gzip
import json
import random
import re
import string
import time
from pathlib import Path

from memlora.text.redact import redact

FORMS = Path(__file__).with_name("secret_forms")
DRAWS = 20
ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALNUM,
    "base64": ALNUM + "+/",
    "url": ALNUM + "-_",
    "hex": "0123456789abcdef",
    "upper": string.ascii_uppercase + string.digits,
    "digits": string.digits,
}
WORDS = ["marmot", "velvet", "harbour", "quince", "falcon", "tundra", "pickle", "saffron", "walrus"]
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")


def made_up(kind, draw):
    """Secrets are drawn as the benchmark runs, so that no scanner finds one in the repository."""
    word, other, number = *draw.sample(WORDS, 2), draw.randrange(10, 9999)
    match kind.split():
        case ["word"]:
            return word + other
        case ["phrase"]:
            return "-".join(draw.sample(WORDS, 4))
        case ["password"]:
            worded = [f"{word}{number}", f"{word.title()}{other.title()}{number}"]
            return draw.choice([*worded, f"{word.title()}_{number}x", made_up("alnum 12", draw)])
        case ["symbols"]:
            return f"{word.title()}{draw.choice('!#$%*@^')}{number}{draw.choice('!#%*^')}{other}"
        case ["uuid"]:
            return "-".join(made_up(f"hex {size}", draw) for size in (8, 4, 4, 4, 12))
        case [alphabet, size]:
            return "".join(draw.choices(ALPHABETS[alphabet], k=int(size)))
    raise ValueError(kind)


def forms(batch):
    lines = (FORMS / f"{batch}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def filled(form, draw):
    """A form's text and its secret, the longest that was drawn. «=text» stands for itself."""
    drawn = []

    def fill(slot):
        if slot[1].startswith("="):
            return slot[1][1:]
        drawn.append(made_up(slot[1], draw))
        return drawn[-1]

    return re.sub("«(.*?)»", fill, form).replace("⏎", "\n"), max(drawn, key=len)


def survives(form, draw):
    """Whether any six characters in a row of the secret are left."""
    text, secret = filled(form, draw)
    left, around = redact(text), text.replace(secret, " ")
    pieces = {secret[at : at + 6] for at in range(max(1, len(secret) - 5))}
    return any(piece in left and piece not in around for piece in pieces)


def survivors(batch):
    """How many of each form's draws survive."""
    return {
        form: sum(survives(form, random.Random(f"{form}{seed}")) for seed in range(DRAWS))
        for form in forms(batch)
    }


def damaged(folder):
    """The number of sentences, and those that change when their whole turn is redacted."""
    count, changed = 0, []
    for file in sorted(folder.glob("*.json.gz")):
        for session in json.loads(gzip.decompress(file.read_bytes()))["sessions"]:
            for text in (turn["text"] for turn in session["turns"]):
                sentences = [each for each in SENTENCE_END.split(text) if each.strip()]
                count += len(sentences)
                if (left := redact(text)) != text:
                    changed += [each for each in sentences if each not in left]
    return count, changed


def growth():
    """The worst ratio of the time for 40 kB of one repeated piece to the time for 10 kB."""
    pieces = ["a", "aB3", "password ", "password=", "token: \n", "a:", "a://b:", "<private>", '"']
    pieces += [
        "| password |\n|-|\n",
        "token_",
        "Pass",
        "password\n",
        "pw=a1",
        "http ",
        "密码",
        "a1@",
    ]
    pieces += ["key_", "-----BEGIN ", "mysql -", "echo a ", " ", "secret is the ", "eyJa.", "a/"]

    def seconds(piece, size):
        started = time.process_time()
        redact(piece * (size // len(piece)))
        return time.process_time() - started

    return max(seconds(piece, 40_000) / max(seconds(piece, 10_000), 0.01) for piece in pieces)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--list", action="store_true", help="print each failure")
    options = parser.parse_args()
    for batch in sorted(file.stem for file in FORMS.glob("*.txt")):
        left = survivors(batch)
        share = sum(left.values()) / len(left) / DRAWS
        print(f"{batch}: {share:.1%} of secrets survive ({len(left)} forms, {DRAWS} draws each)")
        if options.list:
            print(*(f"  {count:2} {form}" for form, count in left.items() if count), sep="\n")
    if options.folder:
        count, changed = damaged(options.folder)
        print(f"prose: {len(changed)} of {count} sentences lose a word")
        if options.list:
            print(*(f"  {sentence[:300]}" for sentence in changed), sep="\n")
    print(f"four times the hostile text takes at most {growth():.1f} times as long")


if __name__ == "__main__":
    main()
