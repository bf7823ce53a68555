//! The uses of the stash, one in each file, and the two parts that some of them share.

mod collectives;
mod congestion;
mod custody;
mod deadlock_recovery;
mod lhrp;
mod none;
mod retransmission;
mod schedule;
mod srp;
