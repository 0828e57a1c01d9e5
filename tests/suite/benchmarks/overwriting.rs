//! What an export may and may not replace.

use crate::common::Folder;

#[test]
fn no_output_destroys_work() {
    let folder = Folder::new();
    folder.script("queens count 8 --checkpoint j; echo old > b.json").ok();
    let journal = folder.read("j");
    for command in [
        "bench 30 --export-json j",
        "bench --score --chart j",
        "table 30..30 --chart j",
        "bench 30 --export-csv new.journal",
    ] {
        folder.run(command).fails(2, "it is a journal");
    }
    folder.run("bench 30 --export-json x --export-csv ./x").fails(2, "two outputs");
    let full = folder.script("ulimit -f 1; queens bench 5..8 --export-json b.json > /dev/null");
    assert!(
        full.code == 2 && folder.read("b.json") == "old\n" && folder.read("j") == journal,
        "{full:?}"
    );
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
    folder
        .run("bench 20 --method textbook --max-time 1ms --export-json b.json")
        .fails(3, "no run ended");
    folder.write("j", journal.replacen('q', "X", 1));
    folder.run("bench 30 --export-json j").fails(2, "it is a journal");
    assert_eq!(folder.script("ls -A").ok(), "b.json\nj\n");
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
fn an_export_goes_through_a_link_to_a_file_that_is_yet_to_be_made() {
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
fn an_output_to_a_stream_adds_to_it_and_makes_no_file() {
    let folder = Folder::new();
    let bench = "queens bench 8 -j 1 --method bitmask --repeats 1 -q";
    for (output, start) in
        [("--export-csv -", "method,"), ("--export-json /dev/stdout", "{"), ("--chart -", "<svg")]
    {
        let log = folder.script(&format!("{bench} {output} > log; cat log")).ok();
        assert!(log.starts_with(start) && !log.contains("no rival"), "{log}");
    }
    for output in ["/dev/stderr 2>>log", "/dev/fd/3 3>>log", "log 2>>log"] {
        folder.script(&format!("echo earlier > log; {bench} --export-csv {output}")).ok();
        assert!(folder.read("log").starts_with("earlier\nmethod,"), "{output}");
    }
    let total = "queens count 8 --checkpoint j >/dev/null; queens merge j --output - > copy; queens merge copy";
    assert_eq!(folder.script(total).ok(), "92\n");
    folder.run("count 8 --checkpoint -").fails(2, "cannot be stdout");
    assert_eq!(folder.script("ls -A").ok(), "copy\nj\nlog\n");
}

#[test]
fn an_export_spares_a_compressed_journal_under_any_name() {
    let folder = Folder::new();
    folder.script("queens count 8 --checkpoint j; gzip -n j").ok();
    folder.run("bench 30 --export-csv j.gz").fails(2, "not a text file");
    folder.run("table 30..30 --export-csv j.journal.gz").fails(2, "it is a journal");
}

#[test]
fn an_export_to_a_pipe_that_nobody_reads_can_be_ended() {
    let folder = Folder::new();
    folder.script("mkfifo pipe").ok();
    let mut child = folder.start("bench 8 --method bitmask --export-csv pipe --export-json b.json");
    folder.wait_for_words("b.json", "results");
    crate::common::signal(&child, "TERM");
    assert!(!child.wait().unwrap().success());
}
