# Competing risks, on real patients. The range is illustrative.
status: final
study:
  title: Temporal validation of two models for circulatory death in adults aged 50 or over
  validation: temporal
  keywords: [circulatory disease, prognosis, competing risks, decision curve analysis]
  text: text
data:
  path: cohort.csv
  id: id
  development: development.csv
  excluded_before: {"sampled in 1995 or 1996, used to develop the models": 4766}
  characteristics: [age, light_chains, sex]
  labels:
    age: Age, years
    light_chains: Free light chains, kappa plus lambda
outcome:
  type: survival
  label: circulatory death
  column: status
  event: circulatory
  competing: [other]
  censored: alive
  time: years
  horizon: 10
  unit: years
models:
  basic: {label: age and sex model, risk: basic}
  marker: {label: light-chain model, risk: marker}
decisions:
  prevention:
    action: offer preventive treatment
    range: [0.05, 0.20]
    thresholds: [0.05, 0.10, 0.20]
    rationale: The range is illustrative, and was not obtained from clinicians or patients.
    prespecified: false
