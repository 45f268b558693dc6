"""Writes the tables of one model's evaluation."""

from tagger.domain.training.reports import Evaluation
from tagger.formats.reports.markdown import Row, table


def evaluation_tables(report: Evaluation, most_concepts: int | None) -> str:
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
