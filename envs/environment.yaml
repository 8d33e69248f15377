# The programs. Python's packages come from PyPI, at the versions in constraints.txt.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - quarto=1.9.38
