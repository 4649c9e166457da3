"""A report in any format, including those that embed figures."""
