"""From flags or a settings file to the points to run."""
