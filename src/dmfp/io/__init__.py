"""Files: logs, model tables and NetCDF."""
