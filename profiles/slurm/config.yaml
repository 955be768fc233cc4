# snakemake --profile profiles/slurm; needs the `slurm` extra. See docs/cluster.md.
executor: slurm
jobs: 100
latency-wait: 60
keep-going: true
# Works without accounting. Where sacct works, --slurm-status-command sacct is more reliable.
slurm-status-command: squeue
# Memory and time come from the config's `jobs` block.
# default-resources:
#   slurm_account: my_project
#   slurm_partition: short
