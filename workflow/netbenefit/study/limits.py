"""Every stated limit. Each is far above what a real study needs; input past one is refused."""

STUDY_FILE_BYTES = 200_000
STUDY_NESTING = 12
STUDY_VALUES = 50_000
"""Keys and values in a study, counting those that a YAML alias repeats."""

MODELS = 20
CUTOFFS = 10
LEVELS = 12
DECISIONS = 12
SCENARIOS = 12
THRESHOLDS = 25
SUBGROUPS = 20
REPLICATES = 100_000
NAME_CHARACTERS = 60

TERMS = 500
EXPRESSION_CHARACTERS = 1_000
EXPRESSION_NESTING = 40
