//! Running the `queens` binary as a user would.
#![cfg(feature = "cli")]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub const BINARY: &str = env!("CARGO_BIN_EXE_queens");

/// How a run ended.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    pub fn of(child: Child) -> Run {
        let output = child.wait_with_output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!err.contains("panicked"), "{err}");
        Run { code: output.status.code().unwrap_or(-1), out, err }
    }

    /// Stdout, once the run is known to have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{self:?}");
        self.out
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// Asserts the exit status, an empty stdout, and `words` on stderr, which it returns.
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

    /// The `*.journal` files of the folder `name`, in order, as paths from here.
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

    /// How many records the journal or the folder `name` has, if it exists.
    pub fn records(&self, name: &str) -> usize {
        if self.path(name).is_dir() {
            return self.journals(name).iter().map(|journal| self.records(journal)).sum();
        }
        let text = std::fs::read_to_string(self.path(name)).unwrap_or_default();
        text.split_inclusive('\n').filter(|line| is_record(line) && line.ends_with('\n')).count()
    }

    /// Waits until it has at least so many.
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

pub fn wait_until(event: &str, has_happened: impl Fn() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(120), "waited in vain for {event}");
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

/// Linux's letter for the state of the process `id`, if there is one.
pub fn state_of(id: &str) -> Option<char> {
    std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?.rsplit_once(") ")?.1.chars().next()
}

/// The commands that a message offers, as a script.
pub fn offered(message: &str) -> String {
    message.lines().filter(|line| line.starts_with("  ")).collect::<Vec<_>>().join("\n")
}

pub fn is_record(line: &str) -> bool {
    line.starts_with(|c: char| c.is_ascii_digit())
}

/// `journal` with `edit` applied to the words of each line after the header, under valid checksums.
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

/// `journal` with `change` added to its first record's value.
pub fn tampered(journal: &str, mut change: u128) -> String {
    edited(journal, |words| {
        if is_record(&words[0]) {
            words[1] =
                (words[1].parse::<u128>().unwrap() + std::mem::take(&mut change)).to_string();
        }
    })
}

/// `journal` with 8 added to every record of `chunk`, as a faulty machine would have written them.
pub fn forged(journal: &str, chunk: u64) -> String {
    edited(journal, |words| {
        let at = usize::from(words[0] == "audit");
        if words[at] == chunk.to_string() {
            words[at + 1] = (words[at + 1].parse::<u128>().unwrap() + 8).to_string();
        }
    })
}

/// A seeded source of numbers.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, end: u64) -> u64 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) % end
    }
}
