"""Running the commands as a user does, and reading the documents that they write."""

import os
import subprocess
import sys

import docx
import pypdf
from bs4 import BeautifulSoup

from netbenefit.pipeline.digests import folder_hashes
from netbenefit.resources import ROOT

ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT / "workflow")}


def command(*arguments, status=0, module="netbenefit", **options):
    """What it printed."""
    words = [sys.executable, "-m", module, *map(str, arguments)]
    run = subprocess.run(words, **{"env": ENVIRONMENT} | options, capture_output=True, text=True)
    printed = run.stdout + run.stderr
    assert run.returncode == status, printed
    assert "Traceback" not in printed, printed
    return printed


def public_files(output):
    hashes = folder_hashes(output)
    return {name: sha for name, sha in hashes.items() if not name.startswith("private/")}


def text_of(path):
    if path.suffix == ".html":
        text = BeautifulSoup(path.read_bytes(), "html.parser").main.get_text()
    elif path.suffix == ".docx":
        paragraphs = docx.Document(path).element.body.xpath(".//w:p")
        text = " ".join(paragraph.text for paragraph in paragraphs)
    else:
        text = " ".join(page.extract_text() for page in pypdf.PdfReader(path).pages)
    return " ".join(text.split())
