"""Statistics on arrays, with no knowledge of tables, files or the study.

A measure is prepared once, which sorts its data, and is then called with weights of shape rows by
replicates. The replicates are the last axis of every result.
"""
