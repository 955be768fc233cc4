name: dmfp
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pip
  # Snakemake is not on conda-forge, so all else comes from the same pins as `make` uses.
  - pip:
      - -r requirements/run.txt
      - -e .
