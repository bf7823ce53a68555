//! Each format, through the public interface.

mod agreement;
mod as_saved;
mod booksim;
mod chakra;
mod configs;
mod dumpi;
mod goal;
mod graphs;
mod htsim;
mod limits;
mod matrix;
mod message_list;
#[path = "../../../../fuzz/rust/readers.rs"]
mod readers;
mod real_traces;
mod routing_table;
mod seeds;
mod support;
mod traces;
