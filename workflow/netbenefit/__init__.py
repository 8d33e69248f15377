"""From a cohort and the predictions of clinical models to a validation manuscript."""
