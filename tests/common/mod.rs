//! Running the `queens` binary as a user would.
#![allow(dead_code, reason = "each test file uses some of these")]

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

    /// Waits until the file `name` has at least `lines` lines.
    pub fn wait_for(&self, name: &str, lines: usize) {
        let started = Instant::now();
        while std::fs::read_to_string(self.path(name)).unwrap_or_default().lines().count() < lines {
            assert!(started.elapsed() < Duration::from_secs(120), "{name} never had {lines} lines");
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

pub fn run(args: &str) -> Run {
    Folder::new().run(args)
}

pub fn feed(args: &str, input: impl AsRef<[u8]>) -> Run {
    Folder::new().feed(args, input.as_ref())
}
