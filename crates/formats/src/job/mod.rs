//! Jobs that are read from files.

mod matrix;
mod matrix_layout;
pub mod message_csv;

use flitwise::ConfigError;
use flitwise::job::{Job, ListedMessage, Machine, MessageList};

/// The most messages in one file. They are all held in memory, at 24 bytes each.
const MAX_MESSAGES: usize = 50_000_000;

/// A file's messages, of which there must be some, and not too many.
struct Messages {
    list: MessageList,
    count: usize,
}

impl Messages {
    fn new(machine: &Machine) -> Self {
        Self { list: MessageList::new(machine), count: 0 }
    }

    fn push(&mut self, message: ListedMessage) -> Result<(), ConfigError> {
        self.count += 1;
        if self.count > MAX_MESSAGES {
            let problem = format!("the file holds more than {MAX_MESSAGES} messages");
            return Err(ConfigError::new("", problem, "replay a part of it"));
        }
        self.list.push(message)
    }

    fn into_job(self) -> Result<Box<dyn Job>, ConfigError> {
        if self.count == 0 {
            let fix = "check that this is the right file, and the whole of it";
            return Err(ConfigError::new("", "the file holds nothing to send", fix));
        }
        Ok(self.list.into_job())
    }
}
