"""The docstrings under a class's attributes, which Python itself throws away."""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise


def attribute_docstrings(cls: type) -> dict[str, str]:
    """Return, each as one line, those of the attributes that the class itself annotates."""
    found = {}
    for attribute, below in pairwise(_classes(cls.__module__)[cls.__name__].body):
        match attribute, below:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found[name] = " ".join(text.split())
    return found


@cache
def _classes(module: str) -> dict[str, ast.ClassDef]:
    body = ast.parse(inspect.getsource(sys.modules[module])).body
    return {node.name: node for node in body if isinstance(node, ast.ClassDef)}
