//! Routing on any graph, and links of their own rate.
