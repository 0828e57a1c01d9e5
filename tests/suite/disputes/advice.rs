//! A count whose records the tests forge, and a user who does whatever the messages advise.

use crate::common::{Folder, Run, forged, offered};

/// A count with no published total, so that only a comparison of records can reveal an error.
pub const COUNT: &str = "queens count 10 --blocked 1:1";
pub const TOTAL: &str = "660\n";

/// Makes the records of `chunk` in the journal `name` wrong.
pub fn forge(folder: &Folder, name: &str, chunk: u64) {
    folder.write(name, forged(&folder.read(name), chunk));
}

/// Runs `command` on the healthy host `judge`. If it fails, runs the commands that its message
/// offers, which must succeed. Returns the last line of stdout.
pub fn follow(folder: &Folder, command: &str) -> String {
    let mut story = String::new();
    let mut run = |command: &str| {
        let ended: Run = folder.script(&format!("export QUEENS_HOST=judge\n{command}"));
        story += &format!("$ {command}\n{}{}", ended.out, ended.err);
        ended
    };
    let first = run(command);
    let last = if first.code == 0 { first } else { run(&offered(&first.err)) };
    assert_eq!(last.code, 0, "{story}");
    last.out.lines().last().map_or(String::new(), |line| format!("{line}\n"))
}
