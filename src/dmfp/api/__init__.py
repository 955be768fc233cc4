"""The public functions: they check arguments, call the mathematics and label the result."""
