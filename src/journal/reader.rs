//! Reading one journal, whatever has happened to it, and reading on as it grows.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::damage::{Damage, Loss, TORN_MARK, as_text, repaired};
use super::header::{Headers, header_in, unseal};
use super::line::{Line, Scope};
use super::names::{is_growing, is_notice};
use super::splitter::{Bookmark, LineSplitter};
use crate::base::{Error, JournalProblem, Shard};

/// The most damaged lines of a file that are looked into. The last of them stands for all the rest.
const MOST_DAMAGE: usize = 1000;

/// The count that the lines at some point of a file are of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Section {
    /// The one that is being read.
    Ours,
    /// Another. `cat` may have put ours after it.
    Other,
    /// The file has no header that can be read, and no line has yet shown it to be ours.
    Unknown,
    /// The file ends within its header.
    Empty,
}

/// How far one file has been read, and what it says apart from its records.
#[derive(Debug)]
pub(crate) struct Reader {
    pub(crate) path: PathBuf,
    /// Whether it has any line of the count.
    pub(crate) is_ours: bool,
    /// The shard that it last counted, if it has counted any.
    pub(crate) shard: Option<Shard>,
    /// Whether it has the line that a notice ends with.
    pub(super) has_end: bool,
    /// Whether any line is one that no text but a journal has.
    pub(super) may_be_journal: bool,
    pub(super) damage: Vec<Damage>,
    section: Section,
    /// The end of the last whole line that has been read, and that line's number.
    bookmark: Bookmark,
    line: u64,
    /// A checksum of the file's name, and then of the last sound line that is a run's.
    previous: u32,
}

impl Reader {
    /// A reader at the start of the file at `path`, which is in that `section`.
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
            line: 0,
            previous: crc32fast::hash(path.file_name().unwrap_or_default().as_encoded_bytes()),
        }
    }

    /// Whether the file ends before it says what it counts.
    pub(super) fn is_blank(&self) -> bool {
        self.section == Section::Empty
    }

    /// Whether `file` has grown from what has been read, and has not been cut or replaced.
    pub(super) fn can_go_on_in(&self, file: &File) -> bool {
        self.line > 0 && !self.is_blank() && self.bookmark.is_in(file)
    }

    /// Gives `visit` each sound line that `file` has gained. A last line with no end is read again next time.
    pub(super) fn read_on(
        &mut self,
        mut file: &File,
        headers: &Headers,
        visit: &mut impl FnMut(Line) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let path = self.path.clone();
        let failed = |error: io::Error| JournalProblem::Io(error).at(&path);
        file.seek(SeekFrom::Start(self.bookmark.end)).map_err(failed)?;
        let whole_bytes = self.read_lines(file, headers, visit)?;
        self.bookmark = Bookmark::at(file, self.bookmark.end + whole_bytes).map_err(failed)?;
        Ok(())
    }

    /// Reads `source` to its end, and says how many bytes its whole lines have.
    pub(super) fn read_lines(
        &mut self,
        source: impl Read,
        headers: &Headers,
        visit: &mut impl FnMut(Line) -> Result<(), Error>,
    ) -> Result<u64, Error> {
        let path = self.path.clone();
        let failed = |error: io::Error| JournalProblem::Io(error).at(&path);
        let (mut lines, mut whole_bytes) = (LineSplitter::new(source), 0);
        self.damage.retain(|damage| damage.line <= self.line);
        while lines.advance().map_err(failed)? {
            lines.skip_rest().map_err(failed)?;
            let marked = lines.text().strip_suffix(TORN_MARK);
            let is_last = marked.is_some() || !lines.ended;
            self.take(marked.unwrap_or(lines.text()), is_last, headers, visit)?;
            if !lines.ended {
                break;
            }
            // A line that was marked as torn has been reported, and is no longer the last.
            self.damage.pop_if(|damage| damage.torn);
            self.line += 1;
            whole_bytes = lines.bytes;
        }
        Ok(whole_bytes)
    }

    /// Takes the `text` of the next line, which `is_last` if it is or once was the file's last and had no end.
    fn take(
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
                self.previous = unseal(text).map_or(0, |(_, checksum)| checksum);
            }
            return self.take_sound(line, visit);
        }
        let is_comment = |text: &[u8]| {
            text.starts_with(b"#") && !text.iter().any(|&byte| byte < b' ' && byte != b'\t')
        };
        // After a torn last line, `cat` puts the next file's header in mid-line.
        if let Some(header) = header_in(text).filter(|_| !text.starts_with(b"#")) {
            self.take(&text[..text.len() - header.len()], true, headers, visit)?;
            self.may_be_journal = true;
            self.section = Section::Other;
            return Line::parse(header, headers)
                .map_or(Ok(()), |line| self.take_sound(line, visit));
        }
        if self.section == Section::Unknown {
            self.may_be_journal |=
                as_text(text).is_none_or(|text| text.contains(" plan=")) || unseal(text).is_some();
        }
        let has_one_for_all = self.section == Section::Unknown || self.damage.len() >= MOST_DAMAGE;
        match (self.section, self.damage.last_mut()) {
            (Section::Other | Section::Empty, _) => return Ok(()),
            // The last damage stands for this line too, so a change to it must make that damage new.
            (_, Some(last)) if has_one_for_all => {
                last.fingerprint = checksum_after(last.fingerprint, text);
                return Ok(());
            }
            (Section::Unknown, None) => {
                self.add_damage(text, Loss::Unknown);
                return Ok(());
            }
            _ => {}
        }

        // One flipped bit turns a 3 into a #, and a line end into a letter, so comments are looked into as well.
        let is_sound = |text: &[u8]| Line::parse(text, headers).is_some();
        let may_follow = |text: &[u8]| text.is_empty() || is_comment(text) || is_sound(text);
        let after_comment = || {
            let start = (2..text.len().min(1024)).find(|&at| is_sound(&text[at..]))?;
            let is_commented_out = matches!(text[start - 1], b' ' | b'#');
            (text.starts_with(b"#") && !is_commented_out).then(|| vec![text[start..].to_vec()])
        };
        let is_on_purpose_or_cut = |lines: &Vec<Vec<u8>>| {
            text.strip_prefix(b"#") == Some(&lines[0]) || (is_last && lines[0].starts_with(text))
        };
        if let Some(lines) = repaired(text, is_sound, may_follow)
            .or_else(after_comment)
            .filter(|lines| !is_on_purpose_or_cut(lines))
        {
            let lines = lines.iter().filter_map(|line| Line::parse(line, headers));
            return self.take_repaired(text, lines, visit);
        }
        // A comment that is appended to a file with no last line end shares that line.
        let comment = memchr::memmem::find(text, b"# ").filter(|&at| is_comment(&text[at..]));
        match comment {
            _ if is_comment(text) => {}
            Some(at) => return self.take(text[..at].trim_ascii(), true, headers, visit),
            None if is_last && as_text(text).is_some() => {
                self.add_damage(text, Loss::Nothing).torn = true
            }
            None if is_last && is_growing(&self.path) => _ = self.add_damage(text, Loss::Tail),
            None if is_notice(&self.path) => _ = self.add_damage(text, Loss::Unknown),
            None => _ = self.add_damage(text, Loss::of(text)),
        }
        Ok(())
    }

    fn take_sound(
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

    /// Takes the `lines` that the damaged `text` was.
    fn take_repaired(
        &mut self,
        text: &[u8],
        lines: impl Iterator<Item = Line>,
        visit: &mut impl FnMut(Line) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut loss = Loss::Nothing;
        for line in lines {
            if let Line::Record(record) = &line {
                // A repair is a guess, so its value may speak against another but never stands by itself.
                visit(Line::Doubt(Scope::of(record)))?;
                if record.symmetry.is_none() {
                    loss = Loss::Record(record.chunk, record.value);
                }
            }
            self.take_sound(line, visit)?;
        }
        self.add_damage(text, loss);
        Ok(())
    }

    /// Notes that the next line, which has this `text`, is damaged.
    fn add_damage(&mut self, text: &[u8], loss: Loss) -> &mut Damage {
        let loss = if self.damage.len() + 1 >= MOST_DAMAGE { Loss::Unknown } else { loss };
        self.damage.push(self.next_line_as_damage(text, loss));
        self.damage.last_mut().expect("it has just been added")
    }

    pub(super) fn next_line_as_damage(&self, text: &[u8], loss: Loss) -> Damage {
        let (path, line) = (self.path.clone(), self.line + 1);
        Damage { path, line, torn: false, loss, fingerprint: checksum_after(self.previous, text) }
    }
}

fn checksum_after(previous: u32, text: &[u8]) -> u32 {
    let mut checksum = crc32fast::Hasher::new_with_initial(previous);
    checksum.update(text);
    checksum.finalize()
}
