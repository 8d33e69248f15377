"""Building in private and publishing: what the Snakefile, its jobs and the commands share.

Every job is a new process, so modules here import the heavy libraries only where they use them.
"""
