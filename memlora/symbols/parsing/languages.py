"""The languages, and which nodes of each grammar are definitions."""

import posixpath
from dataclasses import dataclass

MODULE = "module"  # A namespace: what it holds is still at the top level.
# Kinds whose bodies are searched for members. Other bodies are never entered.
SCOPES = frozenset(("class", "struct", "interface", "trait", "impl", "enum"))


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    family: str  # Files of one family can use each other's definitions.
    grammar: tuple[str, str]  # the module, and its function that returns the grammar
    kinds: dict[str, str]  # node type to kind of symbol
    wrappers: frozenset[str]  # node types that define nothing, but may hold definitions


def _language(
    name: str, family: str, grammar: str, kinds: dict[str, str], wrappers: str
) -> Language:
    module, _, function = grammar.partition(".")
    return Language(
        name,
        family,
        (f"tree_sitter_{module}", function or "language"),
        {node: kind for kind, nodes in kinds.items() for node in nodes.split()},
        frozenset(("ERROR", *wrappers.split())),
    )


_SCRIPT_KINDS = {
    "function": """function_declaration generator_function_declaration function_signature
        method_definition method_signature abstract_method_signature""",
    "class": "class_declaration abstract_class_declaration",
    "interface": "interface_declaration",
    "type": "type_alias_declaration",
    "enum": "enum_declaration",
    MODULE: "internal_module module",
    "variable": """variable_declarator assignment_expression pair
        field_definition public_field_definition""",
}
_SCRIPT_WRAPPERS = """export_statement lexical_declaration variable_declaration ambient_declaration
    expression_statement statement_block if_statement object"""
_C_KINDS = {
    "function": "function_definition declaration field_declaration",
    "class": "class_specifier",
    "struct": "struct_specifier union_specifier",
    "enum": "enum_specifier",
    "type": "type_definition alias_declaration concept_definition",
    "macro": "preproc_def preproc_function_def",
    MODULE: "namespace_definition",
}
_C_WRAPPERS = """preproc_if preproc_ifdef preproc_else preproc_elif linkage_specification
    declaration_list template_declaration"""

PYTHON = _language(
    "python",
    "python",
    "python",
    {
        "function": "function_definition",
        "class": "class_definition",
        "type": "type_alias_statement",
        "variable": "assignment",
    },
    """decorated_definition expression_statement block if_statement elif_clause else_clause
    try_statement except_clause finally_clause with_statement""",
)
JAVASCRIPT = _language("javascript", "script", "javascript", _SCRIPT_KINDS, _SCRIPT_WRAPPERS)
TYPESCRIPT = _language(
    "typescript", "script", "typescript.language_typescript", _SCRIPT_KINDS, _SCRIPT_WRAPPERS
)
TSX = _language("tsx", "script", "typescript.language_tsx", _SCRIPT_KINDS, _SCRIPT_WRAPPERS)
GO = _language(
    "go",
    "go",
    "go",
    {
        "function": "function_declaration method_declaration",
        "type": "type_spec type_alias",
        "constant": "const_spec",
        "variable": "var_spec",
    },
    "type_declaration const_declaration var_declaration var_spec_list",
)
RUST = _language(
    "rust",
    "rust",
    "rust",
    {
        "function": "function_item function_signature_item",
        "struct": "struct_item union_item",
        "enum": "enum_item",
        "trait": "trait_item",
        "impl": "impl_item",
        "type": "type_item",
        "constant": "const_item static_item",
        "macro": "macro_definition",
        MODULE: "mod_item",
    },
    "foreign_mod_item declaration_list",
)
JAVA = _language(
    "java",
    "java",
    "java",
    {
        "function": "method_declaration constructor_declaration",
        "class": "class_declaration record_declaration",
        "interface": "interface_declaration annotation_type_declaration",
        "enum": "enum_declaration",
    },
    "enum_body_declarations",
)
C = _language("c", "c", "c", _C_KINDS, _C_WRAPPERS)
CPP = _language("cpp", "c", "cpp", _C_KINDS, _C_WRAPPERS)
CSHARP = _language(
    "csharp",
    "csharp",
    "c_sharp",
    {
        "function": "method_declaration constructor_declaration",
        "property": "property_declaration",
        "class": "class_declaration record_declaration",
        "struct": "struct_declaration",
        "interface": "interface_declaration",
        "enum": "enum_declaration",
        "type": "delegate_declaration",
        MODULE: "namespace_declaration file_scoped_namespace_declaration",
    },
    "preproc_if preproc_else preproc_elif",
)
RUBY = _language(
    "ruby",
    "ruby",
    "ruby",
    {
        "function": "method singleton_method",
        "class": "class",
        MODULE: "module",
        "constant": "assignment",
    },
    "body_statement singleton_class if then else unless begin call argument_list do_block",
)
PHP = _language(
    "php",
    "php",
    "php.language_php",
    {
        "function": "function_definition method_declaration",
        "class": "class_declaration",
        "interface": "interface_declaration",
        "trait": "trait_declaration",
        "enum": "enum_declaration",
        MODULE: "namespace_definition",
    },
    "if_statement compound_statement",
)

_EXTENSIONS = {
    PYTHON: ".py .pyi .pyw",
    JAVASCRIPT: ".js .jsx .mjs .cjs",
    TYPESCRIPT: ".ts .mts .cts",
    TSX: ".tsx",
    GO: ".go",
    RUST: ".rs",
    JAVA: ".java",
    C: ".c",
    CPP: ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .ino",  # The C++ grammar reads C headers too.
    CSHARP: ".cs",
    RUBY: ".rb .rake",
    PHP: ".php",
}
_BY_EXTENSION = {
    extension: language for language, listed in _EXTENSIONS.items() for extension in listed.split()
}


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(posixpath.splitext(path)[1].lower())
