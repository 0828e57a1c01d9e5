//! The examples in the docs, the help and the manual.
#![cfg(all(feature = "cli", unix))]

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{Folder, run};

/// Returns each `$ ` line of a page's `console` blocks, with the lines of output that follow it.
fn examples(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let blocks = page.split("```console").skip(1).map(|rest| rest.split("```").next().unwrap());
    blocks.flat_map(|block| {
        assert!(block.starts_with("\n$ "), "a console block must begin with a command: {block}");
        let examples = block.split("\n$ ").skip(1);
        examples.map(|example| example.split_once('\n').unwrap_or((example, "")))
    })
}

/// Returns the path and the text of each page of the manual.
fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = [root.to_owned(), root.join("docs"), root.join("results")];
    let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = files.map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension() == Some("md".as_ref()));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn the_examples_in_the_docs_give_what_they_show() {
    let pages = pages();
    let mut commands = Vec::new();
    for (path, page) in &pages {
        let folder = Folder::new();
        for (command, expected) in examples(page) {
            let output = folder.script(command).ok();
            assert_eq!(output.trim_end(), expected.trim_end(), "{path:?}: {command}");
            commands.push(command);
        }
    }
    assert!(commands.contains(&"queens count 16"), "the README's first example was not found");
}

/// Returns the anchor that a Markdown viewer gives to each heading of `page`.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&c| c.is_alphanumeric() || c == '-' || c == '_').collect()
    };
    page.lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_within_the_docs_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for (path, page) in pages() {
        let links = page.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor =
                || anchors(&fs::read_to_string(&target).unwrap()).contains(&anchor.into());
            if !target.exists() || !(anchor.is_empty() || has_anchor()) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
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
    // These boards are large enough for a plan to split each of its lists.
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
    let help = run("--help").ok();
    let manual = run("man").ok();
    let completions = run("completions bash").ok();
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    let sections = manual.lines().filter_map(|line| line.strip_prefix(".SH \"QUEENS "));
    let sections: Vec<String> =
        sections.map(|name| name.trim_end_matches('"').to_lowercase()).collect();
    assert_eq!(sections, commands);
    assert!(commands.contains(&"count"), "the list of commands was not found in {help}");
    for command in commands {
        let help = run(&format!("{command} --help")).ok();
        let (_, examples) = help.split_once("Example").expect(command);
        assert!(examples.contains(&format!("queens {command}")), "{help}");
        assert!(completions.contains(command), "{command}");
    }
}
