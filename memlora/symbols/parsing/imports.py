"""What a file imports, as it is written. `memlora.symbols.resolving` finds the files."""

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from memlora.symbols.parsing.languages import Language
from memlora.symbols.parsing.trees import field_text, nodes_with_keyword, text

MAX_IMPORT_LENGTH = 300
_INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*["<]([\w./+-]+)[">]', re.M)


def imports(root: Node, source: bytes, language: Language) -> list[str]:
    reader = _READERS.get(language.family)
    written = set(reader(root, source)) if reader else set()
    # A URL names no file of the checkout, and can hold a token.
    return sorted(i for i in written if 0 < len(i) <= MAX_IMPORT_LENGTH and "://" not in i)


def _python(root: Node, source: bytes) -> Iterator[str]:
    """Yield `module` or `module:name`, as the name may be a submodule."""
    for node in nodes_with_keyword(root, source, b"import"):
        names = [
            text(source, name.child_by_field_name("name") or name)
            for name in node.children_by_field_name("name")
        ]
        if node.type == "import_statement":
            yield from names
        elif node.type == "import_from_statement":
            module = field_text(source, node, "module_name")
            yield from [f"{module}:{name}" for name in names] or [module]


def _script(root: Node, source: bytes) -> Iterator[str]:
    for keyword in (b"import", b"export", b"require"):
        for node in nodes_with_keyword(root, source, keyword):
            call = node.parent if node.type == "import" else node
            arguments = call.child_by_field_name("arguments") if call else None
            named = arguments.named_children[:1] if arguments else []
            module = named[0] if named else node.child_by_field_name("source")
            if module and module.type == "string":
                yield text(source, module)[1:-1]


def _go(root: Node, source: bytes) -> Iterator[str]:
    for node in nodes_with_keyword(root, source, b"import"):
        for child in node.named_children:
            for spec in child.named_children if child.type == "import_spec_list" else [child]:
                yield field_text(source, spec, "path")[1:-1]


def _rust(root: Node, source: bytes) -> Iterator[str]:
    for node in nodes_with_keyword(root, source, b"mod"):
        if node.type == "mod_item" and not node.child_by_field_name("body"):
            yield _from_file(source, node, f"self::{field_text(source, node, 'name')}")
    for node in nodes_with_keyword(root, source, b"use"):
        if node.type == "use_declaration" and (tree := node.child_by_field_name("argument")):
            yield from (_from_file(source, node, path) for path in _use_paths(source, tree))


def _use_paths(source: bytes, tree: Node) -> Iterator[str]:
    """Spell out `a::{b, c::{d as e}}` as `a::b` and `a::c::d`."""
    pending = [("", tree)]
    while pending:
        prefix, node = pending.pop()
        if node.type == "use_list":
            pending += [(prefix, child) for child in node.named_children]
        elif listed := node.child_by_field_name("list"):
            pending.append(
                (f"{prefix}{field_text(source, node, 'path')}::"[:MAX_IMPORT_LENGTH], listed)
            )
        elif not node.is_extra:
            yield prefix + (
                field_text(source, node, "path")
                if node.type == "use_as_clause"
                else text(source, node)
            )


def _from_file(source: bytes, node: Node, path: str) -> str:
    """Restate a path that is relative to an inline `mod` as relative to the file."""
    if path.partition("::")[0] not in ("self", "super"):
        return path
    outer = node.parent
    while outer:
        if outer.type == "mod_item":
            path = f"self::{field_text(source, outer, 'name')}::{path}"
        outer = outer.parent
    return path


def _c(root: Node, source: bytes) -> Iterator[str]:
    return (name.decode() for name in _INCLUDE.findall(source))


_READERS: dict[str, Callable[[Node, bytes], Iterator[str]]] = {
    "python": _python,
    "script": _script,
    "go": _go,
    "rust": _rust,
    "c": _c,
}
