"""From a cohort and its study to estimates. Every outcome type becomes binary problems here."""
