"""Every table of the manuscript and its supplement, as plain text."""
