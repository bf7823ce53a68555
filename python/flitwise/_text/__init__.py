"""What users type: `values` and ranges, `names`, and choices among a sweep's `variables`."""
