//! The results of `self-test` and `crosscheck`, which are saved in a count's folder for `report`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::args::flags::{self, NoHost};
use super::failure::{Failure, Outcome};
use super::output::{file, units};
use super::terminal::warn;

/// The flags that save the result of a check.
#[derive(clap::Args)]
pub struct CheckFlags {
    /// Save the result in this folder of a count, where `report` finds it. Nothing is saved if the
    /// check is stopped early
    #[arg(long, visible_alias = "record", value_name = "DIR", value_parser = flags::checkpoint())]
    checkpoint: Option<PathBuf>,
    #[command(flatten)]
    host: NoHost,
}

/// The result of one check of one machine. A `*.check` file holds it as JSON.
#[derive(Serialize, Deserialize)]
pub struct MachineCheck {
    /// The command that was run, such as `self-test --large`.
    pub command: String,
    /// `passed`, `failed`, or `not compared` if there is no published value to compare with.
    pub result: String,
    pub host: Option<String>,
    pub cpu: String,
    pub release: String,
    pub commit: String,
    pub time: Option<String>,
}

impl CheckFlags {
    /// Creates the folder, so that an unusable path is reported before the work starts.
    pub fn create_folder(&self) -> Outcome {
        let Some(folder) = &self.checkpoint else { return Ok(()) };
        fs::create_dir_all(folder).map_err(|error| {
            Failure::Unusable(format!("cannot use {} as a folder: {error}", folder.display()))
        })
    }

    /// Saves the result of `command`, if a folder was given. `passed` is `None` if the command had
    /// nothing to compare its value with.
    pub fn save(&self, command: String, passed: Option<bool>) -> Outcome {
        let Some(folder) = &self.checkpoint else { return Ok(()) };
        let name = command.split(' ').next().unwrap_or_default();
        let path = folder.join(format!("{name}-{}.check", queens::runs::RunId::random()));
        let result = match passed {
            Some(true) => "passed",
            Some(false) => "failed",
            None => "not compared",
        };
        let check = MachineCheck {
            command,
            result: result.to_owned(),
            host: (!self.host.no_host).then(queens::machine::host_name),
            cpu: queens::machine::cpu_name(),
            release: env!("CARGO_PKG_VERSION").to_owned(),
            commit: env!("QUEENS_COMMIT").to_owned(),
            time: units::utc(SystemTime::now()),
        };
        file::write(&path, |out| Ok(serde_json::to_writer(out, &check)?))
    }
}

/// Returns `path` if it is a folder, and otherwise the folder that contains it.
pub fn folder_of(path: &Path) -> PathBuf {
    if path.is_dir() { path.to_owned() } else { path.with_file_name(".") }
}

/// Reads the results that are saved in the folders of `sources`, and returns the earliest first.
pub fn read(sources: &[PathBuf]) -> Vec<MachineCheck> {
    let folders: BTreeSet<PathBuf> =
        sources.iter().filter_map(|path| folder_of(path).canonicalize().ok()).collect();
    let mut checks: Vec<MachineCheck> = Vec::new();
    for entries in folders.iter().filter_map(|folder| fs::read_dir(folder).ok()) {
        for path in entries.flatten().map(|entry| entry.path()) {
            if path.extension() != Some("check".as_ref()) || !path.is_file() {
                continue;
            }
            match fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)) {
                Ok(check) => checks.push(check),
                Err(error) => warn(format_args!("warning: {} is skipped: {error}", path.display())),
            }
        }
    }
    checks.sort_by(|a, b| (&a.time, &a.command).cmp(&(&b.time, &b.command)));
    checks
}
