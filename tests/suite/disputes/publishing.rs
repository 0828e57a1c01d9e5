//! What a report and a published journal say of the evidence, and of the hosts.

use super::advice::follow;
use super::with_wrong_chunk;
use crate::common::{Folder, Run, offered};

#[test]
fn published_journals_name_no_host_and_still_tell_hosts_apart() {
    let folder = Folder::new();
    folder.script("QUEENS_HOST=secret1 queens count 9 --checkpoint all; QUEENS_HOST=secret2 queens count 9 --shard 1/2 --checkpoint b").ok();
    folder.script("QUEENS_HOST=secret1 queens count 9 --shard 2/2 --checkpoint c; queens merge all b -o public --no-host").ok();
    folder.run("merge b c -o all --no-host").fails(2, "already names a host");
    folder.run("merge all b c -o public --no-host").ok();
    let report = folder.run("report public --format json").json();
    assert!(!folder.read("public").contains("secret") && report["chunks_confirmed"] == 28);
    assert_eq!(report["chunks_confirmed_by_other_host"], folder.records("b"));
    assert!(!folder.run("report b c --no-host").ok().contains("secret"));
}

#[test]
fn a_command_with_no_host_suggests_no_count_that_records_a_host() {
    let folder = with_wrong_chunk();
    folder.run("count 9 --shard 1/2 --checkpoint half").ok();
    folder.run("count 9 --checkpoint whole").ok();
    for command in ["merge half", "report whole", "audit q --chunk 3"] {
        for flag in ["--no-host", ""] {
            let Run { out, err, .. } = folder.run(&format!("{command} {flag}"));
            let advice = offered(&(out + &err));
            let count = advice.lines().find(|line| line.contains(" count ")).unwrap();
            assert_eq!(count.contains("--no-host"), !flag.is_empty(), "{command}: {count}");
        }
    }
}

#[test]
fn a_table_without_hosts_copies_no_earlier_runs_name() {
    let folder = Folder::new();
    folder.script("QUEENS_HOST=secret queens count 9 --shard 1/2 --checkpoint t/; queens table 9..9 --no-host --checkpoint t").ok();
    assert!(
        !folder.read("t/n09.journal").contains("secret")
            && folder.run("merge t/n09.journal").ok() == "352\n"
    );
}

#[test]
#[ignore = "slow"]
fn a_report_opens_with_a_verdict_whose_commands_strengthen_it() {
    let folder = Folder::new();
    folder.script("QUEENS_HOST=judge queens count 9 --shard 1/2 --checkpoint q/; queens crosscheck 25 --colorsplit-chunk 4088 --checkpoint q").ok();
    let mut steps = Vec::new();
    while let Some(next) =
        folder.run("report q --format json").json()["verdict"]["next_command"].as_str()
    {
        steps.push(next.split(' ').nth(1).unwrap().to_owned());
        assert!(
            folder.run("report q").ok().lines().take(14).any(|line| line.trim() == next)
                && steps.len() < 5
        );
        follow(&folder, &next.replace(" --large", ""));
    }
    assert_eq!(steps, ["merge", "count", "audit", "self-test"]);
    let report = folder.run("report q --format json").json();
    assert!(
        report["audits"][0]["seed"] == 1
            && report["audits"][0]["size"] == 28
            && report["audits"][0]["wrong_chunks_bound"] == 1
    );
    assert!(
        report["checks"]
            .as_array()
            .unwrap()
            .iter()
            .map(|check| &check["result"])
            .eq(["passed"; 2].iter())
    );
    folder.script("QUEENS_HOST=untested queens count 9 --checkpoint q/more.journal").ok();
    folder.run("count 9 --no-host --checkpoint q/unnamed.journal").ok();
    let [named, hidden] =
        ["", "--no-host"].map(|flag| folder.run(&format!("report q --format json {flag}")).json());
    assert!(
        named["verdict"] == hidden["verdict"]
            && hidden["verdict"].to_string().contains("No self-test is recorded for 1 of")
    );
    let empty = folder.run("audit q --sample 2 --shard 3/3 --format json").json();
    assert!(empty["complete"] == false && empty["chunks_chosen"] == 0);
}
