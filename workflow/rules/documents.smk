# These rules never see a patient, and take seconds whatever the cohort's size. So they stay on
# the machine that runs Snakemake, and a cluster's nodes need no Quarto.


rule figures:
    """Draw every figure."""
    localrule: True
    input:
        finished_estimates,
    output:
        receipt_of("figures"),
    threads: 1
    resources:
        mem_mb=1000,
    shell:
        JOB


checkpoint compose:
    """Make the tables, and fill the Jinja templates to give each document's Quarto source."""
    localrule: True
    input:
        finished_estimates,
    output:
        receipt_of("compose"),
    threads: 1
    resources:
        mem_mb=1000,
    shell:
        JOB


rule render:
    """Render one document in one format with Quarto."""
    localrule: True
    input:
        lambda wildcards: receipts(builds.compose, builds.figures),
    output:
        receipt_of("render"),
    threads: 1
    resources:
        mem_mb=1000,
    shell:
        JOB


def finished_documents(wildcards):
    with stopping_plainly():
        builds.quarto_version  # A missing Quarto stops the run now, not after the bootstrap.
    estimates = finished_estimates(wildcards)
    wait_for(checkpoints.compose, builds.compose)
    return estimates + receipts(builds.figures, builds.compose, *builds.renders)
