# snakemake --profile profiles/slurm; needs the `slurm` extra. See docs/cluster.md.
executor: slurm
jobs: 100
latency-wait: 60
keep-going: true
# Works without accounting. Where sacct works, --slurm-status-command sacct is more reliable.
slurm-status-command: squeue
# Shards declare their own, from the config's `jobs` block.
default-resources:
  mem_mb: 4000
  runtime: 30
  # slurm_account: my_project
  # slurm_partition: short
