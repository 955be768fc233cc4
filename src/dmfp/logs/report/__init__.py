"""The summary, tables, figures and page that describe the analysis of a log."""
