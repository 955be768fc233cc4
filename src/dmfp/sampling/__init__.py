"""Drawing MDPs from a belief, and streaming statistics of their values."""
