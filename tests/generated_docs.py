"""Writes the API reference and the README's picture: python -m tests.generated_docs"""

import inspect
from importlib import import_module
from pathlib import Path

import attrs
from toolz import groupby

import purecart as pc

SECTIONS = {
    "tree": "Trees",
    "data": "Data",
    "growing": "Growing",
    "pruning": "Pruning",
    "selection": "Choosing",
    "editing": "Editing",
    "prediction": "Predicting",
    "analysis": "Questions",
    "display": "Showing",
    "export": "Exporting",
    "stage": "Stages",
}
PREFACE = """\
# API reference

Drawn from the docstrings by `python -m tests.generated_docs`. `help()` also shows each name's
types and an example.

A function whose signature has one parameter before the `/` returns a stage when it is called
without that subject; `gini`, `entropy`, `pool` and `as_leaf` are plain. `pipe` and `compose_left`
are toolz's own, with types. A `Node` is a `Leaf` or a `Branch`, and an `Address` is a tuple of
child positions, `()` for the root.
"""


def entry(name, value):
    signature = inspect.signature(value)
    parameters = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    usage = f"`{name}{inspect.Signature(parameters)}`".replace("=NOTHING", "=…")
    fields = [f"`{each.name}`" for each in parameters if hasattr(value, each.name)]
    if inspect.isclass(value) and attrs.has(value) and len(fields) < len(parameters):
        fields += [f"`{each}`" for each, kind in vars(value).items() if isinstance(kind, property)]
        usage = f"Not built by hand. It has {', '.join(fields)}."
    prose = inspect.cleandoc(value.__doc__).split(">>>")[0].strip()
    return f"### `{name}`\n\n{usage}\n\n{prose}\n"


def layer_of(name):
    layer = f"{getattr(getattr(pc, name), '__module__', '')}.".split(".")[1]
    return {"families": "tree", "files": "data"}.get(layer, layer)


def api():
    layers = groupby(layer_of, pc.__all__)
    sections = [(title, pc, layers[layer]) for layer, title in SECTIONS.items()]
    for name in ("datasets", "strategies", "laws", "sklearn"):
        module = import_module(f"purecart.{name}")
        sections.append((f"`purecart.{name}`", module, module.__all__))
    parts = [PREFACE]
    for title, module, names in sections:
        parts += [f"## {title}\n", *(entry(name, getattr(module, name)) for name in names)]
    return "\n".join(parts)


def picture():
    tree = pc.prune_to(pc.cart(pc.datasets.credit()), leaves=6)
    return pc.to_svg(tree, title="Which loans go bad?") + "\n"


MAKERS = {"api.md": api, "credit.svg": picture}

if __name__ == "__main__":
    for name, make in MAKERS.items():
        (Path(__file__).parent.parent / "docs" / name).write_text(make(), "utf-8")
