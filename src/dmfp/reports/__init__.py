"""What the owner of a log reads, made from the NetCDF files of its analysis."""
