"""Evaluations and comparisons as Markdown tables, which also read well in a terminal."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import mean, stdev

from tabulate import tabulate

from tagger.domain.reports import Report, Result
from tagger.domain.taxonomy import Taxonomy
from tagger.domain.token_budget import LEAST_TEXT, TokenBudget

_MARKUP = re.compile(r"[\\|<>\[\]`*]")
Row = dict[str, object]


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def table(rows: Iterable[Row]) -> str:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.1f}"
        return f"{value:,}" if isinstance(value, int) else escaped(str(value))

    cells = [{name: cell(value) for name, value in row.items()} for row in rows]
    return str(tabulate(cells, "keys", "github", disable_numparse=True))


def taxonomy_statistics(taxonomy: Taxonomy, prompts: int) -> str:
    levels, children = (
        taxonomy.levels(),
        Counter(p for c in taxonomy.concepts.values() for p in c.parents),
    )
    by_level: list[Row] = [
        {
            "Level": number,
            "Concepts": len(ids),
            "With children": len(counts),
            "Children for each": float(mean(counts)) if counts else "",
        }
        for number, ids in enumerate(levels, 1)
        for counts in [[children[id_] for id_ in ids if id_ in children]]
    ]
    room: list[Row] = [
        {
            "Method": name,
            "Text tokens": budget.text if budget.text >= LEAST_TEXT else "no room",
            "Whole input": budget.tokens if budget.text >= LEAST_TEXT else "",
            "Arithmetic": budget.arithmetic,
        }
        for name, shared in [("dpt", False), ("hptd-paper", True)]
        for budget in [TokenBudget(len(levels), len(taxonomy.concepts), prompts, shared)]
    ]
    return f"## Taxonomy\n\n{table(by_level)}\n\n{table(room)}"


def evaluation_tables(report: Report, most_concepts: int | None) -> str:
    groups = [("all", report.measures, "", "")]
    levels = [(e.level, e.measures, e.concepts, e.mean_examples) for e in report.levels]
    overview: list[Row] = [
        {
            "Level": level,
            "Concepts": concepts,
            "Mean examples": examples,
            "Precision": measures.precision,
            "Recall": measures.recall,
            "Micro-F1": measures.micro_f1,
            "Macro-F1": measures.macro_f1,
        }
        for level, measures, concepts, examples in [*groups, *levels]
    ]
    ranking = table(
        {"k": e.k, "Precision": e.precision, "Recall": e.recall, "nDCG": e.ndcg}
        for e in report.at_k
    )
    calibration = "No tag has a confidence of 10% or more."
    if report.calibration_error is not None:
        calibration = f"Expected calibration error: {report.calibration_error:.3f}\n\n" + table(
            {
                "From": f"{each.lowest:.0%}",
                "Tags": each.tags,
                "Mean confidence": f"{each.confidence:.0%}",
                "Correct": f"{each.correct:.0%}",
            }
            for each in report.calibration
        )
    shown = report.concepts[:most_concepts]
    concepts = table(
        {
            "Concept": each.label,
            "Id": each.id,
            "Examples": each.examples,
            "In test": each.gold,
            "Selected": each.selected,
            "Precision": each.precision,
            "Recall": each.recall,
            "F1": each.f1,
        }
        for each in shown
    )
    some = f": the {len(shown)} most used of {len(report.concepts):,}" * (shown != report.concepts)
    return (
        f"{table(overview)}\n\n## The k most confident tags\n\n{ranking}\n\n"
        f"## Calibration\n\n{calibration}\n\n## Concepts{some}\n\n{concepts}"
    )


def by_variant(results: Sequence[Result]) -> tuple[str, list[tuple[dict[str, str], list[Result]]]]:
    """What all variants have in common; then what sets each apart, with its seeds' results."""
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(repr(result.variant), []).append(result)
    common = {
        name: values.pop() if values else ""
        for name in results[0].variant
        # HAN has no encoder, which need not keep the others' one in every row.
        for values in [
            {each.variant[name] for each in results} - {""}
            if name == "Encoder"
            else {each.variant[name] for each in results}
        ]
        if name != "Method" and len(values) < 2
    }
    described = " ".join(f"{name}: {value}." for name, value in common.items() if value)
    return described, [
        ({name: value for name, value in own[0].variant.items() if name not in common}, own)
        for own in groups.values()
    ]


def _spread(values: Iterable[float]) -> str:
    listed = list(values)
    return f"{mean(listed):.1f}" + (f" ± {stdev(listed):.1f}" if len(listed) > 1 else "")


def comparison_tables(results: Sequence[Result]) -> str:
    """For the results on one test set."""
    common, variants = by_variant(results)
    unused = any(each.measures.macro_f1 != each.measures.macro_f1_all for each in results)
    overall: list[Row] = []
    by_level: list[Row] = []
    for settings, own in variants:
        efforts = [each.effort for each in own if each.effort]
        overall.append(
            {
                **settings,
                "Seeds": len(own),
                "Micro-F1": _spread(each.measures.micro_f1 for each in own),
                "Macro-F1": _spread(each.measures.macro_f1 for each in own),
                **(
                    {"Macro-F1, all concepts": _spread(e.measures.macro_f1_all for e in own)}
                    if unused
                    else {}
                ),
                "Fine-tuning, s": round(mean(each.seconds for each in efforts)) if efforts else "",
                "Epochs": mean(each.epochs for each in efforts) if efforts else "",
                "Layers": efforts[0].layers or "" if efforts else "",
                "All training, s": round(mean(each.seconds for each in own)),
            }
        )
        by_level += (
            {
                **settings,
                "Level": level[0].level,
                "Mean examples": mean(each.mean_examples for each in level),
                "Micro-F1": _spread(each.measures.micro_f1 for each in level),
                "Macro-F1": _spread(each.measures.macro_f1 for each in level),
            }
            for level in zip(*(each.levels for each in own), strict=True)
        )
    return f"{escaped(common)}\n\n{table(overall)}\n\n{table(by_level)}"
