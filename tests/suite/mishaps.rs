//! Mishaps during a count: files that vanish, limits on resources, signals and closed pipes.
#![cfg(all(feature = "cli", target_os = "linux"))]

use std::sync::{Arc, Mutex, OnceLock};

use crate::common::{Folder, Run, edited, offered, run, signal, tampered};
use queens::{CancelToken, Error, Options, Part, Shard, Warning};

/// A count into `run/j` that was stopped just after a script had meddled with that file.
struct Meddled {
    folder: Arc<Folder>,
    /// The number of records that the file had before the script ran.
    records: usize,
    error: Error,
    warnings: Vec<Warning>,
}

/// Runs `script` during a count, and then stops the count. The script runs in a callback, so it
/// always falls between two writes to the journal.
fn meddled_between_writes(script: &'static str) -> Meddled {
    let folder = Arc::new(Folder::new());
    std::fs::create_dir(folder.path("run")).unwrap();
    let stop = CancelToken::new();
    let records = Arc::new(OnceLock::new());
    let warnings = Arc::new(Mutex::new(Vec::new()));
    // The callbacks need their own handles.
    let here = Arc::clone(&folder);
    let before = Arc::clone(&records);
    let heard = Arc::clone(&warnings);
    let options = Options::new()
        .threads(1)
        .checkpoint(folder.path("run/j"))
        .cancel_token(stop.clone())
        .on_warning(move |warning| heard.lock().unwrap().push(warning.clone()))
        .on_progress(move |progress| {
            if progress.chunks_done >= 2 && before.set(here.records("run/j")).is_ok() {
                here.script(script).ok();
                stop.cancel();
            }
        });
    let half = Part::Shard(Shard::new(1, 2).unwrap());
    let error = queens::count_part(21, &half, &options).unwrap_err();
    let warnings = warnings.lock().unwrap().clone();
    Meddled { folder, records: *records.get().unwrap(), error, warnings }
}

#[test]
fn a_journal_that_is_replaced_deleted_renamed_or_cut_in_mid_run_gets_every_record_back() {
    for script in [
        "head -4 run/j > t; mv t run/j",
        "rm run/j",
        "mv run/j k",
        ": > run/j",
        "truncate -s -70 run/j",
        "rm -r run",
    ] {
        let Meddled { folder, records, error, warnings } = meddled_between_writes(script);
        assert!(matches!(error, Error::Unfinished(_)), "{script}: {error}");
        assert!(warnings.contains(&Warning::Restored(folder.path("run/j"))), "{script}");
        let status = folder.run("status run/j --format json").json();
        assert!(
            status["chunks_done"].as_u64().unwrap() >= records as u64
                && status["shards_unfinished"] == "1-2",
            "{script}"
        );
        let report = folder.run("report run/j --format json").json();
        assert_eq!(report["runs"][0]["cpu"], queens::machine::cpu_name(), "{script}");
    }
}

#[test]
fn a_lost_journal_is_noticed_before_the_run_ends() {
    let folder = Folder::new();
    let child = folder.start_script("mkdir run; exec queens count 21 --checkpoint run/j -j 1");
    folder.wait_for("run/j", 2);
    let records = folder.records("run/j");
    folder.script("rm run/j").ok();
    folder.wait_for("run/j", records + 1);
    signal(&child, "TERM");
    Run::of(child).fails(3, "every record has been written again to run/j");
}

#[test]
fn foreign_text_in_the_journals_place_is_left_alone() {
    for script in ["echo notes > t; mv t run/j", "echo notes > run/j"] {
        let Meddled { folder, records, warnings, .. } = meddled_between_writes(script);
        let is_beside = |warning: &Warning| matches!(warning, Warning::Restored(path) if path.to_string_lossy().contains("n21-saved-"));
        assert!(warnings.iter().any(is_beside), "{warnings:?}");
        assert!(folder.read("run/j") == "notes\n" && folder.records("run") >= records);
    }
}

#[test]
fn a_finished_journal_that_cannot_be_written_prints_its_count() {
    let folder = Folder::new();
    folder.script("queens count 8 --checkpoint j; queens count 9 --shard 1/2 --checkpoint k; chmod 444 j k; chmod 555 .").ok();
    // Root may write anywhere, unless it gives that right up.
    let limited = "$([[ $UID == 0 ]] && echo setpriv --bounding-set -dac_override) queens";
    assert_eq!(folder.script(&format!("{limited} count 8 --checkpoint j")).ok(), "92\n");
    folder.script(&format!("{limited} count 9 --checkpoint k")).fails(2, "k: Permission denied");
    folder.script("chmod 755 .").ok();
}

#[test]
fn a_disk_that_is_full_from_the_start_leaves_the_count_unfinished() {
    Folder::new()
        .script("ulimit -f 0; queens count 8 --checkpoint j")
        .fails(3, "cannot write to j");
}

#[test]
fn the_attribute_files_of_macos_are_skipped() {
    let folder = Folder::new();
    folder.write("._x.journal", b"\0\x05\x16\x07Mac OS X");
    assert_eq!(
        folder.script("queens count 8 --checkpoint x.journal; queens merge .").ok(),
        "92\n92\n"
    );
}

#[test]
fn thousands_of_threads_on_one_cpu_still_stop() {
    // `timeout` is only there to end a run that would hang for minutes.
    let one_cpu = "taskset -c $(taskset -cp $$ | sed 's/.*[ ,-]//')";
    let script = format!(
        "timeout -s KILL 60 {one_cpu} queens count 21 --method backtrack -j 4096 --time-limit 200ms"
    );
    Folder::new().script(&script).fails(3, "unfinished");
}

#[test]
fn a_negative_answer_keeps_its_exit_status_on_a_closed_pipe() {
    let folder = Folder::new();
    folder.run("count 9 --checkpoint good").ok();
    folder.write("n09.journal", tampered(&folder.read("good"), 8));
    folder.script("exec > >(:); wait $!; queens merge good").ok();
    folder.write("invalid", "1 2 3 4\n".repeat(50_000));
    for (command, words) in [
        ("check invalid", "invalid"),
        ("merge n09.journal", "MISMATCH"),
        ("report n09.journal", "MISMATCH"),
        ("count 9 --checkpoint n09.journal", "MISMATCH"),
        ("count 9 --checkpoint n09.journal --by-prefix", "MISMATCH"),
        ("table 9..9 --checkpoint . --format json", "MISMATCH"),
        ("audit n09.journal --sample all", "is recorded as"),
        ("list 3 --format json", "no solution"),
        ("construct <<< '3 8'", "no solution"),
    ] {
        folder.script(&format!("exec > >(:); wait $!; queens {command}")).fails(1, words);
    }
}

#[test]
fn the_systems_figure_for_free_memory_can_be_overridden() {
    let count = |mebibytes: u32| {
        Folder::new().script(&format!("QUEENS_MEMORY_MIB={mebibytes} queens count 16 -j 1"))
    };
    count(1).fails(2, "set QUEENS_MEMORY_MIB");
    assert_eq!(count(100).ok(), "14772512\n");
}

#[test]
fn too_little_address_space_is_refused() {
    let script = "ulimit -v 400000; queens count 15 -j 64 --method backtrack";
    let advice = Folder::new().script(script).fails(2, " would fit");
    let threads = advice.split("--threads ").nth(1).unwrap().split(' ').next().unwrap();
    assert_eq!(Folder::new().script(&script.replace("64", threads)).ok(), "2279184\n");
}

#[test]
#[ignore = "slow"]
fn records_that_do_not_fit_in_memory_are_refused() {
    let folder = Folder::new();
    folder.run("count 30 --checkpoint head --time-limit 0s").fails(3, "To resume");
    // Values past 56 bits are kept apart from the others.
    for value in [1u64 << 40, 1 << 60] {
        let records: String =
            (0..800_000).map(|chunk| format!("{chunk} {value} 1 1 000000000001 x\n")).collect();
        folder.write("big", edited(&(folder.read("head") + &records), |_| ()));
        folder.script("ulimit -v 60000; queens status big").fails(2, "not enough memory");
    }
}

#[test]
fn the_warnings_of_schedulers_save_and_stop() {
    let folder = Folder::new();
    for name in ["USR1", "USR2", "XCPU"] {
        let child = folder.start("count 21 --checkpoint j -j 1");
        folder.wait_for("j", folder.records("j") + 1);
        signal(&child, name);
        Run::of(child).fails(3, "To resume");
    }
}

#[test]
fn a_run_that_finishes_no_chunk_says_how_long_a_job_needs() {
    for limit in ["--time-limit 0s", "--time-limit=0s"] {
        let advice =
            run(&format!("count 30 {limit} --checkpoint j -j 1")).fails(3, "No chunk was finished");
        assert!(
            offered(&advice).ends_with("count 30 --time-limit 15m --checkpoint j -j 1"),
            "{advice}"
        );
    }
}

#[test]
fn one_trivial_chunk_gives_no_time_left() {
    let folder = Folder::new();
    folder.run("count 30 --shard 1/1000000 --checkpoint j --time-limit 0s").fails(3, "unfinished");
    let journal = folder.read("j") + "x x\n";
    folder.write(
        "j",
        edited(&journal, |words| {
            *words = "0 0 124 124 00000000beef".split(' ').map(str::to_owned).collect()
        }),
    );
    let status = folder.run("status j --format json").json();
    assert!(
        status["chunks_done"] == 1
            && status["cpu_seconds_left"].is_null()
            && status["seconds_left"].is_null()
    );
    assert!(folder.run("status j").ok().contains("unknown until more chunks are done"));
}

#[test]
fn a_terminal_gets_a_bar_that_control_c_clears_unless_it_is_dumb() {
    let on_terminal = |term: &str, count: &str| {
        let program = r#"
import os, pty, sys
pid, terminal = pty.fork()
if pid == 0:
    os.execvp("env", ["env", "--default-signal", "queens"] + sys.argv[1:])
seen = b""
try:
    while data := os.read(terminal, 999):
        if b"elapsed" in seen + data and b"elapsed" not in seen:
            os.write(terminal, b"\x03")
        seen += data
except OSError:
    pass
sys.stdout.buffer.write(seen)"#;
        Folder::new().script(&format!("TERM={term} python3 -c '{program}' count {count} -j 1")).ok()
    };
    let seen = on_terminal("xterm", "26");
    let drawn = seen.split("n = 26: unfinished").next().unwrap();
    assert!(
        drawn.rsplit_once(" elapsed").is_some_and(|(_, after)| after.contains("\r\x1b[2K")),
        "{seen:?}"
    );
    assert!(!on_terminal("dumb", "26 --time-limit 700ms").contains("elapsed"));
}

#[test]
fn an_estimate_warns_of_a_thin_sample_and_suggests_shards() {
    let thin = run("estimate 21 --budget 0s --seed 1 --job-time 1m --threads 2 --format json");
    assert!(thin.err.contains("too wide to use"), "{thin:?}");
    let row = thin.json();
    let needed = row["cpu_seconds_high"].as_f64().unwrap() / (2.0 * 60.0);
    // On a busy machine the interval can be so wide that each chunk gets a shard of its own.
    let enough = needed.min(row["chunks"].as_f64().unwrap())..2.0 * needed + 1.0;
    assert!(row["too_wide"] == true && enough.contains(&row["shards"].as_f64().unwrap()), "{row}");
    assert!(run("estimate 21 --budget 0s --job-time 1ms").ok().contains("too short"));
    let given = run("estimate 8 --given 1:1 --format json").json();
    assert!(
        given["solutions_estimate"] == 4.0 && given["too_wide"] == false && given["given"] == "1:1"
    );
}
