"""visviva timed beside its peers, on one core; docs/speed.md holds the results."""
