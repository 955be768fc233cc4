"""The one reader of tables, behind logs, model tables and policies."""
