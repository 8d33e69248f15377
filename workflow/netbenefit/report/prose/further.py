"""Updated models, the value of more data, and the precision achieved."""

from netbenefit.report import numbers
from netbenefit.report.findings import Findings
from netbenefit.report.labels import listed
from netbenefit.report.prose.phrases import known, opening, ranked, sentence, varied
from netbenefit.study.strategies import TREAT_ALL, TREAT_NONE


def updating(findings: Findings) -> list[str]:
    get, said = findings.estimates.get, []
    for decision in findings.study.decisions:
        rows = {
            f"for {findings.labels.in_text(s.name)}": get(
                "wauc_nb", s.name, decision, scenario="uniform", comparator=s.model
            )
            for s in findings.strategies
            if s.update
        }
        said.append(
            sentence(
                f"{opening(findings, decision)}after correction for optimism, the change in mean "
                "net "
                f"benefit from recalibration {varied(findings, 'wauc_nb', rows, difference=True)}"
            )
        )
    return [*said, "An updated model is a new model, and still needs evaluation in other data."]


def uncertainty(findings: Findings, decision: str) -> list[str]:
    get, x = findings.estimates.get, findings.featured_threshold(decision)
    names = [TREAT_NONE, TREAT_ALL, *findings.treating]
    leader = ranked({name: get("net_benefit", name, decision, x) for name in names})[0]
    share = numbers.estimate("p_best", get("p_best", leader, decision, x))
    said = [
        sentence(
            f"{opening(findings, decision)}at a threshold of {numbers.threshold(x)}, the share of "
            f"bootstrap replicates in which {findings.labels.in_text(leader)} remained the best "
            f"strategy was {share}"
        )
    ]
    rows = findings.estimates.rows("evpi", "", decision).dropna(subset="estimate")
    rows = rows[rows["x"].between(*findings.study.decisions[decision].range)]
    if rows.empty:
        return said
    at, value = rows.sort_values("estimate", kind="stable")[["x", "estimate"]].to_numpy()[-1]
    if value == 0:
        return [
            *said,
            "The expected value of perfect information was zero throughout the range, so more data "
            "of this kind are unlikely to change the choice.",
        ]
    whom = f"{findings.labels.unit}s" + " of these levels" * findings.study.is_conditional(decision)
    return [
        *said,
        f"The expected value of perfect information was largest at {numbers.threshold(at)}, where "
        f"it was {numbers.significant(value, most_decimals=8)}: more data could be worth at most "
        f"{numbers.significant(100_000 * value)} net true positives per 100,000 {whom}.",
    ]


def precision(findings: Findings, decision: str) -> list[str]:
    get, x, said = findings.estimates.get, findings.featured_threshold(decision), []
    size = findings.size(decision).n
    for index, model in enumerate(findings.giving("risk")):
        rows = {
            m: get(f"required_n_{m}", model, decision)
            for m in ("oe_ratio", "calibration_slope", "auroc")
        }
        rows = {f"the {numbers.metric_name(metric)}": row for metric, row in rows.items()}
        rows[f"standardized net benefit at {numbers.threshold(x)}"] = get(
            "required_n_standardized_net_benefit", model, decision, x
        )
        start, label = opening(findings, decision) * (index == 0), findings.labels.in_text(model)
        if not (needed := known(rows)):
            why = next(row.status for row in rows.values() if row)
            said.append(sentence(f"{start}the size needed for {label} was not estimable: {why}"))
            continue
        parts = [
            f"{verb} for {listed(items)}"
            for verb, enough in (("enough", True), ("too few", False))
            if (
                items := [
                    f"{k} ({numbers.count(r.estimate)} needed)"
                    for k, r in needed.items()
                    if (r.estimate <= size) == enough
                ]
            )
        ]
        have = numbers.counted(size, findings.labels.unit)
        said.append(
            sentence(
                f"{start}to assess {label} with the target precision, {have} were "
                f"{', but '.join(parts)}"
            )
        )
    return said
