//! The results of `self-test` and `crosscheck`, kept in a count's folder for `report`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::args::flags::{self, NoHost};
use super::failure::{Failure, Outcome};
use super::output::{file, units};
use super::terminal::warn;

/// The flags that keep a result.
#[derive(clap::Args)]
pub struct Keeping {
    /// Record the result in this count's folder, where `report` finds it. A run that is stopped records nothing
    #[arg(long, visible_alias = "record", value_name = "DIR", value_parser = flags::checkpoint())]
    checkpoint: Option<PathBuf>,
    #[command(flatten)]
    host: NoHost,
}

/// One result, as a file `*.check` holds it in JSON.
#[derive(Serialize, Deserialize)]
pub struct MachineCheck {
    /// What was run, such as `self-test --large`.
    pub command: String,
    /// `passed`, `failed`, or `not compared` where nothing is published.
    pub result: String,
    pub host: Option<String>,
    pub cpu: String,
    pub release: String,
    pub commit: String,
    pub time: Option<String>,
}

impl Keeping {
    /// Makes the folder, so that a bad one is found before the work.
    pub fn prepare(&self) -> Outcome {
        let failed = |folder: &Path, error| {
            Failure::Unusable(format!("cannot use {} as a folder: {error}", folder.display()))
        };
        self.checkpoint.iter().try_for_each(|folder| {
            fs::create_dir_all(folder).map_err(|error| failed(folder, error))
        })
    }

    /// Records whether `command` has `passed`, if it had anything to compare with.
    pub fn keep(&self, command: String, passed: Option<bool>) -> Outcome {
        let Some(folder) = &self.checkpoint else { return Ok(()) };
        let path = folder.join(format!(
            "{}-{}.check",
            command.split(' ').next().unwrap_or_default(),
            queens::runs::RunId::random()
        ));
        let check = MachineCheck {
            command,
            result: passed
                .map_or("not compared", |passed| if passed { "passed" } else { "failed" })
                .to_owned(),
            host: (!self.host.no_host).then(queens::machine::host_name),
            cpu: queens::machine::cpu_name(),
            release: env!("CARGO_PKG_VERSION").to_owned(),
            commit: env!("QUEENS_COMMIT").to_owned(),
            time: units::utc(SystemTime::now()),
        };
        file::write(&path, |out| Ok(serde_json::to_writer(out, &check)?))
    }
}

/// The results in the folders that `sources` are or are in, the earliest first.
pub fn read(sources: &[PathBuf]) -> Vec<MachineCheck> {
    let folder =
        |path: &PathBuf| if path.is_dir() { path.clone() } else { path.with_file_name(".") };
    let folders: BTreeSet<PathBuf> =
        sources.iter().filter_map(|path| folder(path).canonicalize().ok()).collect();
    let paths = folders
        .iter()
        .filter_map(|folder| fs::read_dir(folder).ok())
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let read = |path: PathBuf| {
        let check = fs::read(&path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        check
            .map_err(|error| {
                warn(format_args!("warning: {} is passed over: {error}", path.display()))
            })
            .ok()
    };
    let mut checks: Vec<MachineCheck> = paths
        .filter(|path| path.extension() == Some("check".as_ref()) && path.is_file())
        .filter_map(read)
        .collect();
    checks.sort_by(|a, b| (&a.time, &a.command).cmp(&(&b.time, &b.command)));
    checks
}
