# A binary outcome, on real patients, with an equation, a score, subgroups and updating.
# It is a draft, to show the prompts. The range is illustrative.
study:
  title: Internal validation of a model for diabetes in Pima women
  validation: internal
  text: text
data:
  path: cohort.csv
  id: id
  development: development.csv
  characteristics: [age, glucose, bmi, pedigree]
  labels:
    age: Age, years
    glucose: Plasma glucose, mg/dl
    bmi: Body mass index, kg/m²
    pedigree: Diabetes pedigree function
    age_group: Age
    bmi_group: Body mass index
outcome:
  type: binary
  column: diabetes
  event: Yes
  label: diabetes
models:
  risk:
    label: risk model
    equation:
      family: logistic
      intercept: -17.135
      terms: {glucose: 0.0311, log(bmi): 2.791, pedigree: 1.7396, age: 0.0584}
      check: {values: {glucose: 120, bmi: 30, pedigree: 0.5, age: 40}, risk: 0.331}
  glucose:
    label: plasma glucose
    score: glucose
    higher_is: worse
    cutoffs: [140]
decisions:
  referral:
    action: refer to a diabetes clinic
    range: [0.10, 0.40]
    thresholds: [0.10, 0.20, 0.30, 0.40]
    rationale: The range is illustrative, and was not obtained from clinicians or patients.
    prespecified: false
subgroups: [age_group, bmi_group]
updating: [intercept, slope]
value_of_information: true
precision: {}
