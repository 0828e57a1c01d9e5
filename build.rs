//! Records the compiler and the commit, for journals and benchmarks to name.

use std::path::Path;
use std::process::Command;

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
        let log = output("git", &["rev-parse", "--git-path", "logs/HEAD"])?;
        for watched in ["src", &log].into_iter().filter(|path| Path::new(path).exists()) {
            println!("cargo::rerun-if-changed={watched}");
        }
        let changes = output("git", &["status", "--porcelain", "src", "Cargo.toml", "Cargo.lock"])?;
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
