//! Failed self-checks.

use std::panic::{self, AssertUnwindSafe};

/// A broken invariant: a fault in a model, never in the user's input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("self-check failed: {0}")]
pub struct Violation(pub String);

impl Violation {
    /// Abandons the running window. Unwinding keeps error paths out of every hot function.
    #[cold]
    pub fn raise(self) -> ! {
        panic::resume_unwind(Box::new(self))
    }

    /// Runs `work`, and returns what it raised or the message with which it panicked.
    pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Self> {
        panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
            let text = payload.downcast_ref::<&str>().copied();
            let text = text.or(payload.downcast_ref::<String>().map(String::as_str));
            let raised = payload.downcast_ref::<Self>().cloned();
            raised.unwrap_or_else(|| Self(text.unwrap_or("a model panicked").to_owned()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_panic_becomes_a_violation_with_its_message() {
        let message = |work: fn()| Violation::catch(work).unwrap_err().0;
        assert_eq!(message(|| Violation("raised".into()).raise()), "raised");
        assert_eq!(message(|| panic!("plain")), "plain");
        assert_eq!(message(|| panic::panic_any("owned".to_owned())), "owned");
        assert_eq!(message(|| panic::panic_any(7)), "a model panicked");
        assert_eq!(Violation::catch(|| 7), Ok(7));
    }
}
