"""From the files that users have to one checked cohort."""
