//! Records the compiler and the commit, so that journals and benchmarks can name them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    let rustc = std::env::var("RUSTC").unwrap_or_else(|_| "rustc".into());
    for (name, value) in [("RUSTC", output(&rustc, &["--version"])), ("COMMIT", commit())] {
        println!("cargo::rustc-env=QUEENS_{name}={}", value.as_deref().unwrap_or("unknown"));
    }
    println!("cargo::rerun-if-env-changed=QUEENS_COMMIT");
    println!("cargo::rerun-if-changed=build.rs");
}

/// Returns the commit that a packager names, or else that of the package or the checkout.
fn commit() -> Option<String> {
    if let Ok(named) = std::env::var("QUEENS_COMMIT") {
        return Some(named);
    }
    let (hash, is_dirty) = packaged_commit().or_else(checked_out_commit)?;
    Some(format!("{hash:.12}{}", if is_dirty { "-dirty" } else { "" }))
}

/// Returns the commit that `cargo package` recorded, and whether the source differed from it.
fn packaged_commit() -> Option<(String, bool)> {
    let info = fs::read_to_string(".cargo_vcs_info.json").ok()?;
    let hash = info.split('"').skip_while(|&token| token != "sha1").nth(2)?;
    Some((hash.to_owned(), info.contains("\"dirty\"")))
}

/// Returns the commit that is checked out, and whether the library's source differs from it.
///
/// Cargo recompiles every kernel whenever it runs this script again. So only a change to the library's
/// source is a reason to run it, since that recompiles them anyway. A change to the command, or a new
/// commit, leaves the stamp as it is, and the stamp still identifies the code that computes.
fn checked_out_commit() -> Option<(String, bool)> {
    if !Path::new(".git").exists() {
        return None;
    }
    let source = library_source()?;
    let mut status = vec!["status", "--porcelain"];
    for path in &source {
        println!("cargo::rerun-if-changed={}", path.display());
        status.push(path.to_str()?);
    }
    let changes = output("git", &status)?;
    Some((output("git", &["rev-parse", "HEAD"])?, !changes.is_empty()))
}

/// Lists the files and folders that the library is built from.
fn library_source() -> Option<Vec<PathBuf>> {
    let is_of_command = |path: &PathBuf| path.ends_with("cli") || path.ends_with("main.rs");
    let in_src = fs::read_dir("src").ok()?.flatten().map(|entry| entry.path());
    let manifests = ["Cargo.toml", "Cargo.lock"].map(PathBuf::from);
    Some(in_src.filter(|path| !is_of_command(path)).chain(manifests).collect())
}

/// Returns what a program prints, if it succeeds.
fn output(program: &str, args: &[&str]) -> Option<String> {
    let output = Command::new(program).args(args).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
