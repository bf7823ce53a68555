//! Each format, through the public interface.

mod agreement;
mod booksim;
mod configs;
mod graphs;
mod matrix;
mod message_list;
mod routing_table;
mod support;
