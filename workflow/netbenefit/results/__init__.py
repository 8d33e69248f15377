"""What leaves the patient-level stages: estimates and binned summaries, never a patient."""
