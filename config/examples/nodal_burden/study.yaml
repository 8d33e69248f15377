# An ordinal outcome, on real patients.
# The rule, ranges, scenario, importance and criteria are illustrative.
status: final
study:
  title: Temporal validation of two models for lymph node burden in women with breast cancer
  validation: temporal
  keywords: [breast cancer, lymph nodes, prediction models, decision curve analysis]
  text: text
data:
  path: cohort.csv
  id: id
  development: development.csv
  excluded_before: {"surgery up to 1988, used to develop the models": 1557}
  characteristics: [age, menopause, size, grade, er, pgr]
  labels:
    age: Age, years
    size: Tumour size, mm
    er: Oestrogen receptor, fmol/l
    pgr: Progesterone receptor, fmol/l
outcome:
  type: ordinal
  column: burden
  label: nodal burden
  levels: [none, low, high]
  level_labels: {none: no nodes, low: 1 to 3 nodes, high: 4 or more nodes}
models:
  basic:
    label: basic model
    probabilities: {none: basic_none, low: basic_low, high: basic_high}
  full:
    label: full model
    probabilities: {none: full_none, low: full_low, high: full_high}
  size_rule:
    label: size rule
    class: size_rule
decisions:
  high:
    label: high nodal burden
    action: order staging scans
    positive: [high]
    range: [0.15, 0.35]
    rationale: The range is illustrative, and was not obtained from clinicians or patients.
    prespecified: false
  any:
    label: any positive node
    action: take a needle biopsy of the axilla
    positive: [low, high]
    range: [0.35, 0.55]
    rationale: This range is illustrative too.
    prespecified: false
scenarios:
  central:
    high: {normal: [0.25, 0.05]}
    any: {normal: [0.45, 0.05]}
importance: {high: 20, any: 10}
acceptance:
  - {model: full, decision: high, metric: auroc, min: 0.65, judge: interval}
  - {model: full, decision: high, metric: oe_ratio, min: 0.9, max: 1.1, judge: interval}
  - {model: full, decision: high, metric: net_benefit, at: 0.25, comparator: best_default, min: 0, judge: interval}
  - {model: size_rule, decision: high, metric: sensitivity, min: 0.8, judge: estimate}
