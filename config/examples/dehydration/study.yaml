# SIMULATED patients, not for clinical use. The design is that of Quintana 2025.
status: final
study:
  title: Clinical utility of a five-sign model for dehydration severity, in simulated patients with acute diarrhoea
  validation: apparent
  keywords: [dehydration, ordinal outcomes, simulation, decision curve analysis]
  simulated: true
  text: text
data:
  path: cohort.csv
  id: id
  characteristics: [skin_pinch, eyes, breathing, urine, pulse]
  labels: {urine: Urine output, pulse: Radial pulse}
outcome:
  type: ordinal
  column: dehydration
  label: dehydration severity
  levels: [none, some, severe]
models:
  signs:
    label: five-sign model
    equation:
      family: cumulative
      cutpoints: [0.29, 4.08]
      terms:
        skin_pinch == 'slow': 0.68
        skin_pinch == 'very slow': 1.34
        eyes == 'sunken': 0.60
        breathing == 'deep': 0.58
        urine == 'decreased': 0.29
        urine == 'minimal': 0.58
        pulse == 'decreased': 0.44
        pulse == 'absent': 1.07
      check:
        values: {skin_pinch: slow, eyes: sunken, breathing: normal, urine: decreased, pulse: decreased}
        probabilities: {none: 0.152, some: 0.736, severe: 0.112}
  rule:
    label: sign-counting rule
    class: rule
decisions:
  severe:
    label: severe dehydration
    action: give intravenous fluids
    positive: [severe]
    range: [0.05, 0.15]
    rationale: The range is that of Quintana and colleagues, and here is illustrative.
    prespecified: true
  any:
    label: any dehydration
    action: start rehydration
    positive: [some, severe]
    range: [0.60, 0.80]
    rationale: This range is theirs too.
    prespecified: true
scenarios:
  central: {severe: {normal: [0.10, 0.025]}, any: {normal: [0.70, 0.05]}}
  lower: {severe: {normal: [0.07, 0.01]}, any: {normal: [0.65, 0.01]}}
  higher: {severe: {normal: [0.12, 0.02]}, any: {normal: [0.75, 0.02]}}
importance: {severe: 20, any: 10}
