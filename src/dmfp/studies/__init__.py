"""One module per study: settings in, a dataset out."""
