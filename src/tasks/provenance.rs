//! Which runs computed a count, on what, and when.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::{Duration, SystemTime};

use crate::base::{Run, RunId, Symmetry};
use crate::journal::Records;

/// A journal gives the start of a run in whole seconds, so runs that overlap by less may have followed one another.
const START_PRECISION: Duration = Duration::from_secs(1);

/// Where the values and the times of a count come from. A chunk that was computed twice is credited to one run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Provenance {
    /// Whether the call that returned it did the work.
    pub source: Source,
    /// The runs that did the work. The run of a CPU that only fed a GPU is among them.
    pub runs: Vec<Run>,
    /// When each process was at work. It is empty if the journals do not say so for all of them.
    shifts: Vec<Shift>,
    /// The time by the clock, added up over the runs.
    pub(super) elapsed: Duration,
}

/// Who did the work of a count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Source {
    /// This call computed every chunk.
    Computed,
    /// Every chunk was read from a journal.
    Journal,
    /// This call computed some chunks, and read the others.
    Mixed,
}

/// A fact that several runs may or may not have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Common<T> {
    /// They all have this value.
    Same(T),
    /// They differ, or only some of them record it.
    Mixed,
    /// None of them records it.
    Unknown,
}

/// The time for which one process was at work, and its threads.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Shift {
    time: Range<SystemTime>,
    threads: u64,
}

impl<T: PartialEq> Common<T> {
    /// What `values` have in common, where `None` stands for a value that is not recorded.
    pub fn of(values: impl IntoIterator<Item = Option<T>>) -> Self {
        let mut values = values.into_iter();
        let first = values.next().flatten();
        if values.any(|value| value != first) {
            return Common::Mixed;
        }
        first.map_or(Common::Unknown, Common::Same)
    }
}

impl Provenance {
    /// The provenance of the finished chunks of the count with that `symmetry`.
    pub(super) fn of(records: &Records, symmetry: Option<Symmetry>) -> Self {
        let mut wall_micros = BTreeMap::<RunId, u64>::new();
        for record in records.chunks(symmetry).map(|chunk| chunk.timed()) {
            let sum = wall_micros.entry(record.run).or_default();
            *sum = sum.saturating_add(record.wall_micros);
        }
        // The runs of one process share a clock, so their times add up to that of its main run.
        let mut processes = BTreeMap::<RunId, Duration>::new();
        for (&run, &micros) in &wall_micros {
            let time = processes.entry(records.described(run).map_or(run, Run::call)).or_default();
            *time = time.saturating_add(Duration::from_micros(micros));
        }
        let shift = |(&main, &time): (&RunId, &Duration)| {
            let run = records.described(main)?;
            let start = humantime::parse_rfc3339(run.started.as_deref()?).ok()?;
            let threads = run.threads.unwrap_or(0).into();
            Some(Shift { time: start..start.checked_add(time)?, threads })
        };
        let ids: BTreeSet<RunId> = wall_micros.keys().chain(processes.keys()).copied().collect();
        let source = match ids.iter().filter(|&&id| records.is_own(id)).count() {
            own if own == ids.len() => Source::Computed,
            0 => Source::Journal,
            _ => Source::Mixed,
        };
        Self {
            source,
            runs: ids.into_iter().map(|id| records.run_or_id(id)).collect(),
            shifts: processes.iter().map(shift).collect::<Option<_>>().unwrap_or_default(),
            elapsed: processes.into_values().fold(Duration::ZERO, Duration::saturating_add),
        }
    }

    fn cpu_runs(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(|run| run.gpu.is_none())
    }

    /// The model of the CPU.
    pub fn cpu(&self) -> Common<&str> {
        Common::of(self.cpu_runs().map(|run| run.cpu.as_deref()))
    }

    /// The vector path.
    pub fn simd(&self) -> Common<&str> {
        Common::of(self.cpu_runs().map(|run| run.simd.as_deref()))
    }

    /// The threads of each run.
    pub fn threads(&self) -> Common<u32> {
        Common::of(self.cpu_runs().map(|run| run.threads))
    }

    /// The version of `queens`.
    pub fn release(&self) -> Common<&str> {
        Common::of(self.cpu_runs().map(|run| run.release.as_deref()))
    }

    /// The model and the driver of the GPUs.
    pub fn gpu(&self) -> Common<&str> {
        Common::of(self.runs.iter().filter_map(|run| run.gpu.as_deref()).map(Some))
    }

    /// How many different GPUs took part.
    pub fn gpus(&self) -> usize {
        let on_gpus = self.runs.iter().filter(|run| run.gpu.is_some());
        on_gpus.map(|run| (run.host_or_alias(), &run.device)).collect::<BTreeSet<_>>().len()
    }

    /// How many different hosts took part, if every run names its own.
    pub fn hosts(&self) -> Option<usize> {
        let names = self.runs.iter().map(|run| Some(run.host_or_alias()?.to_ascii_lowercase()));
        names.collect::<Option<BTreeSet<_>>>().map(|names| names.len())
    }

    /// The time from the start of the first run to the end of the last, if the journals give it.
    pub fn span(&self) -> Option<Range<SystemTime>> {
        let start = self.shifts.iter().map(|shift| shift.time.start).min()?;
        Some(start..self.shifts.iter().map(|shift| shift.time.end).max()?)
    }

    /// The time by the clock for which at least one run was at work, if the journals give it.
    pub fn wall_time(&self) -> Option<Duration> {
        let mut times: Vec<_> = self.shifts.iter().map(|shift| shift.time.clone()).collect();
        times.sort_by_key(|time| time.start);
        let mut covered_until = times.first()?.start;
        let mut total = Duration::ZERO;
        for Range { start, end } in times {
            let length = end.duration_since(start).unwrap_or_default();
            let overlap = covered_until.duration_since(start).unwrap_or_default();
            let added =
                if overlap < START_PRECISION { length } else { length.saturating_sub(overlap) };
            total += added;
            covered_until = covered_until.max(start) + added;
        }
        Some(total)
    }

    /// The most threads that were at work at once, if the journals give them.
    pub fn most_threads(&self) -> Option<u64> {
        let mut changes = Vec::new();
        for Shift { time, threads } in &self.shifts {
            let start = time.start + START_PRECISION;
            if start < time.end {
                changes.extend([(start, *threads as i64), (time.end, -(*threads as i64))]);
            }
        }
        changes.sort_unstable();
        let alone = self.shifts.iter().map(|shift| shift.threads).max().filter(|&most| most > 0)?;
        let mut at_work = 0;
        let mut most = alone;
        for (_, change) in changes {
            at_work += change;
            most = most.max(at_work as u64);
        }
        Some(most)
    }
}

/// The provenance of several counts together.
impl std::iter::Sum for Provenance {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let parts: Vec<Self> = parts.filter(|part| !part.runs.is_empty()).collect();
        let are_all_dated = parts.iter().all(|part| !part.shifts.is_empty());
        let shifts = parts.iter().filter(|_| are_all_dated).flat_map(|part| part.shifts.clone());
        Self {
            source: match Common::of(parts.iter().map(|part| Some(part.source))) {
                Common::Same(source) => source,
                _ => Source::Mixed,
            },
            shifts: shifts.collect(),
            elapsed: parts
                .iter()
                .map(|part| part.elapsed)
                .fold(Duration::ZERO, Duration::saturating_add),
            runs: parts.into_iter().flat_map(|part| part.runs).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_that_overlap_add_their_threads_and_not_their_time() {
        let at = |seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        let shifts = [(0, 100, 4), (50, 120, 8), (120, 130, 10), (500, 510, 1)]
            .map(|(start, end, threads)| Shift { time: at(start)..at(end), threads });
        let provenance = Provenance {
            source: Source::Journal,
            runs: Vec::new(),
            shifts: shifts.to_vec(),
            elapsed: Duration::ZERO,
        };
        assert_eq!(provenance.wall_time(), Some(Duration::from_secs(140)));
        assert_eq!(provenance.most_threads(), Some(12));
        let brief = Shift { time: at(0)..at(0) + START_PRECISION / 4, threads: 1 };
        let in_turn = Provenance { shifts: vec![brief; 3], ..provenance.clone() };
        assert_eq!(
            (in_turn.wall_time(), in_turn.most_threads()),
            (Some(3 * START_PRECISION / 4), Some(1))
        );
        assert_eq!(provenance.span(), Some(at(0)..at(510)));
    }
}
