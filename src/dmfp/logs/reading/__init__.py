"""From a user's table to a `Log`, and to the policies that are compared on it."""
