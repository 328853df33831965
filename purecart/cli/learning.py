"""The command's first job: learning a tree."""

from argparse import Namespace
from collections.abc import Callable
from itertools import count
from typing import Any

import purecart as pc
from purecart.cli.dividing import divided
from purecart.cli.files import check_outputs, write_whole
from purecart.cli.identifiers import without_identifiers
from purecart.cli.options import FOR_CART, NOTATION, class_for, given_flags
from purecart.cli.report import scores
from purecart.cli.status import compiling_ahead, status
from purecart.cli.summary import target_line, what_was_read
from purecart.display.text import PRINTED_ROWS
from purecart.display.wording import counted
from purecart.families.impurity import IMPURITIES
from purecart.formatting import shown

RARE = 0.1
BY_ENTROPY = "a class is rare, so the criterion is entropy (--criterion gini overrules that)"


def learn(options: Namespace) -> None:
    if options.output:
        raise ValueError("--output is for predictions, which need --load")
    check_outputs([options.html, options.save], [options.file])
    if options.leaves < 1:
        raise ValueError(f"--leaves must be at least 1; got {options.leaves}")
    with status() as say, compiling_ahead():
        say("reading")
        data = _read(options)
        if _wants_entropy(data, options):
            options = Namespace(**vars(options) | {"criterion": "entropy"})
            data = data.with_private(remarks=(*data.remarks, BY_ENTROPY))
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
    of = class_for(options.of, tree.schema.classes)
    if options.save:
        write_whole(options.save, pc.to_json(tree))
    if options.html:
        write_whole(options.html, pc.to_html(selection, of=of))

    source = shown(options.file or "German credit (H. Hofmann, UCI, CC BY 4.0)")
    sizes = f"{counted(train.sample_size, 'row')} to learn from, {test.sample_size:,} held out"
    read = what_was_read(data.columns().values(), data.remarks)
    trees = {"pruned tree": tree, "full tree": full, "always guessing": pc.truncate(tree, depth=0)}
    print(
        "\n".join([f"{source}: {sizes}", *read, target_line(data)]),
        "\n".join(scores(trees, test, options.metric)),
        pc.to_text(tree, limit=PRINTED_ROWS, of=of),
        pc.to_text(selection, limit=24),
        sep="\n\n",
    )
    if test.event is not None:
        print(f"\nThe leaves on held-out rows:\n{pc.survival_curves(tree, on=test)}")
    if tree.n_leaves < selection.best.n_leaves:
        print(f"That step was then pruned to {counted(tree.n_leaves, 'leaf', 'leaves')}.")


def _wants_entropy(data: pc.Dataset, options: Namespace) -> bool:
    """Gini's cost prunes away the groups in which a rare class is less rare."""
    totals = data.class_totals() or ()
    is_rare = len(totals) == 2 and min(totals) < RARE * sum(totals)
    return is_rare and not given_flags(options, ("method", "criterion", "priors"))


def _grower(options: Namespace, classes: tuple[Any, ...]) -> Callable[[pc.Dataset], pc.Tree]:
    given = {name: value for name in FOR_CART if (value := vars(options)[name]) is not None}
    if "monotone" in given:
        given["of"] = class_for(options.of, classes)
    if given and options.method != "cart":
        raise ValueError(f"{given_flags(options, given)[0]} is for --method cart")
    if "max_features" in given:
        given["seed"] = options.seed
    grower: Callable[[pc.Dataset], pc.Tree] = getattr(pc, options.method)(**given)
    return grower


def _read(options: Namespace) -> pc.Dataset:
    columns = ["target", "names", "drop", "categorical", "numeric", "weights", "counts", "groups"]
    passed = [*columns, "ordered", "exposure", "event", "task", "drop_missing_target"]
    if options.file is None:
        for flag in given_flags(options, passed)[:1]:
            raise ValueError(f"{flag} needs a FILE to read")
        return pc.datasets.credit()
    if options.target is None:
        raise ValueError("name the column to predict with --target")
    given = {name: vars(options)[name] for name in (*passed, *NOTATION, "encoding")}
    given["ordered"] = dict(options.ordered)
    if options.criterion and not options.task:
        given["task"] = "classification" if options.criterion in IMPURITIES else "regression"
    data: pc.Dataset = pc.read_csv(options.file, **given)
    return without_identifiers(
        data, keep=[*options.categorical, *options.numeric, *(options.monotone or ())]
    )
