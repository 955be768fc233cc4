# Snakemake lets this profile override --profile, so it holds only what suits every run.
cores: all
rerun-incomplete: true
