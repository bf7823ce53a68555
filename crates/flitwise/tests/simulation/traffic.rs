//! Patterns, sizes and the kinds of job.
