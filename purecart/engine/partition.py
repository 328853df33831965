"""Dividing a node's samples, and each column's keys, among its children."""

from purecart.arrays import Array
from purecart.engine.compiler import jitable
from purecart.engine.sorted_index import POSITION, differ
from purecart.tree.split_table import UNKNOWN


@jitable
def weigh(samples: Array, children: Array, otherwise: int) -> int:
    """Gives `otherwise` to samples with no child, and scores each child by its weight.

    It returns how many samples still have none.
    """
    for child in children:
        child.score, child.count = 0.0, 0
    unknown = 0
    for sample in samples:
        sample.child = otherwise if sample.child == UNKNOWN else sample.child
        if sample.child == UNKNOWN:
            unknown += 1
        else:
            child = children[sample.child]
            child.score, child.count = child.score + sample.weight, child.count + 1
    return unknown


@jitable
def lay_out(children: Array, shared: int) -> int:
    """Puts the children end to end, each with a part of the shared samples; returns the end."""
    end = 0
    for child in children:
        child.count += shared * (child.score > 0)
        child.start, child.filled = end, 0
        end += child.count
    return end


@jitable
def move_samples(samples: Array, size: int, children: Array, moves: Array, spare: Array) -> None:
    """A sample with no child goes to every child, in proportion to their weights.

    `moves` gets each sample's destination and, at that place, the one of its next part.
    """
    destination, next_part, total = moves[0], moves[1], 0.0
    for child in children:
        total += child.score
    for i in range(size):
        spare[i] = samples[i]
    for i in range(size):
        sample, at = spare[i], -1
        is_shared = sample.child == UNKNOWN
        number = len(children) - 1 if is_shared else sample.child
        while number >= 0:
            child = children[number]
            if not is_shared or child.score > 0:
                next_part[child.start + child.filled], at = at, child.start + child.filled
                child.filled += 1
                samples[at] = sample
                samples[at].child = number
                samples[at].weight *= child.score / total if is_shared else 1.0
            number = number - 1 if is_shared else -1
        destination[i] = at


@jitable
def move_keys(
    keys: Array, samples: Array, size: int, children: Array, moves: Array, spare: Array
) -> None:
    """Keeps a column in order within each child, and points its keys at the moved samples."""
    destination, next_part = moves[0], moves[1]
    if not differ(keys[0], keys[size - 1]):  # the keys of a constant column are never followed
        for i in range(size, len(keys)):
            keys[i] = keys[0]
    elif len(children) == 2 and len(keys) == size:
        _move_two_ways(keys, destination, children[0].count, spare)
    else:
        for child in children:
            child.filled = 0
        for i in range(size):
            spare[i] = keys[i]
        for key in spare[:size]:
            at = destination[key & POSITION]
            while at >= 0:
                child = children[samples[at].child]
                keys[child.start + child.filled] = key & ~POSITION | at - child.start
                child.filled += 1
                at = next_part[at]


@jitable
def _move_two_ways(keys: Array, destination: Array, n_left: int, spare: Array) -> None:
    """Writes each key to both sides and keeps one, since a branch here could not be predicted."""
    left = right = 0
    for key in keys:
        at = destination[key & POSITION]
        moved = key & ~POSITION | at
        keys[left & POSITION], spare[right & POSITION] = moved, moved - n_left
        left += at < n_left
        right += at >= n_left
    rest = keys[n_left:]
    for i in range(len(rest)):
        rest[i] = spare[i]
