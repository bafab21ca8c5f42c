"""The table of a source's events per class and part."""

from html import escape

from Orange.data import DiscreteVariable

from ...events.index import PART_NAMES

_MOST_CLASSES_SHOWN = 8


def counts_table(counts: dict[str, list[int]], target: DiscreteVariable | None) -> str:
    """HTML for the number of events per class and part."""
    rows = []
    for position, (label, numbers) in enumerate([*counts.items()][:_MOST_CLASSES_SHOWN]):
        dot = (
            "<font color='#{:02x}{:02x}{:02x}'>●</font> ".format(*target.colors[position])
            if target
            else ""
        )
        rows.append((dot + escape(label or "no target"), numbers))
    if len(counts) > 1:
        total = [sum(part) for part in zip(*counts.values(), strict=True)]
        rows.append(("all classes", total))
    head = "".join(f"<th align='right'>{part.title()}</th>" for part in PART_NAMES)
    body = "".join(
        f"<tr><td>{name}</td>{''.join(f'<td align=right>{n:,}</td>' for n in numbers)}</tr>"
        for name, numbers in rows
    )
    return f"<table width='100%' cellpadding='2'><tr><th></th>{head}</tr>{body}</table>"
