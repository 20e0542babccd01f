"""Whether a network's numbers are those of the table that it learned."""

from synnet.network import Network


def scaling_note(net: Network) -> str:
    """Return a sentence for the reader if the table's encoding scales any column, or else ""."""
    table = net.metadata.get("table")
    sides = [
        side
        for side, key in (("inputs", "inputs"), ("outputs", "targets"))
        if isinstance(table, dict) and _any_scaled(table.get(key))
    ]
    return f"The {' and '.join(sides)} are scaled, not in the table's units." if sides else ""


def _any_scaled(columns: object) -> bool:
    """A category has no scale, and a truth table keeps its 0 and 1."""
    return isinstance(columns, list) and any(
        isinstance(column, dict) and (column.get("centre", 0), column.get("scale", 1)) != (0, 1)
        for column in columns
    )
