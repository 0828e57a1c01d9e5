//! Helpers that run the `queens` binary as a user would, and that edit its journals.
#![cfg(feature = "cli")]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub const BINARY: &str = env!("CARGO_BIN_EXE_queens");

/// The exit status and the output of a process. The status is -1 if a signal killed it.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    /// Waits for `child` to end, and asserts that it did not panic.
    pub fn of(child: Child) -> Run {
        let output = child.wait_with_output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked"), "{err}");
        Run { code: output.status.code().unwrap_or(-1), out, err }
    }

    /// Asserts that the process succeeded, and returns its stdout.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{self:?}");
        self.out
    }

    /// Asserts that the process succeeded, and parses its stdout.
    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Asserts that the process exited with `code`, printed nothing on stdout, and printed `words`
    /// on stderr. Returns its stderr.
    #[track_caller]
    pub fn fails(self, code: i32, words: &str) -> String {
        assert!(self.code == code && self.out.is_empty() && self.err.contains(words), "{self:?}");
        self.err
    }
}

/// A scratch folder to run in.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    /// Returns the sorted paths of the `*.journal` files in the subfolder `name`.
    pub fn journals(&self, name: &str) -> Vec<String> {
        let names = std::fs::read_dir(self.path(name))
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().file_name());
        let mut paths: Vec<String> = names
            .map(|file| format!("{name}/{}", file.display()))
            .filter(|path| path.ends_with(".journal"))
            .collect();
        paths.sort();
        paths
    }

    fn spawn(&self, command: &mut Command) -> Child {
        command
            .current_dir(self.0.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    /// Starts `queens` with `args`, split as a shell would.
    pub fn start(&self, args: &str) -> Child {
        self.spawn(Command::new(BINARY).args(shlex::split(args).unwrap()))
    }

    pub fn run(&self, args: &str) -> Run {
        self.feed(args, b"")
    }

    /// Runs `queens` with `args`, and with `input` on its stdin.
    pub fn feed(&self, args: &str, input: &[u8]) -> Run {
        let mut child = self.start(args);
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            // The program may rightly end without reading it all.
            scope.spawn(move || stdin.write_all(input).ok());
            Run::of(child)
        })
    }

    /// Starts a shell script that has `queens` on its path.
    pub fn start_script(&self, script: &str) -> Child {
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        self.spawn(Command::new("bash").args(["-o", "pipefail", "-ec", script]).env("PATH", path))
    }

    pub fn script(&self, script: &str) -> Run {
        Run::of(self.start_script(script))
    }

    /// Returns the number of records in the journal or the folder `name`, or 0 if there is none.
    pub fn records(&self, name: &str) -> usize {
        if self.path(name).is_dir() {
            return self.journals(name).iter().map(|journal| self.records(journal)).sum();
        }
        let text = std::fs::read_to_string(self.path(name)).unwrap_or_default();
        text.split_inclusive('\n').filter(|line| is_record(line) && line.ends_with('\n')).count()
    }

    /// Returns the size in bytes of the journal `name`, or of the journals in the folder `name`.
    pub fn bytes(&self, name: &str) -> u64 {
        if self.path(name).is_dir() {
            return self.journals(name).iter().map(|journal| self.bytes(journal)).sum();
        }
        self.path(name).metadata().map_or(0, |file| file.len())
    }

    /// Kills `child` as soon as the journal or the folder `name` has grown to `bytes`, unless the
    /// child ends before that.
    pub fn kill_at_size(&self, mut child: Child, name: &str, bytes: u64) -> Run {
        wait_until(&format!("{bytes} bytes in {name}"), || {
            self.bytes(name) >= bytes || child.try_wait().unwrap().is_some()
        });
        child.kill().unwrap();
        Run::of(child)
    }

    /// Waits until the journal or the folder `name` has at least this many `records`.
    pub fn wait_for(&self, name: &str, records: usize) {
        wait_until(&format!("{records} records in {name}"), || self.records(name) >= records);
    }

    /// Waits until the file `name` has `words` in it.
    pub fn wait_for_words(&self, name: &str, words: &str) {
        wait_until(&format!("{words:?} in {name}"), || {
            std::fs::read_to_string(self.path(name)).is_ok_and(|text| text.contains(words))
        });
    }
}

/// Polls until `event` has happened, and fails the test after two minutes.
pub fn wait_until(event: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(120), "timed out waiting for {event}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

pub fn run(args: &str) -> Run {
    Folder::new().run(args)
}

pub fn feed(args: &str, input: impl AsRef<[u8]>) -> Run {
    Folder::new().feed(args, input.as_ref())
}

/// Sends a signal, which may take effect only after this has returned.
pub fn signal(child: &Child, name: &str) {
    let kill = format!("kill -s {name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

/// Returns Linux's letter for the state of the process `id`, if that process exists.
pub fn state_of(id: &str) -> Option<char> {
    std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?.rsplit_once(") ")?.1.chars().next()
}

/// Returns the commands that a message offers, which are its indented lines, as a script.
pub fn offered(message: &str) -> String {
    message.lines().filter(|line| line.starts_with("  ")).collect::<Vec<_>>().join("\n")
}

pub fn is_record(line: &str) -> bool {
    line.starts_with(|c: char| c.is_ascii_digit())
}

/// Applies `edit` to the words of each line of `journal` after the header, and gives each line a
/// valid checksum.
pub fn edited(journal: &str, mut edit: impl FnMut(&mut Vec<String>)) -> String {
    let (first, rest) = journal.split_once('\n').unwrap();
    let header = first.rsplit_once(' ').unwrap().0;
    let resealed = |line: &str| {
        let mut words = line.rsplit_once(' ').unwrap().0.split(' ').map(str::to_owned).collect();
        edit(&mut words);
        let body = words.join(" ");
        format!("{body} {:08x}\n", crc32fast::hash(format!("{header}\n{body}").as_bytes()))
    };
    format!("{first}\n{}", rest.lines().map(resealed).collect::<String>())
}

/// Returns `journal` with `change` added to its first record's value.
pub fn tampered(journal: &str, change: u128) -> String {
    let mut is_first = true;
    edited(journal, |words| {
        if is_first && is_record(&words[0]) {
            words[1] = (words[1].parse::<u128>().unwrap() + change).to_string();
            is_first = false;
        }
    })
}

/// Returns `journal` with 8 added to every record of `chunk`, as a faulty machine might write it.
pub fn forged(journal: &str, chunk: u64) -> String {
    edited(journal, |words| {
        let at = usize::from(words[0] == "audit");
        if words[at] == chunk.to_string() {
            words[at + 1] = (words[at + 1].parse::<u128>().unwrap() + 8).to_string();
        }
    })
}

/// A seeded source of pseudo-random numbers.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, end: u64) -> u64 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) % end
    }
}
