# Snakemake lowers this to the cores that it has. Results are the same for any number.
THREADS = 8


def share_of(wildcards):
    return builds.bootstraps[Path("build", f"bootstrap-{wildcards.digest}")]


rule bootstrap:
    """One share of a large study's replicates."""
    input:
        ingested,
    output:
        receipt_of("bootstrap"),
    threads: THREADS
    resources:
        mem_mb=lambda wildcards, attempt: attempt * share_of(wildcards).memory_mb,
        runtime=lambda wildcards, attempt: attempt * share_of(wildcards).minutes,
    shell:
        JOB


rule estimate:
    """Every estimate and interval. It draws a small study's replicates itself."""
    input:
        lambda wildcards: ingested(wildcards) + receipts(*builds.bootstraps),
    output:
        receipt_of("estimate"),
    threads: THREADS
    resources:
        mem_mb=lambda wildcards, attempt: attempt * (1000 + builds.shares[0].memory_mb),
        runtime=lambda wildcards, attempt: attempt * (30 + builds.shares[0].minutes),
    shell:
        JOB


def finished_estimates(wildcards):
    return ingested(wildcards) + receipts(builds.estimate)
