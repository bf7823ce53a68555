//! Models for Flitwise. Each is one file: its settings, its behaviour and a `register!` line.

mod clockwise;
mod ring;
mod shortest_first;

flitwise_python::plugin!(ring_models);
