//! A count to forge, and a user who does whatever the messages advise.

use crate::common::{Folder, Run, forged, offered};

/// Nothing published gives a wrong total of this away.
pub const COUNT: &str = "queens count 10 --blocked 1:1";
pub const TOTAL: &str = "660\n";

pub fn forge(folder: &Folder, name: &str, chunk: u64) {
    folder.write(name, forged(&folder.read(name), chunk));
}

/// The commands that a message gives, on lines of their own or between backquotes.
fn advice(run: &Run) -> Vec<String> {
    let quoted = run.err.split('`').skip(1).step_by(2).filter(|text| text.contains(" audit "));
    offered(&run.err).lines().chain(quoted).map(str::to_owned).collect()
}

/// Runs `command` and follows what it and those commands advise, until it succeeds.
pub fn follow(folder: &Folder, command: &str, mut run: impl FnMut(&str) -> Run) -> String {
    let (mut pending, mut goal, mut story) =
        (Vec::<String>::new(), command.to_owned(), String::new());
    for _ in 0..60 {
        let next = pending.pop().unwrap_or(goal.clone());
        let ended = run(&next);
        story += &format!("$ {next}\n{}{}", ended.out, ended.err);
        assert!(ended.code != 2 || next == goal, "{story}");
        // A merge may come back with more journals.
        if next.contains(" merge ") {
            goal = next.clone();
        }
        match ended.code {
            0 if next == goal => return ended.out,
            0 => {}
            _ if advice(&ended).is_empty() => {
                assert!(ended.err.contains("another machine"), "{story}")
            }
            _ => pending = advice(&ended).into_iter().rev().collect(),
        }
    }
    panic!("the advice never ends in {:?}:\n{story}", folder.path(""));
}

pub fn follow_here(folder: &Folder, command: &str) -> String {
    follow(folder, command, |command| folder.script(command))
}
