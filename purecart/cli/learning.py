"""The command's first job: learning a tree."""

from argparse import Namespace
from collections.abc import Callable
from itertools import count
from typing import Any

import purecart as pc
from purecart.cli.dividing import divided
from purecart.cli.files import check_outputs, write_whole
from purecart.cli.identifiers import without_identifiers
from purecart.cli.options import NOTATION
from purecart.cli.report import scores
from purecart.cli.status import compiling_ahead, status
from purecart.cli.summary import target_line, what_was_read
from purecart.display.wording import counted
from purecart.formatting import shown
from purecart.tree.spelling import gist

FOR_CART = ("criterion", "priors", "monotone", "max_features", "min_weight_leaf")


def learn(options: Namespace) -> None:
    if options.output:
        raise ValueError("--output is for predictions, which need --load")
    check_outputs([options.html, options.save], [options.file])
    if options.leaves < 1:
        raise ValueError(f"--leaves must be at least 1; got {options.leaves}")
    with status() as say, compiling_ahead():
        say("reading")
        data = _read(options)
        grower = _grower(options, data.schema.classes)
        train, test, folds = divided(data, options)
        grown = count(1)

        def grow(data: pc.Dataset) -> pc.Tree:
            say(f"growing tree {next(grown)} of {min(options.folds, train.sample_size) + 1}")
            return grower(data)

        choice = {name: vars(options)[name] for name in ("rule", "seed", "metric")}
        selection = pc.cross_validate(train, grow=grow, folds=folds, **choice)
    full, tree = selection.path.source, selection.tree
    tree = pc.prune_to(tree, leaves=options.leaves) if tree.n_leaves > options.leaves else tree
    if options.save:
        write_whole(options.save, pc.to_json(tree))
    if options.html:
        write_whole(
            options.html, pc.to_html(selection, of=_class_for(options.of, tree.schema.classes))
        )

    source = shown(options.file or "German credit (H. Hofmann, UCI, CC BY 4.0)")
    sizes = f"{counted(train.sample_size, 'row')} to learn from, {test.sample_size:,} held out"
    read = what_was_read(data.columns().values(), data.remarks)
    trees = {"pruned tree": tree, "full tree": full, "always guessing": pc.truncate(tree, depth=0)}
    print(
        "\n".join([f"{source}: {sizes}", *read, target_line(data)]),
        "\n".join(scores(trees, test, options.metric)),
        pc.to_text(tree, limit=60, of=_class_for(options.of, tree.schema.classes)),
        pc.to_text(selection, limit=24),
        sep="\n\n",
    )
    if test.event is not None:
        print(f"\nThe leaves on held-out rows:\n{pc.survival_curves(tree, on=test)}")
    if tree.n_leaves < selection.best.n_leaves:
        print(f"That step was then pruned to {counted(tree.n_leaves, 'leaf', 'leaves')}.")


def _grower(options: Namespace, classes: tuple[Any, ...]) -> Callable[[pc.Dataset], pc.Tree]:
    given = {name: value for name in FOR_CART if (value := vars(options)[name]) is not None}
    if "monotone" in given:
        given["of"] = _class_for(options.of, classes)
    if given and options.method != "cart":
        raise ValueError(f"--{next(iter(given)).replace('_', '-')} is for --method cart")
    if "max_features" in given:
        given["seed"] = options.seed
    grower: Callable[[pc.Dataset], pc.Tree] = getattr(pc, options.method)(**given)
    return grower


def _class_for(text: str | None, classes: tuple[Any, ...]) -> Any:
    spelt = {key(str(label)): label for key in (gist, str) for label in classes}
    return text and spelt.get(text, spelt.get(gist(text), text))


def _read(options: Namespace) -> pc.Dataset:
    columns = ["target", "names", "drop", "categorical", "numeric", "weights", "counts", "groups"]
    passed = [*columns, "exposure", "event", "task", "drop_missing_target"]
    if options.file is None:
        for name in filter(vars(options).get, passed):
            raise ValueError(f"--{name.replace('_', '-')} needs a FILE to read")
        return pc.datasets.credit()
    if options.target is None:
        raise ValueError("name the column to predict with --target")
    given = {name: vars(options)[name] for name in (*passed, *NOTATION, "encoding")}
    data: pc.Dataset = pc.read_csv(options.file, **given)
    return without_identifiers(
        data, keep=[*options.categorical, *options.numeric, *(options.monotone or ())]
    )
