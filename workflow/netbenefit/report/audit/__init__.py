"""What the audit folder says."""
