"""Times purecart beside its peers: python -m tests.benchmarks [GROUP ...]"""

import sys

from tests.benchmarks import accuracy, features, jobs, processes

JOBS = vars(jobs) | vars(accuracy) | vars(features) | vars(processes)


def span(seconds):
    if seconds == float("inf"):
        return "timed out"
    scale, unit = (1, "s") if seconds >= 0.1 else (1e3, "ms") if seconds >= 1e-4 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"


def times_as_fast(ratio):
    return f"{ratio:.{2 if ratio < 0.2 else 0 if ratio > 20 else 1}f}×"


def as_times(name, *times):
    return name, *(span(each) if each else "" for each in times)


def beside_peers(name, ours, theirs):
    ranked = sorted((seconds, peer) for peer, seconds in theirs.items() if seconds)
    times = ", ".join(f"{peer} {span(seconds)}" for seconds, peer in ranked)
    ratios = [ranked[0][0] if ranked else None, theirs.get("scikit-learn")]
    return (
        name,
        span(ours),
        times,
        *(times_as_fast(seconds / ours) if seconds else "" for seconds in ratios),
    )


COMPARED = (
    ("Job", "purecart", "Peers, fastest first", "On the fastest", "On scikit-learn"),
    beside_peers,
)
GROUPS = dict.fromkeys(
    [
        "everyday_fit",
        "everyday_cart",
        "real",
        "grow",
        "shapes",
        "methods",
        "kinds",
        "path",
        "predict",
        "frames",
        "start_up",
        "scripts",
    ],
    COMPARED,
) | {
    "scale": (
        ("Table", "Time", "Peak memory beyond the input", "÷ input"),
        lambda name, seconds, peak, size: (
            name,
            span(seconds),
            f"{peak / 1e6:,.0f} MB",
            f"{peak / size:.1f}",
        ),
    ),
    "interfaces": (
        ("Table", "`cart`", "As a stage", "Estimator", "scikit-learn", "`fit`", "The command"),
        as_times,
    ),
    "features": (("Job", "births14", "nassCDS"), as_times),
    "monotone": (("Table", "scikit-learn", "`cart`", "`fit`"), lambda *cells: cells),
    "rare_classes": (("Table", "Share", "Gini", "Entropy"), lambda *cells: cells),
    "distil": (
        (
            "Mean score",
            "`fit`",
            "`distil`",
            "Forest",
            "Gap closed",
            "Leaves",
            "Points: mean, worst",
            "At 12 leaves",
        ),
        lambda *cells: cells,
    ),
    "explorer": (
        ("Steps", "Median", "Slowest"),
        as_times,
    ),
    "transforms": (
        ("Job", "199 nodes", "199,999 nodes"),
        as_times,
    ),
}

if __name__ == "__main__":
    for group in sys.argv[1:] or GROUPS:
        header, row = GROUPS[group]
        print(f"\n{group}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
        for result in JOBS[group]():
            print(f"| {' | '.join(row(*result))} |", flush=True)
