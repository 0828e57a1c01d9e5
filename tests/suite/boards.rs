//! `construct`, `list`, `trace` and `check`, as a user sees them.
#![cfg(feature = "cli")]

use std::io::{BufRead, BufReader};

use crate::common::{Folder, Run, feed, run};

#[test]
fn construct_follows_the_formula_and_the_judge_protocol() {
    assert_eq!(run("construct 8").ok(), "4 6 8 2 7 1 3 5\n");
    assert_eq!(run("construct 4 --format json").ok(), "[2,4,1,3]\n");
    assert_eq!(feed("construct", "8\r\n4\r\n0\r\n5").ok(), "4 6 8 2 7 1 3 5\n2 4 1 3\n");
    run("construct 3").fails(1, "no solution exists");
    let mixed = feed("construct", "2 4");
    assert!(mixed.code == 1 && mixed.out == "2 4 1 3\n" && mixed.err.contains("n = 2"));
    run("construct 1000000001").fails(2, "0 to 1000000000");
    assert_eq!(feed("check", run("construct 200003").ok()).ok(), "valid: n = 200003\n");
}

#[test]
fn a_format_that_cannot_hold_a_size_says_so() {
    run("construct 27 --format algebraic").fails(2, "up to n = 26");
    run("construct 1000000 --format grid").fails(2, "up to n = 1000");
    run("list 27 --format algebraic").fails(2, "up to n = 26");
    run("list 11 --format svg").fails(2, "--limit");
}

#[test]
fn list_gives_solutions_in_order() {
    assert_eq!(run("list 8 --limit 1").ok(), "1 5 8 6 3 7 2 4\n");
    assert_eq!(run("list 4").ok(), "2 4 1 3\n3 1 4 2\n");
    assert_eq!(run("list 4 --format json").json(), serde_json::json!([[2, 4, 1, 3], [3, 1, 4, 2]]));
    assert_eq!(run("list 8 --limit 0").ok(), "");
    assert_eq!(run("list 8 --unique").ok().lines().count(), 12);
    assert_eq!(run("list 8 --unique --format svg").ok().matches("<use ").count(), 12 * 8);
    let completions = run("list 8 --given b4,d5 --format algebraic").ok();
    assert!(
        completions.lines().count() == 2 && completions.lines().all(|line| line.contains("d5 b4"))
    );
    run("list 3").fails(1, "no solution exists");
    run("list 64 --given 63:1,64:2").fails(1, "with the given queens");
    run("list 65").fails(2, "0 to 64");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    for args in
        ["list 17", "construct 1000000000 --format json", "trace 20 -q", "trace 20 --format json"]
    {
        let folder = Folder::new();
        let mut child = folder.start(args);
        assert!(!BufReader::new(child.stdout.take().unwrap()).fill_buf().unwrap().is_empty());
        let ended = Run::of(child);
        assert_eq!((ended.code, ended.err.as_str()), (0, ""), "{args}");
    }
}

#[test]
fn a_trace_numbers_its_steps_and_draws_the_board() {
    let trace = run("trace 4").ok();
    assert!(
        trace.contains("3. row 3 is dead\n   Q . . .\n   . . Q .\n   x x x x  <\n   x . x x\n"),
        "{trace}"
    );
    assert!(
        trace.contains("12. a solution: 2 4 1 3\n")
            && trace.ends_with("27. the end: 2 solutions\n")
    );
    assert_eq!(run("trace 4 --limit 2 --format text").ok(), "1. place 1:1\n2. place 2:3\n");
    let moved =
        serde_json::json!({"step": 4, "kind": "move", "event": "move to 2:4", "columns": [1, 4]});
    assert_eq!(run("trace 4 --format json").json()[3], moved);
}

#[test]
fn check_reads_back_every_text_format_of_list() {
    for format in ["text", "grid", "algebraic", "fen", "json"] {
        for (n, solutions) in [(1, 1), (6, 4), (10, 724)] {
            let listed = run(&format!("list {n} --format {format}")).ok();
            assert_eq!(
                feed("check", listed).ok(),
                format!("valid: n = {n}\n").repeat(solutions),
                "{format}"
            );
        }
    }
}

#[test]
fn check_tells_invalid_from_unreadable() {
    let folder = Folder::new();
    folder.write("boards", "My boards\r\n2 4 1 3\r\n1 2 3 4\r\n");
    let checked = folder.run("check boards");
    let expected = "valid: n = 4\ninvalid: n = 4, line 3: the queens at 1:1 and 2:2 attack each other along a diagonal\n";
    assert_eq!((checked.code, checked.out.as_str()), (1, expected));
    let rows: serde_json::Value =
        serde_json::from_str(&folder.run("check boards --format json").out).unwrap();
    assert!(rows[0]["valid"] == true && rows[1]["queens"] == "1:1 2:2");

    let utf16: Vec<u8> = "\u{feff}15863724\r\n".encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert_eq!(feed("check -", utf16).ok(), "valid: n = 8\n");
    feed("check", "\n\n2 4 ? 3").fails(2, "stdin: line 3");
    feed("check", r#"{"n":4,"given":[[1,2]]}"#).fails(2, "no board");
    feed("check", "").fails(2, "no board");
    folder.run("check missing").fails(2, "missing");
    folder.run("check .").fails(2, "directory");
}
