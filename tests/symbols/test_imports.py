import pytest

EDGES = """SELECT target.path FROM edges JOIN files AS source ON source.id = edges.source
    JOIN files AS target ON target.id = edges.target WHERE source.path = ? AND imported = ?"""

PYTHON = dict.fromkeys(
    [
        *("src/shop/__init__.py", "src/shop/cart.py", "src/shop/json.py"),
        *("src/shop/pay/__init__.py", "src/shop/pay/card.py", "tools/helper.py", "ns/deep/x.py"),
    ],
    "",
)
SCRIPT = {
    "tsconfig.base.json": """\ufeff{ // as people write it
        "compilerOptions": {"baseUrl": ".", "paths": {"@/*": ["web/*"], /* last */ },}}""",
    "web/tsconfig.json": '{"extends": "../tsconfig.base"}',
    "packages/ui/package.json": '{"name": "@acme/ui", "main": "dist/index.js"}',
    "packages/bad/package.json": "[1",
    **dict.fromkeys(["web/a.ts", "web/b.tsx", "web/lib/index.js", "web/look.css"], ""),
    "packages/ui/src/index.ts": "",
}
GO = {
    "go.mod": "module example.com/shop\r\n",
    "store/open.go": "package store\nfunc Open() {}",
    "store/close.go": "package store\nfunc Close() {}",
    "store/open_test.go": "package store\nfunc Open() {}",
}
RUST = {
    "core/Cargo.toml": '[package]\nname = "shop-core"',
    **dict.fromkeys(["core/src/lib.rs", "core/src/db/mod.rs", "core/src/db/pool.rs"], ""),
    **dict.fromkeys(["core/src/net.rs", "core/src/net/tls.rs"], ""),
}
C = dict.fromkeys(["include/shop/cart.h", "src/local.h", "lib/x/only.h"], "")

CASES = [
    (PYTHON, "tests/t.py", "import os, shop.cart as c", "src/shop/cart.py"),
    (PYTHON, "tests/t.py", "from shop.pay import card", "src/shop/pay/card.py"),
    (PYTHON, "tests/t.py", "from shop.pay import charge", "src/shop/pay/__init__.py"),
    (PYTHON, "tests/t.py", "def f():\n  from shop.cart import *", "src/shop/cart.py"),
    (PYTHON, "tests/t.py", "from ns.deep import x", "ns/deep/x.py"),
    (PYTHON, "tests/t.py", '# import shop.cart\nx = "import shop.cart"', ""),
    (PYTHON, "tools/run.py", "import helper", "tools/helper.py"),
    (PYTHON, "src/shop/api.py", "import json", ""),
    (PYTHON, "src/shop/api.py", "from . import json, x", "src/shop/json.py src/shop/__init__.py"),
    (PYTHON, "src/shop/pay/bank.py", "from ..cart import Cart", "src/shop/cart.py"),
    (PYTHON, "top.py", "from ....cart import Cart", ""),
    (SCRIPT, "web/m.ts", "import type {A} from './a.js'; import 'react'", "web/a.ts"),
    (SCRIPT, "web/m.ts", "export * from './b'; import './look.css'", "web/b.tsx web/look.css"),
    (SCRIPT, "web/m.js", "function f() { require('./lib'); require() }", "web/lib/index.js"),
    (SCRIPT, "web/m.tsx", "const B = lazy(() => import('@/b'))", "web/b.tsx"),
    (SCRIPT, "web/m.ts", "import a = require('./a')", "web/a.ts"),
    (SCRIPT, "web/m.ts", "import {Button} from '@acme/ui'", "packages/ui/src/index.ts"),
    (SCRIPT, "web/m.ts", "import x from '../../../outside'", ""),
    (
        GO,
        "main.go",
        'package main\nimport (\n"fmt"\ns "example.com/shop/store"\n)\nvar x = s.Open()',
        "store/open.go",
    ),
    (GO, "main.go", 'package main\nimport "other.org/store"\nvar x = store.Open()', ""),
    (
        GO,
        "main.go",
        'package main\nimport _ "example.com/shop/store"',
        "store/open.go store/close.go",
    ),
    (RUST, "core/src/lib.rs", "pub mod db; mod net;", "core/src/db/mod.rs core/src/net.rs"),
    (RUST, "core/src/net.rs", "mod tls; use std::io;", "core/src/net/tls.rs"),
    (RUST, "core/src/net.rs", "#[cfg(test)] mod tests { use super::*; }", ""),
    (RUST, "core/src/db/pool.rs", "use super::Config;", "core/src/db/mod.rs"),
    (
        RUST,
        "core/src/net/tls.rs",
        "use crate::{db::{pool::Pool as P, self}, Error};",
        "core/src/db/pool.rs core/src/db/mod.rs core/src/lib.rs",
    ),
    (RUST, "cli/src/main.rs", "fn f() { use shop_core::net::*; }", "core/src/net.rs"),
    (
        C,
        "src/m.c",
        '#include <stdio.h>\n#include "local.h"\n#include <shop/cart.h>\n#include "only.h"\n',
        "src/local.h include/shop/cart.h lib/x/only.h",
    ),
]


@pytest.mark.parametrize(("tree", "importer", "source", "expected"), CASES)
def test_an_import_resolves(checkout, tree, importer, source, expected):
    checkout.write(tree | {importer: source})
    assert {path for (path,) in checkout.query(EDGES, importer, True)} == set(expected.split())


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"A.java": "class A { Ledger l; }", "B.java": "class Ledger {}"}, ["B.java"]),
        ({"A.java": "class A { Ledger l; }", "b.rb": "class Ledger\nend"}, []),
        ({"a.go": "package p\nvar x = Open()", "b.go": "package p\nfunc Open() {}"}, ["b.go"]),
        ({"a.go": "package p\nvar x = Open()", "q/b.go": "package q\nfunc Open() {}"}, []),
        ({"a.py": "Ledger()", "b.py": "class Ledger: ..."}, []),
        (
            {
                "a.py": "from pkg import Ledger",
                "pkg/__init__.py": "from .b import Ledger",
                "pkg/b.py": "class Ledger: ...",
            },
            ["pkg/b.py"],
        ),
    ],
)
def test_a_used_name_links_files_only_where_the_language_allows(checkout, files, expected):
    found = checkout.write(files).query(EDGES, next(iter(files)), False)
    assert [path for (path,) in found] == expected


def test_an_import_resolves_once_its_file_appears(checkout):
    assert checkout.write({"a.py": "import b"}).query(EDGES, "a.py", True) == []
    assert checkout.write({"b.py": ""}).query(EDGES, "a.py", True) == [("b.py",)]
