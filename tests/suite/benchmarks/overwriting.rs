//! The files that an export may and may not replace. The tests ask for n = 30, which would never
//! finish, where the refusal must come before the work.

use crate::common::{Folder, signal};

#[test]
fn an_export_spares_a_journal() {
    let folder = Folder::new();
    folder.run("count 8 --checkpoint j").ok();
    let journal = folder.read("j");
    for command in [
        "bench 30 --export-json j",
        "bench --score --chart j",
        "table 30..30 --chart j",
        "bench 30 --export-csv new.journal",
    ] {
        folder.run(command).fails(2, "it is a journal");
    }
    assert_eq!(folder.read("j"), journal);

    // A journal is still recognised if its header is damaged.
    folder.write("j", journal.replacen('q', "X", 1));
    folder.run("bench 30 --export-json j").fails(2, "it is a journal");
    assert_eq!(folder.script("ls -A").ok(), "j\n");
}

#[test]
fn no_file_is_written_unless_every_output_can_be() {
    let folder = Folder::new();
    folder.run("bench 30 --export-json x --export-csv ./x").fails(2, "two outputs");
    folder.run("bench 30 --export-csv new.csv --chart missing/b.svg").fails(2, "cannot write");
    assert_eq!(folder.script("ls -A").ok(), "");
}

#[test]
fn a_write_that_fails_leaves_the_earlier_export() {
    let folder = Folder::new();
    folder.write("b.json", "old");
    folder
        .script("ulimit -f 1; queens bench 5..8 --export-json b.json > /dev/null")
        .fails(2, "cannot write b.json");
    assert_eq!(folder.read("b.json"), "old");
    assert_eq!(folder.script("ls -A").ok(), "b.json\n");
}

#[test]
fn an_export_spares_the_inputs_of_the_command() {
    let folder = Folder::new();
    folder.write("b.json", "old");
    folder.run("bench --compare b.json --export-json ./b.json").fails(2, "it is an input");
    for program in [
        "./b.json {n}",
        "sh b.json {n}",
        "sh -c 'cat <b.json; echo {n}'",
        "sh -c 'cd elsewhere && (sh ../b.json) {n}'",
    ] {
        folder
            .run(&format!("bench 8 --program \"p={program}\" --export-json b.json"))
            .fails(2, "it is an input");
    }
}

#[test]
fn an_export_spares_a_script_with_brackets_in_its_name() {
    let folder = Folder::new();
    folder.write("a(1).sh", "echo 92");
    folder
        .script(
            r#"queens bench 8 --program "p=sh -c 'sh \"a(1).sh\" {n}'" --export-json 'a(1).sh'"#,
        )
        .fails(2, "it is an input");
}

#[test]
fn an_export_goes_through_a_link_to_a_file_that_does_not_exist_yet() {
    let folder = Folder::new();
    folder
        .script("mkdir runs; ln -s today.json runs/link; ln -s runs/link latest; ln -s a.journal j")
        .ok();
    folder.run("bench 8 --export-json j").fails(2, "it is a journal");
    folder.run("bench 8 --export-json latest --export-csv runs/today.json").fails(2, "two outputs");
    folder.run("bench 8 --repeats 1 --export-json latest").ok();
    assert!(
        folder.path("latest").is_symlink() && folder.read("runs/today.json").contains("results")
    );
}

#[test]
fn an_output_to_a_stream_is_appended_and_creates_no_file() {
    let folder = Folder::new();
    let bench = "queens bench 8 -j 1 --method bitmask --repeats 1 -q";
    for (output, start) in
        [("--export-csv -", "method,"), ("--export-json /dev/stdout", "{"), ("--chart -", "<svg")]
    {
        let log = folder.script(&format!("{bench} {output} > log; cat log")).ok();
        assert!(log.starts_with(start) && !log.contains("nothing to compare"), "{log}");
    }
    for output in ["/dev/stderr 2>>log", "/dev/fd/3 3>>log", "log 2>>log"] {
        folder.script(&format!("echo earlier > log; {bench} --export-csv {output}")).ok();
        assert!(folder.read("log").starts_with("earlier\nmethod,"), "{output}");
    }
    assert_eq!(folder.script("ls -A").ok(), "log\n");
}

#[test]
fn a_merged_journal_can_go_to_stdout_but_a_checkpoint_cannot() {
    let folder = Folder::new();
    let total = "queens count 8 --checkpoint j >/dev/null; queens merge j --output - > copy; queens merge copy";
    assert_eq!(folder.script(total).ok(), "92\n");
    folder.run("count 8 --checkpoint -").fails(2, "cannot be stdout");
    assert_eq!(folder.script("ls -A").ok(), "copy\nj\n");
}

#[test]
fn an_export_spares_a_compressed_journal_under_any_name() {
    let folder = Folder::new();
    folder.script("queens count 8 --checkpoint j; gzip -n j").ok();
    folder.run("bench 30 --export-csv j.gz").fails(2, "not a text file");
    folder.run("table 30..30 --export-csv j.journal.gz").fails(2, "it is a journal");
}

#[test]
fn a_signal_ends_an_export_to_a_pipe_that_nobody_reads() {
    let folder = Folder::new();
    folder.script("mkfifo pipe").ok();
    let mut child = folder.start("bench 8 --method bitmask --export-csv pipe --export-json b.json");
    folder.wait_for_words("b.json", "results");
    signal(&child, "TERM");
    assert!(!child.wait().unwrap().success());
}
