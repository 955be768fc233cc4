"""One module per figure: a dataset in, a Matplotlib figure out."""
