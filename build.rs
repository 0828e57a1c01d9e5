//! Records the compiler and the commit, for journals and benchmarks to name.

use std::path::Path;
use std::process::Command;

/// What a build is made from.
const SOURCE: &[&str] = &["src", "Cargo.toml", "Cargo.lock"];

fn main() {
    let rustc = std::env::var("RUSTC").unwrap_or_else(|_| "rustc".into());
    for (name, value) in [("RUSTC", output(&rustc, &["--version"])), ("COMMIT", commit())] {
        println!("cargo::rustc-env=QUEENS_{name}={}", value.as_deref().unwrap_or("unknown"));
    }
    println!("cargo::rerun-if-env-changed=QUEENS_COMMIT");
    println!("cargo::rerun-if-changed=build.rs");
}

/// The commit that a packager names, or else that of the package or the checkout.
fn commit() -> Option<String> {
    if let Ok(named) = std::env::var("QUEENS_COMMIT") {
        return Some(named);
    }
    let (hash, is_dirty) = if let Ok(info) = std::fs::read_to_string(".cargo_vcs_info.json") {
        let hash = info.split('"').skip_while(|&word| word != "sha1").nth(2)?;
        (hash.to_owned(), info.contains("\"dirty\""))
    } else if Path::new(".git").exists() {
        // Only a change to the source runs this again, since that recompiles every kernel. So a commit
        // by itself does not: the build goes on naming the commit that its source was found at.
        SOURCE.iter().for_each(|path| println!("cargo::rerun-if-changed={path}"));
        let changes = output("git", &[&["status", "--porcelain"], SOURCE].concat())?;
        (output("git", &["rev-parse", "HEAD"])?, !changes.is_empty())
    } else {
        return None;
    };
    Some(format!("{hash:.12}{}", if is_dirty { "-dirty" } else { "" }))
}

/// What a program prints, if it succeeds.
fn output(program: &str, args: &[&str]) -> Option<String> {
    let output = Command::new(program).args(args).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
