//! Stopping a call from outside it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Stops counts from another thread, or from a callback. Cancelling a clone cancels them all.
///
/// ```
/// use queens::{CancelToken, Error, Options};
///
/// let token = CancelToken::new();
/// let options = Options::new().cancel_token(token.clone()).on_progress(move |_| token.cancel());
/// assert!(matches!(queens::count(22, &options), Err(Error::Unfinished(_))));
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// Creates a token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every call that uses the token, now and later.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Returns whether the token has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// Creates a token that is cancelled whenever the flag is true. A signal handler can set the flag.
impl From<Arc<AtomicBool>> for CancelToken {
    fn from(flag: Arc<AtomicBool>) -> Self {
        Self(flag)
    }
}
