//! Keeping the process's signal handlers while a driver starts.
//!
//! Drivers that compile with LLVM put its handlers in the place of the process's, once. Those swallow the signals
//! with which a scheduler warns a job, so the job would be killed and not stopped.
#![allow(unsafe_code)]

use std::sync::{Arc, Mutex, PoisonError, Weak};

/// Those that are being kept now. Devices start at the same time, and only the first sees the process's own.
static KEPT: Mutex<Weak<Vec<system::Handler>>> = Mutex::new(Weak::new());

/// The handlers of the signals that stop a process. They are restored when this is dropped.
pub(crate) struct SignalHandlers(Arc<Vec<system::Handler>>);

impl SignalHandlers {
    /// Notes the handlers as they are.
    pub(crate) fn keep() -> Self {
        let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        let handlers = kept.upgrade().unwrap_or_else(|| Arc::new(system::handlers()));
        *kept = Arc::downgrade(&handlers);
        Self(handlers)
    }

    /// Puts them back.
    pub(crate) fn restore(&self) {
        self.0.iter().for_each(system::restore);
    }
}

impl Drop for SignalHandlers {
    fn drop(&mut self) {
        self.restore();
    }
}

#[cfg(unix)]
mod system {
    use std::mem::MaybeUninit;
    use std::ptr::{null, null_mut};

    use nix::libc::{
        self, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ, c_int,
    };

    pub(super) type Handler = (c_int, libc::sigaction);

    pub(super) fn handlers() -> Vec<Handler> {
        let handler = |signal: c_int| {
            let mut action = MaybeUninit::zeroed();
            // SAFETY: this only reads the action, and zeros are a valid one.
            unsafe {
                (libc::sigaction(signal, null(), action.as_mut_ptr()) == 0)
                    .then(|| (signal, action.assume_init()))
            }
        };
        [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ]
            .into_iter()
            .filter_map(handler)
            .collect()
    }

    pub(super) fn restore((signal, action): &Handler) {
        // SAFETY: the process itself had chosen that action for that signal.
        unsafe { libc::sigaction(*signal, action, null_mut()) };
    }
}

/// Other systems have no such handlers.
#[cfg(not(unix))]
mod system {
    pub(super) type Handler = ();

    pub(super) fn handlers() -> Vec<Handler> {
        Vec::new()
    }

    pub(super) fn restore(_: &Handler) {}
}
