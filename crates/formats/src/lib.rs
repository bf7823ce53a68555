//! Readers of the files that users bring, and the writer of tables.
//!
//! [`load`] turns a config, whatever its format, into a checked [`flitwise::Plan`]. Linking
//! this crate also registers the models that are read from files: graphs, routing tables, matrices
//! and traces.
//!
//! ```
//! use flitwise_formats::{Source, load, parse_override};
//!
//! let toml = r#"
//!     network.topology = { kind = "mesh", shape = [4, 4] }
//!     jobs.main = { kind = "synthetic", load = 0.1 }
//! "#;
//! let source = Source::Text { label: "example".into(), toml: toml.into() };
//! let loaded = load(source, &[parse_override("seed=7")?])?;
//! assert_eq!(loaded.plan.config().seed, 7);
//! # Ok::<(), flitwise::ConfigError>(())
//! ```

mod booksim;
mod graph;
mod job;
mod json;
mod load;
mod overrides;
mod parquet;
mod routing_table;
mod table;
mod text;
mod toml;
mod trace;

pub use load::{Loaded, Source, load};
pub use overrides::parse_override;

pub use self::parquet::{ParquetFiles, to_parquet};
pub use self::toml::to_toml;
