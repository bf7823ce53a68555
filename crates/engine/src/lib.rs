//! A conservative parallel simulation kernel that knows no network model.
//!
//! A model is a set of [`Site`]s joined by [`Link`]s. Sites affect each other only by messages,
//! and a message takes at least its link's lookahead, so a site may run ahead by that much while
//! its state sits in cache. [`Engine::advance`] runs every site up to a given time.
//!
//! # Guarantees
//!
//! - A site holds every message that is due before `until` when it is asked to run to `until`.
//! - Messages from one site arrive in the order in which it sent them.
//! - Signals are handed over by time, then sender, then order of sending.
//!
//! How early a message arrives, and how the messages of different senders interleave, depend on
//! the windows and threads. A site that acts on neither gives the same results under any
//! [`Schedule`].

mod barrier;
mod bits;
mod calendar;
mod divisor;
mod engine;
mod exchange;
mod list;
mod parallel;
mod partition;
mod post;
mod prefetch;
mod random;
mod schedule;
mod sharing;
mod table;
mod time;
mod violation;
mod wheel;

pub use bits::{Bits, Mask, RoundRobin};
pub use calendar::{Booking, Calendar, Ring};
pub use divisor::Divisor;
pub use engine::{Effort, Engine, Outcome};
pub use list::{List, Writer};
pub use partition::{Outlook, Site};
pub use post::{Inbox, Messages, Post};
pub use prefetch::{prefetch, stream_in};
pub use random::{Seed, Stream};
pub use schedule::{Link, Schedule, runs};
pub use table::Table;
pub use time::{Clock, Ticks};
pub use violation::Violation;
pub use wheel::{Due, Stages, Wheel};
