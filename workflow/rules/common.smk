from netbenefit.pipeline.builds import RECEIPT
from netbenefit.pipeline.snakefile import stopping_plainly

# Every rule runs this. A `script:` would import Snakemake again in each job.
COMMAND = [sys.executable, str(Path(workflow.basedir, "workflow/scripts/job.py")), str(builds.plan.path)]
JOB = "{COMMAND:q} {rule} {threads} {output}"


wildcard_constraints:
    digest="[0-9a-f]+",


def receipt_of(stage):
    return f"build/{stage}-{{digest}}/{RECEIPT}"


def receipts(*folders):
    """Builds as a rule's input. Their names cover their contents, so their dates don't count."""
    return [ancient(str(folder / RECEIPT)) for folder in folders]


def wait_for(stage, build):
    """Put off the calling function until the build exists, as later names depend on it."""
    stage.get(digest=build.name.partition("-")[2])
