//! The files that tell a folder of a drop or a dispute.

use super::advice::{COUNT, TOTAL, follow_here, forge};
use crate::common::{Folder, offered};

/// A folder `q` with a wrong record, and the name of the notice that `command` leaves of that.
fn with_notice(command: &str) -> (Folder, String) {
    let folder = Folder::new();
    folder.script(&format!("mkdir q; QUEENS_HOST=secret {COUNT} --checkpoint q/z.journal")).ok();
    forge(&folder, "q/z.journal", 3);
    folder.script(&format!("QUEENS_HOST=secret queens {command} q --chunk 3"));
    let notice = folder.journals("q").swap_remove(0);
    (folder, notice)
}

#[test]
fn a_notice_that_is_cut_anywhere_brings_no_wrong_value_back() {
    for command in ["drop", "audit"] {
        let (folder, notice) = with_notice(command);
        let whole = folder.read(&notice);
        let ends = whole.match_indices('\n').map(|(at, _)| at + 1);
        for len in ends.chain((0..whole.len() - 1).step_by(17)).filter(|&len| len < whole.len()) {
            folder.write(&notice, &whole[..len]);
            let merge = folder.script(&format!("{COUNT} --checkpoint q/z.journal; queens merge q"));
            assert!(merge.out.is_empty() && merge.code != 0, "{len}: {merge:?}");
        }
    }
}

#[test]
fn a_lost_notice_blocks_the_total_until_a_whole_copy_is_read() {
    let (folder, notice) = with_notice("drop");
    folder.script(&format!("mkdir copy q/sub; cp {notice} copy")).ok();
    for (mishap, merge) in [
        (format!(": > {notice}"), "merge q"),
        (format!("gzip {notice}"), "merge q/*.journal"),
        (format!("head -n 1 copy/* > {notice}; queens merge q --fold"), "merge q"),
        (format!("rm {notice}; : > {}", notice.replace("q/", "q/sub/")), "merge q"),
    ] {
        let blocked =
            folder.script(&format!("{mishap}; queens {merge}")).fails(2, "cannot be read whole");
        assert_eq!(offered(&blocked), "");
        folder.script("rm -f q/*.gz; queens merge q copy").fails(3, "missing chunks");
        folder.script("cp copy/* q").ok();
    }
    folder.run(&format!("merge q -o {notice}")).fails(2, "never written again");
}

#[test]
fn a_subfolder_is_named_and_its_notices_hold() {
    let (folder, notice) = with_notice("drop");
    folder
        .script(&format!(
            "mkdir q/copy q/other; mv {notice} q/copy; queens count 8 --checkpoint q/other"
        ))
        .ok();
    assert!(!folder.run("merge q").fails(3, "q/copy is passed over").contains("q/other"));
    assert!(!folder.run("merge q q/copy").err.contains("passed over"));
    assert_eq!(follow_here(&folder, "queens merge q"), TOTAL);
}

#[test]
fn status_shows_a_dispute_whose_notice_may_name_no_host() {
    let (folder, notice) = with_notice("audit --no-host");
    assert!(notice.contains("dispute") && !folder.read(&notice).contains("secret"));
    assert!(!folder.run("status q --format json").out.contains(r#""state":"running""#));
    let [text, json] =
        ["text", "json"].map(|format| folder.run(&format!("status q --format {format}")));
    assert!(
        text.code == 1 && text.out.contains("DISPUTED") && text.err.contains(" audit "),
        "{text:?}"
    );
    assert!(
        json.out.contains(r#""chunks_disputed":1"#) && json.out.contains(r#""complete":false"#),
        "{json:?}"
    );
}
