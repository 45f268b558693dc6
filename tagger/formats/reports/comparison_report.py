"""Writes the tables of a comparison."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import mean, stdev

from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.domain.training.reports import Measures, VariantResult
from tagger.domain.training.token_budget import LEAST_TEXT, TokenBudget
from tagger.formats.reports.markdown import Row, escaped, table

VariantSettings = dict[str, str]


def taxonomy_statistics(taxonomy: Taxonomy, prompts: int) -> str:
    """Writes tables of a taxonomy's levels, and of the room that DPT and HPTD leave for text."""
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


def by_variant(
    results: Sequence[VariantResult],
) -> tuple[VariantSettings, list[tuple[VariantSettings, list[VariantResult]]]]:
    """Groups the results by variant.

    It returns what all variants have in common; then what sets each apart, with its seeds' results.
    """
    groups: dict[str, list[VariantResult]] = {}
    for result in results:
        groups.setdefault(repr(result.variant), []).append(result)
    values = {name: {each.variant[name] for each in results} for name in results[0].variant}
    values["Encoder"].discard("")  # HAN has none
    del values["Method"]
    common = {name: "".join(own) for name, own in values.items() if len(own) < 2}
    return common, [
        ({name: value for name, value in own[0].variant.items() if name not in common}, own)
        for own in groups.values()
    ]


def _spread(values: Iterable[float]) -> str:
    listed = list(values)
    return f"{mean(listed):.1f}" + (f" ± {stdev(listed):.1f}" if len(listed) > 1 else "")


def _training_cells(seeds: Sequence[VariantResult]) -> Row:
    efforts = [each.effort for each in seeds if each.effort]
    return {
        "All training, s": round(mean(each.seconds for each in seeds)),
        "Fine-tuning, s": round(mean(each.seconds for each in efforts)) if efforts else "",
        "Epochs": mean(each.epochs for each in efforts) if efforts else "",
        "Layers": efforts[0].layers if efforts else "",
    }


def comparison_tables(results: Sequence[VariantResult]) -> str:
    """Writes the tables of the results on one test set: overall, and by level."""
    common, variants = by_variant(results)
    columns = {"Micro-F1": "micro_f1", "Macro-F1": "macro_f1"}
    if any(each.measures.macro_f1 != each.measures.macro_f1_all for each in results):
        columns["Macro-F1, all concepts"] = "macro_f1_all"

    def f1_cells(seeds: Sequence[Measures]) -> Row:
        return {name: _spread(getattr(e, field) for e in seeds) for name, field in columns.items()}

    overall = table(
        {
            **settings,
            "Seeds": len(own),
            **f1_cells([e.measures for e in own]),
            **_training_cells(own),
        }
        for settings, own in variants
    )
    by_level = table(
        {
            **settings,
            "Level": seeds[0].level,
            "Mean examples": mean(each.mean_examples for each in seeds),
            **f1_cells([each.measures for each in seeds]),
        }
        for settings, own in variants
        for seeds in zip(*(each.levels for each in own), strict=True)
    )
    described = " ".join(f"{name}: {value}." for name, value in common.items() if value)
    return f"{escaped(described)}\n\n{overall}\n\n{by_level}"
