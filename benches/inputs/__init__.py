"""The networks, programs and traces that the benchmarks run."""
