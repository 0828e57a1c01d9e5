//! A count to forge, and a user who does whatever the messages advise.

use crate::common::{Folder, Run, forged, offered};

/// Nothing published gives a wrong total of this away.
pub const COUNT: &str = "queens count 10 --blocked 1:1";
pub const TOTAL: &str = "660\n";

pub fn forge(folder: &Folder, name: &str, chunk: u64) {
    folder.write(name, forged(&folder.read(name), chunk));
}

/// Runs `command` on the sound host `judge`, and if that fails, what it offers. That must succeed, and this gives its last line.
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
