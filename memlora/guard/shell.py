"""What a script for a POSIX shell or PowerShell would do."""

import os
import re

from memlora.branches import current_branch
from memlora.guard.effects import (
    DELETE,
    EDIT,
    MAX_FILE_CHARS,
    Effect,
    Run,
    appended,
    patched,
    written,
)
from memlora.guard.phrases import spellings

MAX_COMMANDS, MAX_NESTING, MAX_ONWARD = 1000, 3, 4

_TOKEN = re.compile(
    r"""\#[^\n]*|<<-?|\d?>&\d|\d?>>?|&&|\|\||[;|&\n()]"""
    r"""|(?:[^\s;|&<>()'"\\]+|\\.|'[^']*'?|"(?:[^"\\]+|\\.)*"?)+""",
    re.DOTALL,
)
_SEPARATORS = frozenset(("&&", "||", ";", "&", "\n", "(", ")", "|"))
_WRAPPERS = frozenset(
    ("sudo", "time", "env", "nohup", "xargs", "then", "else", "do", "if", "!", "{", "exec")
)
_LOOKS = frozenset(
    """[ ack ag awk bat cat command cut diff du echo egrep fd fgrep file find grep head jq less ls
    man more nl pgrep printf ps pwd rg sed sort stat tail tee test tr tree type uniq wc whereis
    which dir gc gci get-childitem get-content findstr select-string sls
    write-host write-output""".split()  # noqa: SIM905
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
_SHELLS = frozenset(("bash", "cmd", "dash", "powershell", "pwsh", "sh", "zsh"))
_REMOVES = frozenset(("rm", "rmdir", "unlink", "remove-item", "del"))
_POWERSHELL_WRITES = frozenset(("set-content", "add-content", "out-file"))
# How agents pass a long message. It may hold quotes, which would end the outer ones too soon.
_INLINED = r""""\$\(cat <<-? ?['"]?(\w+)['"]?\n(.*?)(?:\n\s*\1\s*\)"|\Z)"""


class _Command:
    def __init__(self, start: int) -> None:
        self.start = self.end = start
        self.words: list[str] = []
        self.outputs: list[str] = []
        self.appends = False
        self.stdin = ""


def shell_effects(script: str, folder: str, depth: int = 0) -> list[Effect]:
    script = script[:MAX_FILE_CHARS].replace("\r\n", "\n")
    if "$(cat <<" in script:
        script = re.sub(_INLINED, lambda m: "'" + m[2].replace("'", "’") + "'", script, flags=re.S)
    effects: list[Effect] = []
    commands = _commands(script)[:MAX_COMMANDS]
    for at, command in enumerate(commands):
        program, arguments = _program(command.words)
        if program in ("cd", "set-location", "pushd") and arguments:
            folder = os.path.join(folder, os.path.expanduser(arguments[0]))
        elif program == "apply_patch":
            effects += patched(command.stdin or "".join(arguments), folder)
        elif program in _SHELLS and depth < MAX_NESTING and (inner := _script(arguments, command)):
            effects += shell_effects(inner, folder, depth + 1)
        elif _HARMLESS_FLAGS.isdisjoint(arguments):
            effects += _file_effects(program, arguments, command, folder)
            run = _run(program, arguments, command, folder, script[command.start : command.end])
            run.onward = script[command.start : commands[at : at + MAX_ONWARD][-1].end]
            effects.append(run)
    return effects


def _script(arguments: list[str], command: _Command) -> str:
    """Return the script that a shell is handed."""
    for at, word in enumerate(arguments):
        if word.lower() in ("-c", "-lc", "-ec", "-command", "/c"):
            return " ".join(arguments[at + 1 :])
    return command.stdin


def _commands(script: str) -> list[_Command]:
    commands, previous, at = [_Command(0)], "", 0
    heredocs: list[tuple[_Command, str]] = []
    while match := _TOKEN.search(script, at):
        token, at = match[0], match.end()
        if token in _SEPARATORS:
            commands.append(_Command(at))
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
        if token not in _SEPARATORS and token[0] != "#":
            if commands[-1].start == commands[-1].end:
                commands[-1].start = match.start()
            commands[-1].end = at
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
            name = word.replace("\\", "/").rpartition("/")[2].lower()
            return name.removesuffix(".exe").removesuffix(".cmd"), words[at + 1 :]
    return "export", words


def _file_effects(
    program: str, arguments: list[str], command: _Command, folder: str
) -> list[Effect]:
    if program == "git" and arguments[:1] in (["rm"], ["mv"]):
        program, *arguments = arguments
    operands = [word for word in arguments if word and not word.startswith("-")]
    paths = [os.path.join(folder, os.path.expanduser(word)) for word in operands]
    if program in _POWERSHELL_WRITES and paths:
        return [appended(paths[0], " ".join(operands[1:]))]
    if program in _REMOVES:
        return [Effect(DELETE, path) for path in paths]
    if program in ("mv", "cp") and paths:
        moved = paths[:-1] if program == "mv" else []
        return [*(Effect(DELETE, path) for path in moved), written(paths[-1], "")]
    if program == "sed" and operands and any(a.startswith(("-i", "--in-")) for a in arguments):
        _, old, new, *_ = [*operands[0].split(operands[0][1:2] or "/"), "", ""]
        return [Effect(EDIT, path, old, new) for path in paths[1:]]
    printed = " ".join(operands) if program in ("echo", "printf") else ""
    content = command.stdin if program in ("cat", "tee") else printed.replace("\\n", "\n")
    outputs = [os.path.join(folder, os.path.expanduser(name)) for name in command.outputs]
    outputs += paths if program == "tee" else []
    write = appended if command.appends or (program == "tee" and "-a" in arguments) else written
    return [write(path, content) for path in outputs if not path.startswith("/dev/")]


def _run(program: str, arguments: list[str], command: _Command, folder: str, typed: str) -> Run:
    named = command.words[: len(command.words) - len(arguments)]
    run = Run(folder, typed, len(" ".join(named)))
    if program == "git":
        while arguments[:1] in (["-C"], ["-c"], ["--no-pager"]):
            arguments = arguments[1 if arguments[0] == "--no-pager" else 2 :]
    done, talk = _without_prose(arguments) if program in ("git", "gh") else (arguments, [])
    run.flags = spellings(program, done)
    run.words = [program, *(word for word in done if not word.startswith("-"))]
    # These act on the branch that is checked out.
    if run.words[:2] == ["git", "commit"] or (
        run.words[:2] == ["git", "push"] and len(run.words) < 4
    ):
        run.words.append(current_branch(folder))
    if _only_looks(program, arguments):
        return run
    if program in _REMOVES:  # Its operands are deletions of their own.
        run.talk, done = " ".join(run.words[1:]), [word for word in done if word.startswith("-")]
    fed = command.stdin.splitlines()
    if program in ("git", "gh"):
        run.talk = "\n".join(talk + fed)
        fed = list(filter(_is_trailer, run.talk.splitlines()))
    run.deeds = "\n".join([" ".join([*named, *done]).replace("\n", " "), *fed])
    return run


def _without_prose(arguments: list[str]) -> tuple[list[str], list[str]]:
    done, talk = [], []
    for flag, word in zip(["", *arguments], arguments, strict=False):
        name, _, value = word.partition("=")
        if flag in _PROSE_FLAGS:
            talk.append(word)
        elif value and name in _PROSE_FLAGS:
            talk.append(value.strip("'\""))
        else:
            done.append(word)
    return done, talk


def _is_trailer(line: str) -> bool:
    key, colon, _ = line.strip().partition(": ")
    return bool(colon) and "-" in key and key.replace("-", "").isalpha()


def _only_looks(program: str, arguments: list[str]) -> bool:
    """Printing, searching and uninstalling use nothing that they name."""
    is_package_tool = program in _PACKAGE_TOOLS
    return (
        (program in _LOOKS and "-delete" not in arguments)
        or not _HARMLESS_VERBS.isdisjoint(arguments[: 2 if is_package_tool else 1])
        or (program in _ASKS_WITH_GET and "get" in arguments[:4])
        or (is_package_tool and not {"remove", "rm", "purge", "del"}.isdisjoint(arguments[:2]))
        or not {"uninstall", "deactivate"}.isdisjoint(arguments[:3])
    )
