//! The words on stdin, as they arrive.
//!
//! An online judge may wait for each answer before it sends more, so a separate thread reads the
//! input. That thread reports when it has run out of input. A timeout alone would mistake a thread
//! that a busy machine has delayed for a judge that is waiting.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::{Duration, Instant};

use queens::board::{self, ReadError};

use super::text::Source;
use crate::cli::failure::Outcome;

/// The longest wait for words that are known to be on their way.
const LONGEST_DELAY: Duration = Duration::from_secs(10);

/// A word's line number and text, or the error that ended the input.
pub type Word = Result<(u64, String), ReadError>;

/// What the reading thread sends.
enum Event {
    Word(Word),
    /// The thread has read all the input that has arrived.
    RanOut,
}

/// The receiving end of the thread that reads stdin.
pub struct Arrivals {
    events: Receiver<Event>,
    has_run_out: bool,
}

impl Arrivals {
    /// Starts the reading thread.
    pub fn on_stdin() -> Outcome<Self> {
        let stdin = Source::new(None);
        let (sender, events) = mpsc::sync_channel(1024);
        let text = stdin.text_of(WatchedStdin { sender: sender.clone(), may_wait: true })?;
        let read =
            move || board::read_words(text).try_for_each(|word| sender.send(Event::Word(word)));
        std::thread::Builder::new().spawn(read).map_err(|error| stdin.unusable(error))?;
        Ok(Self { events, has_run_out: false })
    }

    /// Waits for the next word. Returns `None` at the end of the input.
    pub fn wait_for_word(&mut self) -> Option<Word> {
        self.first_word(|events| events.recv().ok())
    }

    /// Returns the next word, unless the input ends or stays empty for the length of `pause`.
    pub fn next_within(&mut self, pause: Duration) -> Option<Word> {
        if !self.has_run_out
            && let Event::Word(word) = self.events.recv_timeout(LONGEST_DELAY).ok()?
        {
            return Some(word);
        }
        self.has_run_out = true;
        let started = Instant::now();
        self.first_word(|events| events.recv_timeout(pause.checked_sub(started.elapsed())?).ok())
    }

    /// Calls `receive` until it gives a word or nothing.
    fn first_word(&mut self, receive: impl Fn(&Receiver<Event>) -> Option<Event>) -> Option<Word> {
        loop {
            if let Event::Word(word) = receive(&self.events)? {
                self.has_run_out = false;
                return Some(word);
            }
        }
    }
}

/// A reader of stdin that sends [`Event::RanOut`] before each read that may have to wait for an answer.
struct WatchedStdin {
    sender: SyncSender<Event>,
    /// Whether the sender may be waiting. It does not wait in the middle of a word, or after the end.
    may_wait: bool,
}

impl Read for WatchedStdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.may_wait {
            self.sender.send(Event::RanOut).map_err(|_| io::ErrorKind::BrokenPipe)?;
        }
        let len = io::stdin().read(buffer)?;
        self.may_wait = buffer[..len].last().is_some_and(|byte| !byte.is_ascii_alphanumeric());
        Ok(len)
    }
}
