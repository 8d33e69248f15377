# A time to event, on real patients, with Cox equations.
# The range is illustrative.
status: final
study:
  title: External validation of two models for recurrence or death after surgery for node-positive breast cancer
  validation: external
  keywords: [breast cancer, prognosis, censoring, decision curve analysis]
  text: text
data:
  path: cohort.csv
  id: id
  development: development.csv
  excluded_before: {incomplete prognostic variables: 34}
  characteristics: [age, size, nodes, pgr, grade, hormones]
  labels:
    age: Age, years
    size: Tumour size, mm
    nodes: Positive lymph nodes
    pgr: Progesterone receptor, fmol/l
    hormones: Hormonal therapy
outcome:
  type: survival
  label: recurrence or death
  column: status
  event: 1
  censored: 0
  time: years
  horizon: 5
  unit: years
models:
  basic:
    label: basic model
    equation:
      family: cox
      baseline_survival: 0.8038055765
      terms:
        20 < size <= 50: 0.3418422896
        size > 50: 0.5735549074
        min(nodes, 19): 0.3039651182
        rcs(min(nodes, 19), [0, 1, 9], 1): -0.8111669351
        grade == 3: 0.3617100718
      check: {values: {size: 30, nodes: 3, grade: 3}, risk: 0.600}
  with_pgr:
    label: receptor model
    equation:
      family: cox
      baseline_survival: 0.7604948847
      terms:
        20 < size <= 50: 0.3204484779
        size > 50: 0.5541859815
        min(nodes, 19): 0.3049933052
        rcs(min(nodes, 19), [0, 1, 9], 1): -0.8198175482
        grade == 3: 0.3051894997
        min(pgr, 1360): -0.002930416561
        rcs(min(pgr, 1360), [0, 41, 486], 1): 0.01267240869
      check: {values: {size: 30, nodes: 3, grade: 3, pgr: 50}, risk: 0.604}
decisions:
  treatment:
    action: intensify adjuvant treatment
    range: [0.25, 0.55]
    rationale: The range is illustrative, and was not obtained from clinicians or patients.
    prespecified: false
