"""A syntax tree's definitions. Function bodies are never entered, so the walk is cheap."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from memlora.symbols.parsing.languages import MODULE, SCOPES, Language
from memlora.symbols.parsing.trees import field_text, text
from memlora.symbols.symbol import Symbol

MAX_DEPTH = 60
MAX_SIGNATURE = 200
MAX_HEADER_BYTES = 1000

_FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function")
_DECLARATIONS = ("declaration", "field_declaration")
_TYPE_SPECIFIERS = ("class_specifier", "struct_specifier", "union_specifier", "enum_specifier")
_DECORATIONS = ("attribute_list", "decorator", "annotation", "marker_annotation")
_TARGET_FIELDS = ("name", "left", "key", "property")
_BODY_FIELDS = ("value", "right", "accessors")
_CALL_LAYERS = (
    "call_expression",
    "parenthesized_expression",
    "unary_expression",
    "member_expression",
)
_GO_TYPE_NODES = ("type_spec", "type_alias")
_GO_TYPES = {"struct_type": "struct", "interface_type": "interface"}
# A default value can be a password, so quoted text leaves the signature, as do comments.
_DEFAULT_TEXT = re.compile(r"""(?<==)\s?[a-zA-Z@]{0,2}(["'`])(?:(?!\1)[^\\]|\\.)*+\1?""", re.S)
_COMMENT = re.compile(r"\s(?:#|//) [^\n]*")


def definitions(root: Node, source: bytes, language: Language) -> list[Symbol]:
    walk = _Walk(source, language)
    walk.visit(root, "", 0)
    return walk.found


class _Walk:
    def __init__(self, source: bytes, language: Language) -> None:
        self.found: list[Symbol] = []
        self._source = source
        self._language = language
        self._family = language.family

    def visit(self, node: Node, parent: str, depth: int) -> None:
        if depth > MAX_DEPTH:
            return
        kinds, wrappers = self._language.kinds, self._language.wrappers
        for child in node.named_children:
            node_type = child.type
            if node_type in kinds:
                self._define(child, kinds[node_type], parent, depth + 1)
            elif node_type in wrappers:
                self.visit(child, parent, depth + 1)
            elif self._family == "script":
                for body in _immediately_run(child):
                    self.visit(body, parent, depth + 1)

    def _define(self, node: Node, kind: str, parent: str, depth: int) -> None:
        if kind in ("variable", "constant"):
            self._define_value(node, kind, parent, depth)
            return
        body = node.child_by_field_name("body")
        if self._family == "c":
            name = self._c_name(node, body, parent, depth)
        else:
            name = text(self._source, node.child_by_field_name("name") or _other_name(node))
        if self._family == "go":
            kind, parent, body = _go_details(self._source, node, kind, body)
        elif self._family == "c" and "::" in name:
            parent, _, name = name.rpartition("::")
        if name:
            kind = "method" if kind == "function" and parent else kind
            self._add(node, name, kind, parent, self._header(node, body, kind))
        if kind == MODULE:  # C#'s `namespace X;` has members, but no body.
            self.visit(body or node, parent, depth)
        elif body and kind in SCOPES:
            self.visit(body, name or parent, depth)

    def _define_value(self, node: Node, kind: str, parent: str, depth: int) -> None:
        """Note a name that is given a value; the value itself is never kept."""
        target = next(filter(None, map(node.child_by_field_name, _TARGET_FIELDS)), None)
        value = node.child_by_field_name("value") or node.child_by_field_name("right")
        written = text(self._source, target)
        name = written.rpartition(".")[2]
        if not name.replace("$", "_").removeprefix("#").isidentifier():
            return
        if value and value.type in (*_FUNCTION_VALUES, "class"):
            kind = "class" if value.type == "class" else "method" if parent else "function"
            self._add(node, name, kind, parent, self._header(node, _body(value), kind))
            if kind == "class" and (body := _body(value)):
                self.visit(body, name, depth)
            return
        is_named = name == written and not parent and node.type != "pair" and name != "exports"
        if is_named and not name.startswith("__") and not _is_required(self._source, value):
            self._add(node, name, "constant" if name.isupper() else kind, "", name)
        if value and value.type == "object":
            self.visit(value, parent if written == "module.exports" else name, depth)

    def _c_name(self, node: Node, body: Node | None, parent: str, depth: int) -> str:
        """Return "" for what defines nothing: a variable, a forward declaration, a header guard."""
        inner = node.child_by_field_name("type")
        if inner and inner.type in _TYPE_SPECIFIERS:
            self._define(inner, self._language.kinds[inner.type], parent, depth + 1)
        if node.type in _TYPE_SPECIFIERS and not body:
            return ""
        if node.type == "preproc_def" and not node.child_by_field_name("value"):
            return ""
        chain = list(_declarators(node))
        if node.type in _DECLARATIONS and all(n.type != "function_declarator" for n in chain):
            return ""
        return text(self._source, chain[-1]) if chain else field_text(self._source, node, "name")

    def _header(self, node: Node, body: Node | None, kind: str) -> str:
        """Return a definition's text up to its body, on one line."""
        decorated = self._family in ("java", "csharp", "php", "script")
        start = _start_after_decorations(node) if decorated else node.start_byte
        if body is None:
            body = next(filter(None, map(node.child_by_field_name, _BODY_FIELDS)), None)
        end = min(body.start_byte if body else node.end_byte, start + MAX_HEADER_BYTES)
        header = self._source[start:end].decode(errors="replace")
        if "=" in header:
            header = _DEFAULT_TEXT.sub("…", header)
        if "\n" in header:
            header = _COMMENT.sub("", header)
            header = " ".join(header.split()).replace("( ", "(").replace(", )", ")")
        if body is None and kind != "function" and kind != "method":
            header = header.partition("{")[0].partition(";")[0]
        if node.type in _GO_TYPE_NODES:  # The keyword belongs to the declaration around it.
            header = f"type {header}"
        if self._family == "ruby":
            header = header.removesuffix(" end")
        header = header.rstrip(" \t:;=>" if header.endswith("=> ") else " \t:;=")
        return header if len(header) <= MAX_SIGNATURE else header[: MAX_SIGNATURE - 1] + "…"

    def _add(self, node: Node, name: str, kind: str, parent: str, signature: str) -> None:
        last_row, last_column = node.end_point
        lines = node.start_point[0] + 1, last_row + (last_column > 0)
        self.found.append(Symbol(name[:MAX_SIGNATURE], kind, signature, *lines, parent))


def _body(node: Node) -> Node | None:
    return node.child_by_field_name("body")


def _other_name(node: Node) -> Node | None:
    """Name a Rust `impl` after its type, and a Python `type` statement after its left side."""
    named = node.child_by_field_name("left") or node.child_by_field_name("type")
    while named and named.type in ("type", "generic_type", "reference_type"):
        named = named.child_by_field_name("type") or named.named_child(0)
    return named


def _go_details(
    source: bytes, node: Node, kind: str, body: Node | None
) -> tuple[str, str, Node | None]:
    """Return the kind, the receiver's type and the body."""
    if defined := node.child_by_field_name("type"):
        return _GO_TYPES.get(defined.type, kind), "", None
    receiver = field_text(source, node, "receiver").partition("[")[0].strip("() ").replace("*", " ")
    return kind, receiver.rpartition(" ")[2], body


def _declarators(node: Node) -> Iterator[Node]:
    """Yield a C declarator's layers, from the outside in to the name."""
    layer = node.child_by_field_name("declarator")
    while layer:
        yield layer
        unlabelled = layer.type in ("reference_declarator", "parenthesized_declarator")
        inner = layer.named_children[-1:] if unlabelled else []
        layer = inner[0] if inner else layer.child_by_field_name("declarator")


def _start_after_decorations(node: Node) -> int:
    for child in node.children:
        for part in child.children if child.type == "modifiers" else [child]:
            if part.type not in _DECORATIONS:
                return part.start_byte
    return node.start_byte


def _is_required(source: bytes, value: Node | None) -> bool:
    return bool(value and source.startswith(b"require(", value.start_byte))


def _immediately_run(node: Node) -> list[Node]:
    """Return the body of `(function () {...})()`, in which older scripts keep everything."""
    inner: Node | None = node
    while inner and inner.type in _CALL_LAYERS:
        inner = inner.named_child(0) if inner.named_child_count else None
    body = _body(inner) if inner and inner.type in _FUNCTION_VALUES else None
    return [body] if body and inner != node else []
