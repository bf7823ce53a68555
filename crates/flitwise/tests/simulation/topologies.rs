//! The families of topologies and their routings.
