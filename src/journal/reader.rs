//! Reads one journal, however it has been damaged or edited, and continues as the file grows.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::bookmark::Bookmark;
use super::damage::{Damage, Loss, TORN_MARK, as_text, repair_one_byte};
use super::header::{Headers, header_at_end_of, split_checksum};
use super::line::{Line, Scope};
use super::names::{is_growing, is_notice};
use super::splitter::LineSplitter;
use crate::base::{Error, JournalProblem, Shard};

/// The most damaged lines of one file that are examined. The last of them stands for all the rest.
const MOST_DAMAGE: usize = 1000;

/// The count that the lines at some point of a file belong to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Section {
    /// The lines belong to the count that is being read.
    Ours,
    /// The lines belong to another count. `cat` may have put a journal of the wanted count after
    /// them.
    Other,
    /// The file has no readable header, and no line has yet shown that it belongs to the count.
    Unknown,
    /// The file ends within its header.
    Empty,
}

/// The state of reading one file, and what that file says apart from its records.
#[derive(Debug)]
pub(crate) struct Reader {
    pub(crate) path: PathBuf,
    /// Whether the file has any line of the count that is being read.
    pub(crate) is_ours: bool,
    /// The shard of the file's last counting run, if the file gives one.
    pub(crate) shard: Option<Shard>,
    /// Whether the file has the `end` line that closes a notice.
    pub(super) has_end: bool,
    /// Whether any line suggests that the file is a journal, and not some other text.
    pub(super) may_be_journal: bool,
    pub(super) damage: Vec<Damage>,
    section: Section,
    /// The end of the last whole line that has been read.
    bookmark: Bookmark,
    /// The number of whole lines that have been read.
    whole_lines: u64,
    /// The checksum that the fingerprint of the next damaged line starts from. It is that of the
    /// last sound line that belongs to a run, or at first that of the file's name.
    previous: u32,
}

impl Reader {
    /// Returns a reader at the start of the file at `path`, whose first lines are in `section`.
    pub(super) fn new(path: &Path, section: Section) -> Self {
        Self {
            path: path.to_owned(),
            is_ours: section == Section::Ours,
            shard: None,
            has_end: false,
            may_be_journal: section != Section::Unknown,
            damage: Vec::new(),
            section,
            bookmark: Bookmark::default(),
            whole_lines: 0,
            previous: crc32fast::hash(path.file_name().unwrap_or_default().as_encoded_bytes()),
        }
    }

    /// Returns whether the file ends before it says what it counts.
    pub(super) fn is_blank(&self) -> bool {
        self.section == Section::Empty
    }

    /// Returns whether reading can continue in `file` from where it stopped. It cannot if no header
    /// has been read, or if the file has been truncated or replaced.
    pub(super) fn can_continue_in(&self, file: &File) -> bool {
        self.whole_lines > 0 && !self.is_blank() && self.bookmark.matches(file)
    }

    /// Calls `visit` with each sound line that `file` has gained. A last line with no line end is
    /// read again the next time.
    pub(super) fn read_new_lines(
        &mut self,
        mut file: &File,
        headers: &Headers,
        visit: &mut impl FnMut(Line) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let path = self.path.clone();
        let failed = |error: io::Error| JournalProblem::Io(error).at(&path);
        file.seek(SeekFrom::Start(self.bookmark.offset)).map_err(failed)?;
        let whole_bytes = self.read_lines(file, headers, visit)?;
        self.bookmark = Bookmark::at(file, self.bookmark.offset + whole_bytes).map_err(failed)?;
        Ok(())
    }

    /// Reads `source` to its end, and calls `visit` with each sound line. Returns the number of
    /// bytes up to the end of the last whole line.
    pub(super) fn read_lines(
        &mut self,
        source: impl Read,
        headers: &Headers,
        visit: &mut impl FnMut(Line) -> Result<(), Error>,
    ) -> Result<u64, Error> {
        let path = self.path.clone();
        let failed = |error: io::Error| JournalProblem::Io(error).at(&path);
        let mut lines = LineSplitter::new(source);
        let mut whole_bytes = 0;
        // An unfinished last line is about to be read again, and may have been completed.
        self.damage.retain(|damage| damage.line <= self.whole_lines);
        while lines.advance().map_err(failed)? {
            lines.skip_rest().map_err(failed)?;
            let marked = lines.text().strip_suffix(TORN_MARK);
            let is_last = marked.is_some() || !lines.ended;
            self.handle_line(marked.unwrap_or(lines.text()), is_last, headers, visit)?;
            if !lines.ended {
                break;
            }
            // A torn line that a writer has since marked and ended is not worth a warning.
            self.damage.pop_if(|damage| damage.torn);
            self.whole_lines += 1;
            whole_bytes = lines.bytes;
        }
        Ok(whole_bytes)
    }

    /// Handles the `text` of the next line. `is_last` says that the line is, or once was, the
    /// file's last line and had no line end.
    fn handle_line(
        &mut self,
        text: &[u8],
        is_last: bool,
        headers: &Headers,
        visit: &mut impl FnMut(Line) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let is_wanted = self.is_ours || self.section != Section::Other;
        if text.is_empty() || !(is_wanted || headers.is_own_at_end_of(text)) {
            return Ok(());
        }
        if let Some(line) = Line::parse(text, headers) {
            if line.run().is_some() {
                self.previous = split_checksum(text).map_or(0, |(_, checksum)| checksum);
            }
            return self.handle_sound(line, visit);
        }
        // If a file has a torn last line, `cat` puts the next file's header at the end of it.
        if let Some(header) = header_at_end_of(text).filter(|_| !text.starts_with(b"#")) {
            self.handle_line(&text[..text.len() - header.len()], true, headers, visit)?;
            self.may_be_journal = true;
            self.section = Section::Other;
            return match Line::parse(header, headers) {
                Some(line) => self.handle_sound(line, visit),
                None => Ok(()),
            };
        }
        match self.section {
            Section::Other | Section::Empty => {}
            Section::Unknown => {
                self.may_be_journal |= as_text(text).is_none_or(|text| text.contains(" plan="))
                    || split_checksum(text).is_some();
                self.extend_last_damage(text);
            }
            Section::Ours if self.damage.len() >= MOST_DAMAGE => self.extend_last_damage(text),
            Section::Ours => return self.handle_unsound(text, is_last, headers, visit),
        }
        Ok(())
    }

    /// Handles a line of the count's journal that is not sound: a comment, a torn line or a
    /// damaged line.
    fn handle_unsound(
        &mut self,
        text: &[u8],
        is_last: bool,
        headers: &Headers,
        visit: &mut impl FnMut(Line) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // One flipped bit turns a `3` into a `#`, so a repair is tried on comments as well.
        if let Some(lines) = repair(text, is_last, headers) {
            let lines = lines.iter().filter_map(|line| Line::parse(line, headers));
            return self.handle_repaired(text, lines, visit);
        }
        if is_comment(text) {
            return Ok(());
        }
        // A comment that was appended to a file with no final line end shares the last line.
        if let Some(at) = memchr::memmem::find(text, b"# ").filter(|&at| is_comment(&text[at..])) {
            return self.handle_line(text[..at].trim_ascii(), true, headers, visit);
        }
        let is_torn = is_last && as_text(text).is_some();
        let loss = if is_torn {
            Loss::Nothing
        } else if is_last && is_growing(&self.path) {
            Loss::Tail
        } else if is_notice(&self.path) {
            Loss::Unknown
        } else {
            Loss::of(text)
        };
        self.add_damage(text, loss).torn = is_torn;
        Ok(())
    }

    /// Notes what a sound `line` says about the file, and passes the line on to `visit`.
    fn handle_sound(
        &mut self,
        mut line: Line,
        visit: &mut impl FnMut(Line) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.is_ours = true;
        self.section = Section::Ours;
        match &mut line {
            Line::Shard(shard) => self.shard = Some(*shard),
            Line::Run(run) if run.work.is_none() => {
                // Release 0.1.0 gives a run's shard only by the line before it.
                run.shard = run.shard.or(self.shard.filter(|&shard| shard != Shard::WHOLE));
            }
            Line::Run(run) if run.is_count() => self.shard = run.shard,
            Line::End => self.has_end = true,
            Line::Damage(fingerprint, loss) => {
                self.add_damage(b"", *loss).fingerprint = *fingerprint
            }
            _ => {}
        }
        visit(line)
    }

    /// Handles the `lines` that the damaged `text` has been repaired into.
    fn handle_repaired(
        &mut self,
        text: &[u8],
        lines: impl Iterator<Item = Line>,
        visit: &mut impl FnMut(Line) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut loss = Loss::Nothing;
        for line in lines {
            if let Line::Record(record) = &line {
                // A repair is a guess, so its value can dispute another value but never counts by
                // itself.
                visit(Line::Doubt(Scope::of(record)))?;
                if record.symmetry.is_none() {
                    loss = Loss::Record(record.chunk, record.value);
                }
            }
            self.handle_sound(line, visit)?;
        }
        self.add_damage(text, loss);
        Ok(())
    }

    /// Records that the next line, which has this `text`, is damaged.
    fn add_damage(&mut self, text: &[u8], loss: Loss) -> &mut Damage {
        let loss = if self.damage.len() + 1 >= MOST_DAMAGE { Loss::Unknown } else { loss };
        self.damage.push(self.next_line_as_damage(text, loss));
        self.damage.last_mut().expect("an element has just been added")
    }

    /// Makes the last damage stand for the next line too, or adds the first damage. The line's
    /// `text` goes into the fingerprint, so that any change to it counts as new damage.
    fn extend_last_damage(&mut self, text: &[u8]) {
        match self.damage.last_mut() {
            Some(last) => last.fingerprint = checksum_after(last.fingerprint, text),
            None => _ = self.add_damage(text, Loss::Unknown),
        }
    }

    /// Describes the next line, which has this `text`, as damage.
    pub(super) fn next_line_as_damage(&self, text: &[u8], loss: Loss) -> Damage {
        Damage {
            path: self.path.clone(),
            line: self.whole_lines + 1,
            torn: false,
            loss,
            fingerprint: checksum_after(self.previous, text),
        }
    }
}

/// Returns whether `text` starts with `#` and has no control characters other than tabs.
fn is_comment(text: &[u8]) -> bool {
    text.starts_with(b"#") && !text.iter().any(|&byte| byte < b' ' && byte != b'\t')
}

/// Returns the lines that `text` was before one byte of it was damaged. Returns `None` if there
/// are none, and also if `text` is a line that was commented out or a last line that was cut short.
fn repair(text: &[u8], is_last: bool, headers: &Headers) -> Option<Vec<Vec<u8>>> {
    let is_sound = |text: &[u8]| Line::parse(text, headers).is_some();
    let may_follow = |text: &[u8]| text.is_empty() || is_comment(text) || is_sound(text);
    // If the line end of a comment is damaged, the comment takes in the line after it.
    let line_after_comment = || {
        let start = (2..text.len().min(1024)).find(|&at| is_sound(&text[at..]))?;
        let is_commented_out = matches!(text[start - 1], b' ' | b'#');
        (text.starts_with(b"#") && !is_commented_out).then(|| vec![text[start..].to_vec()])
    };
    let lines = repair_one_byte(text, is_sound, may_follow).or_else(line_after_comment)?;
    let is_commented_out = text.strip_prefix(b"#") == Some(&lines[0]);
    let is_cut_short = is_last && lines[0].starts_with(text);
    (!is_commented_out && !is_cut_short).then_some(lines)
}

/// Continues the checksum `previous` over `text`.
fn checksum_after(previous: u32, text: &[u8]) -> u32 {
    let mut checksum = crc32fast::Hasher::new_with_initial(previous);
    checksum.update(text);
    checksum.finalize()
}
