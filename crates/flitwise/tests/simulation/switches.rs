//! Switch models and their parts.
