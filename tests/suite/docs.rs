//! The examples in the docs, the help and the manual.
#![cfg(all(feature = "cli", unix))]

use crate::common::{Folder, run};

/// Runs each `$ ` line of a page's `console` blocks, and compares stdout with the lines after it.
fn examples_hold(page: &str) -> usize {
    let text = std::fs::read_to_string(format!("{}/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let (folder, mut examples) = (Folder::new(), 0);
    for block in text.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap()) {
        for example in block.split("\n$ ").skip(1) {
            let (command, expected) = example.split_once('\n').unwrap_or((example, ""));
            assert_eq!(
                folder.script(command).ok().trim_end(),
                expected.trim_end(),
                "{page}: {command}"
            );
            examples += 1;
        }
    }
    examples
}

#[test]
fn the_examples_in_the_docs_give_what_they_show() {
    for page in ["README.md", "docs/boards.md", "docs/long-runs.md", "docs/evidence.md"] {
        assert!(examples_hold(page) >= 3, "{page}");
    }
}

#[test]
#[ignore = "slow"]
fn the_specification_is_enough_to_recompute_chunks() {
    let (folder, script) =
        (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/examples/recompute.py"));
    let counts = [
        "0",
        "2",
        "9",
        "8 --method colour",
        "10 --method colour",
        "11 --method colour",
        "4 --plan colour/3",
        "7 --plan colour/3",
        "9 --plan colour/3",
        "8 --plan colour/1",
        "11 --plan colour/1",
        "3 --plan colour/2",
        "5 --plan colour/2",
        "8 --plan colour/2",
        "10 --plan colour/2",
        "11 --plan colour/2",
        "9 --symmetry half-turn",
        "12 --symmetry quarter-turn",
        "10 --blocked 1:1,2:5,7:7 --given 3:3",
        "9 --given 4:5",
        "8 --given 1:2,5:1",
    ];
    for (number, count) in counts.iter().enumerate() {
        let recomputed = folder.script(&format!(
            "queens count {count} --checkpoint {number}; python3 '{script}' {number}"
        ));
        assert!(recomputed.ok().contains("chunk 0: computed"), "{count}");
    }
    // Some chunks of boards with several bands, keys, runs and arcs.
    for (count, chunks) in [
        ("15 --plan colour/1", "4 17"),
        ("12 --plan colour/2", "3 $(seq 40 9 99)"),
        ("13 --plan colour/2", "3"),
        ("12 --plan colour/3", "$(seq 0 5 35)"),
        ("14 --plan colour/3", "0 4"),
    ] {
        let recomputed = folder
            .script(&format!(
                "rm -f j; queens count {count} --checkpoint j; python3 '{script}' j {chunks}"
            ))
            .ok();
        assert!(
            recomputed
                .lines()
                .any(|line| line.starts_with("chunk") && !line.contains("computed 0,")),
            "{count}"
        );
    }
}

#[test]
fn every_command_has_an_example_a_completion_and_a_section_of_the_manual() {
    let (help, manual, completions) =
        (run("--help").ok(), run("man").ok(), run("completions bash").ok());
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert_eq!(commands.len(), 18);
    for command in commands {
        assert!(
            run(&format!("{command} --help"))
                .ok()
                .split("Example")
                .nth(1)
                .unwrap()
                .contains(&format!("queens {command}"))
        );
        assert!(
            manual.contains(&format!(".SH \"QUEENS {}\"", command.to_uppercase()))
                && completions.contains(command)
        );
    }
}
