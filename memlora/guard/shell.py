"""What a shell command would do. Looking, printing and uninstalling count for nothing."""

import os
import re

from memlora.guard.changes import (
    DELETE,
    EDIT,
    MAX_FILE_CHARS,
    RUN,
    Change,
    appended,
    patched,
    written,
)

MAX_COMMANDS = 200

_TOKEN = re.compile(
    r"""\#[^\n]*|<<-?|\d?>&\d|\d?>>?|&&|\|\||[;|&\n()]"""
    r"""|(?:[^\s;|&<>()'"\\]+|\\.|'[^']*'?|"(?:[^"\\]+|\\.)*"?)+""",
    re.DOTALL,
)
_SEPARATORS = frozenset(("&&", "||", ";", "&", "\n", "(", ")", "|"))
_WRAPPERS = frozenset(("sudo", "time", "env", "nohup", "xargs", "then", "do", "if", "!", "{"))
_LOOKS = frozenset(
    """[ ack ag awk bat cat command cut diff du echo egrep fd fgrep file find grep head jq less ls
    man more nl pgrep printf ps pwd rg sed sort stat tail tee test tr tree type uniq wc whereis
    which""".split()  # noqa: SIM905
)
_HARMLESS_VERBS = frozenset(
    """--version blame describe diff explain freeze grep help info list log logs ls ls-files
    outdated search show status tree un view why""".split()  # noqa: SIM905
)
_ASKS_WITH_GET = frozenset(("helm", "kubectl", "oc"))
_HARMLESS_FLAGS = frozenset(("--help", "--dry-run"))
_PACKAGE_TOOLS = frozenset(
    """apk apt apt-get brew bun bundle cargo composer conda dart dnf dotnet flutter gem npm pdm pip
    pip3 pipx pnpm poetry uv yarn yum""".split()  # noqa: SIM905
)
_PROSE_FLAGS = frozenset(("-m", "-am", "--message", "--title", "--body", "--notes"))


class _Command:
    __slots__ = ("appends", "outputs", "stdin", "words")

    def __init__(self) -> None:
        self.words: list[str] = []
        self.outputs: list[str] = []
        self.appends = False
        self.stdin = ""


def shell_changes(script: str, folder: str) -> list[Change]:
    changes: list[Change] = []
    run: list[str] = []
    for command in _commands(script[:MAX_FILE_CHARS])[:MAX_COMMANDS]:
        program, arguments = _program(command.words)
        if program == "git" and arguments[:1] in (["rm"], ["mv"]):
            program, *arguments = arguments
        if program == "cd" and arguments:
            folder = os.path.join(folder, os.path.expanduser(arguments[0]))
        elif program == "apply_patch":
            changes += patched(command.stdin or "".join(arguments), folder)
        else:
            changes += _file_changes(program, arguments, command, folder)
            run += _effect(program, arguments, command)
    return [*changes, Change(RUN, folder, after="\n".join(run))] if run else changes


def _commands(script: str) -> list[_Command]:
    commands, previous, at = [_Command()], "", 0
    heredocs: list[tuple[_Command, str]] = []
    while match := _TOKEN.search(script, at):
        token, at = match[0], match.end()
        if token in _SEPARATORS:
            commands.append(_Command())
            while token == "\n" and heredocs:
                reader, mark = heredocs.pop(0)
                reader.stdin, at = _heredoc(script, at, mark)
        elif previous in ("<<", "<<-"):
            heredocs.append((commands[-1], _unquoted(token)))
        elif previous.lstrip("12") in (">", ">>"):
            commands[-1].outputs.append(_unquoted(token))
            commands[-1].appends = previous.endswith(">>")
        elif token.lstrip("12")[:1] not in ("#", "<", ">") and token != "\\\n":
            commands[-1].words.append(_unquoted(token))
        previous = token
    return [command for command in commands if command.words]


def _heredoc(script: str, start: int, mark: str) -> tuple[str, int]:
    """Return the body that starts here, and where the script goes on."""
    at = start
    while at < len(script):
        end = script.find("\n", at) + 1 or len(script)
        if script[at:end].strip() == mark:
            return script[start:at], end
        at = end
    return script[start:], at


def _unquoted(word: str) -> str:
    return word[1:].removesuffix(word[0]) if word[0] in "'\"" else word


def _program(words: list[str]) -> tuple[str, list[str]]:
    for at, word in enumerate(words):
        if word not in _WRAPPERS and "=" not in word:
            return os.path.basename(word), words[at + 1 :]
    return "export", words


def _file_changes(
    program: str, arguments: list[str], command: _Command, folder: str
) -> list[Change]:
    operands = [word for word in arguments if word and not word.startswith("-")]
    paths = [os.path.join(folder, os.path.expanduser(word)) for word in operands]
    if program in ("rm", "rmdir", "unlink"):
        return [Change(DELETE, path) for path in paths]
    if program in ("mv", "cp") and paths:
        moved = paths[:-1] if program == "mv" else []
        return [*(Change(DELETE, path) for path in moved), written(paths[-1], "")]
    if program == "sed" and operands and any(a.startswith(("-i", "--in-")) for a in arguments):
        _, old, new, *_ = [*operands[0].split(operands[0][1:2] or "/"), "", ""]
        return [Change(EDIT, path, old, new) for path in paths[1:]]
    printed = " ".join(operands) if program in ("echo", "printf") else ""
    content = command.stdin if program in ("cat", "tee") else printed.replace("\\n", "\n")
    outputs = [os.path.join(folder, os.path.expanduser(name)) for name in command.outputs]
    outputs += paths if program == "tee" else []
    write = appended if command.appends or (program == "tee" and "-a" in arguments) else written
    return [write(path, content) for path in outputs if not path.startswith("/dev/")]


def _effect(program: str, arguments: list[str], command: _Command) -> list[str]:
    """Return the command as lines to judge, less the words that only name or describe."""
    verbs = set(arguments[:2])
    if program == "rm":
        return [" ".join(["rm", *(word for word in arguments if word.startswith("-"))])]
    if (
        (program in _LOOKS and "-delete" not in arguments)
        or _HARMLESS_VERBS.intersection(arguments[: 2 if program in _PACKAGE_TOOLS else 1])
        or (program in _ASKS_WITH_GET and "get" in arguments[:4])
        or _HARMLESS_FLAGS.intersection(arguments)
        or (program in _PACKAGE_TOOLS and verbs & {"remove", "rm", "purge", "del"})
        or not {"uninstall", "deactivate"}.isdisjoint(arguments[:3])
    ):
        return []
    words = command.words
    if program in ("git", "gh"):
        pairs = zip(["", *words], words, strict=False)
        return [" ".join(word for flag, word in pairs if flag not in _PROSE_FLAGS)]
    return [" ".join(words).replace("\n", " "), *command.stdin.splitlines()]
