//! Preserving the process's signal handlers while a driver starts.
//!
//! A driver that compiles with LLVM replaces the process's handlers with LLVM's, once. LLVM's
//! handlers swallow the signals with which a scheduler warns a job, so the job would be killed
//! before it could stop cleanly.
#![allow(unsafe_code)]

use std::sync::{Arc, Mutex, PoisonError, Weak};

/// The handlers that are currently saved, if any. Several devices may start at once, and they share
/// this copy because only the first is sure to see the process's own handlers.
static SAVED: Mutex<Weak<Vec<system::Handler>>> = Mutex::new(Weak::new());

/// The saved handlers of the signals that stop a process. Dropping this value restores them.
pub(crate) struct SignalHandlers(Arc<Vec<system::Handler>>);

impl SignalHandlers {
    /// Saves the current handlers, or shares the copy that another thread has already saved.
    pub(crate) fn keep() -> Self {
        let mut saved = SAVED.lock().unwrap_or_else(PoisonError::into_inner);
        let handlers = saved.upgrade().unwrap_or_else(|| Arc::new(system::handlers()));
        *saved = Arc::downgrade(&handlers);
        Self(handlers)
    }

    /// Reinstalls the saved handlers.
    pub(crate) fn restore(&self) {
        for handler in self.0.iter() {
            system::restore(handler);
        }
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
            // SAFETY: with a null new action, `sigaction` only reports the current one. All zeros
            // are a valid `sigaction`.
            unsafe {
                let status = libc::sigaction(signal, null(), action.as_mut_ptr());
                (status == 0).then(|| (signal, action.assume_init()))
            }
        };
        [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ]
            .into_iter()
            .filter_map(handler)
            .collect()
    }

    pub(super) fn restore((signal, action): &Handler) {
        // SAFETY: the process itself had installed this action for this signal.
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
