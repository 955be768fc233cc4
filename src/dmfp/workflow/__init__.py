"""What Snakemake needs from the package: job entry points and code fingerprints."""
