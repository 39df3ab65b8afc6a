"""Results as Markdown, printed line by line as they come."""

TIME_UNITS = [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")]
RACE_COLUMNS = ("Case", "Ringside", "Peer", "Peer's", "Ratio", "Target")


def number(value: float) -> str:
    """To three digits."""
    return f"{float(f'{value:.3g}'):,g}"


def duration(seconds: float) -> str:
    size, unit = next((pair for pair in TIME_UNITS if seconds >= pair[0]), TIME_UNITS[-1])
    return f"{number(seconds / size)} {unit}"


def line(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def begin(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    line(*columns)
    print("|---" * len(columns) + "|")


def verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else '**not met**'}"


def versus(case: str, ours: float, peer: str, theirs: float, target: float | None = None) -> None:
    """A line under RACE_COLUMNS. The ratio is how many times as fast Ringside is."""
    line(case, duration(ours), peer, duration(theirs), f"{theirs / ours:.2f}×",
         verdict(f"{target:.2g}×", theirs / ours >= target) if target else "")
