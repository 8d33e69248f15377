"""From findings, displays and the authors' text to finished documents."""
