def memory_to_read(wildcards, attempt):
    megabytes = sum(Path(path).stat().st_size for path in builds.plan.data) / 1e6
    return round(attempt * (1000 + 15 * megabytes))


checkpoint ingest:
    """Read and check the cohort, load or compute its predictions, and share out the bootstrap."""
    output:
        receipt_of("ingest"),
    threads: 1
    resources:
        mem_mb=memory_to_read,
        runtime=60,
    shell:
        JOB


def ingested(wildcards):
    wait_for(checkpoints.ingest, builds.ingest)
    return receipts(builds.ingest)
