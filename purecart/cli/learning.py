"""The command's first job: learning a tree."""

from argparse import Namespace
from collections.abc import Callable
from itertools import count, pairwise
from typing import Any

import numpy as np

import purecart as pc
from purecart.cli.files import check_outputs, write_whole
from purecart.cli.identifiers import without_identifiers
from purecart.cli.options import NOTATION
from purecart.cli.report import scores
from purecart.cli.status import compiling_ahead, status
from purecart.cli.summary import target_line, what_was_read
from purecart.display.wording import counted
from purecart.formatting import shown
from purecart.selection.folds import Folds, refuse_counts_as_weights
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
        train, test, folds = _divided(data, options)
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


def _divided(data: pc.Dataset, options: Namespace) -> tuple[pc.Dataset, pc.Dataset, Folds]:
    """The rows to learn from, those to score on, and the folds of the first."""
    if not options.time_order:
        refuse_counts_as_weights(data)
        return *pc.holdout(data, test=options.test, seed=options.seed), options.folds
    if not 0 < options.test < 1:
        raise ValueError(f"--test must be a share between 0 and 1, not {options.test}")
    cut = min(len(data) - round(options.test * len(data)), len(data) - 1)
    if not 2 <= options.folds < cut:
        raise ValueError(f"--time-order needs 2 folds or more, and fewer than its {cut} rows")
    starts = [rows[0] for rows in np.array_split(np.arange(cut), options.folds + 1)]
    cuts = _between_groups(data, [*starts, cut])
    if len(cuts) < 3:
        raise ValueError("--time-order cannot hold out later rows without parting the --groups")
    folds = [(np.arange(start), np.arange(start, stop)) for start, stop in pairwise(cuts[1:])]
    return data.take(slice(cuts[-1])), data.take(slice(cuts[-1], None)), folds


def _between_groups(data: pc.Dataset, cuts: list[int]) -> list[int]:
    """Moves each cut back until no group lies on both sides of it."""
    if data.groups is None:
        return cuts
    rows, last = np.arange(len(data)), np.zeros(data.groups.max() + 1, np.intp)
    np.maximum.at(last, data.groups, rows)
    clear = np.append(0, 1 + rows[np.maximum.accumulate(last[data.groups]) == rows])
    return sorted(set(clear[clear.searchsorted(cuts, side="right") - 1].tolist()))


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
