"""From records to medians, ratios, errors and verdicts."""
