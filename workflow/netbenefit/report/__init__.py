"""From the study and its results to figures, tables and documents. It never sees a patient."""
