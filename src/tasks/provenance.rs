//! Which runs computed a count, on what hardware, and when.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::{Duration, SystemTime};

use crate::base::{Run, RunId, Symmetry};
use crate::journal::Records;

/// The precision of a run's start time in a journal. Runs that seem to overlap by less than this
/// may really have run one after the other.
const START_PRECISION: Duration = Duration::from_secs(1);

/// The runs that computed the chunks of a count, with their hardware and their times.
///
/// A chunk that was computed twice is credited to only one run, so recounts and audits are normally
/// left out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Provenance {
    /// Whether the library call that returned this value did the work itself.
    pub source: Source,
    /// The runs that did the work, including any run of a CPU that only fed a GPU.
    pub runs: Vec<Run>,
    /// The period for which each process worked. It is empty unless the journals give the periods
    /// of all the processes.
    periods: Vec<WorkPeriod>,
    /// The wall time, added up over the processes.
    pub(super) elapsed: Duration,
}

/// Whether the chunks of a count were computed by the library call that returned it, or read from
/// journals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Source {
    /// The library call computed every chunk.
    Computed,
    /// Every chunk was read from a journal.
    Journal,
    /// The library call computed some chunks, and read the others from journals.
    Mixed,
}

/// The value of a property, such as the CPU's model, that several runs may or may not share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Common<T> {
    /// All the runs have this value.
    Same(T),
    /// The runs have different values, or only some of them record a value.
    Mixed,
    /// None of the runs records a value.
    Unknown,
}

/// The period for which one process worked, and its number of threads.
#[derive(Clone, Debug, PartialEq, Eq)]
struct WorkPeriod {
    time: Range<SystemTime>,
    threads: u64,
}

impl<T: PartialEq> Common<T> {
    /// Returns what `values` have in common, where `None` stands for a value that is not recorded.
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
    /// Returns the provenance of the finished chunks of the count with this `symmetry`.
    pub(super) fn of(records: &Records, symmetry: Option<Symmetry>) -> Self {
        let mut wall_micros = BTreeMap::<RunId, u64>::new();
        for record in records.chunks(symmetry).map(|chunk| chunk.timed()) {
            let sum = wall_micros.entry(record.run).or_default();
            *sum = sum.saturating_add(record.wall_micros);
        }
        // The runs of one process share a clock, so their wall times add up to that of the process,
        // which is named by its main run.
        let mut processes = BTreeMap::<RunId, Duration>::new();
        for (&run, &micros) in &wall_micros {
            let time = processes.entry(records.described(run).map_or(run, Run::call)).or_default();
            *time = time.saturating_add(Duration::from_micros(micros));
        }
        let period = |(&main, &time): (&RunId, &Duration)| {
            let run = records.described(main)?;
            let start = humantime::parse_rfc3339(run.started.as_deref()?).ok()?;
            let threads = run.threads.unwrap_or(0).into();
            Some(WorkPeriod { time: start..start.checked_add(time)?, threads })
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
            periods: processes.iter().map(period).collect::<Option<_>>().unwrap_or_default(),
            elapsed: processes.into_values().fold(Duration::ZERO, Duration::saturating_add),
        }
    }

    fn cpu_runs(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(|run| run.gpu.is_none())
    }

    /// Returns the model of the CPU that the runs used.
    pub fn cpu(&self) -> Common<&str> {
        Common::of(self.cpu_runs().map(|run| run.cpu.as_deref()))
    }

    /// Returns the instruction set that the CPU runs used.
    pub fn simd(&self) -> Common<&str> {
        Common::of(self.cpu_runs().map(|run| run.simd.as_deref()))
    }

    /// Returns the number of threads that each CPU run used.
    pub fn threads(&self) -> Common<u32> {
        Common::of(self.cpu_runs().map(|run| run.threads))
    }

    /// Returns the version of `queens` that did the work.
    pub fn release(&self) -> Common<&str> {
        Common::of(self.cpu_runs().map(|run| run.release.as_deref()))
    }

    /// Returns the model and the driver of the GPUs. It is [`Common::Unknown`] if no GPU took part.
    pub fn gpu(&self) -> Common<&str> {
        Common::of(self.runs.iter().filter_map(|run| run.gpu.as_deref()).map(Some))
    }

    /// Counts the different GPUs that took part.
    pub fn gpus(&self) -> usize {
        let on_gpus = self.runs.iter().filter(|run| run.gpu.is_some());
        on_gpus.map(|run| (run.host_or_alias(), &run.device)).collect::<BTreeSet<_>>().len()
    }

    /// Counts the different hosts that took part. Returns `None` if some run has neither a host's
    /// name nor an alias.
    pub fn hosts(&self) -> Option<usize> {
        let names = self.runs.iter().map(|run| Some(run.host_or_alias()?.to_ascii_lowercase()));
        names.collect::<Option<BTreeSet<_>>>().map(|names| names.len())
    }

    /// Returns the period from the start of the first run to the end of the last, if the journals
    /// give it. A run's end is taken to be its start plus its time at work, without any pauses.
    pub fn span(&self) -> Option<Range<SystemTime>> {
        let start = self.periods.iter().map(|period| period.time.start).min()?;
        Some(start..self.periods.iter().map(|period| period.time.end).max()?)
    }

    /// Returns the wall time during which at least one run was working, if the journals give it.
    pub fn wall_time(&self) -> Option<Duration> {
        let mut times: Vec<_> = self.periods.iter().map(|period| period.time.clone()).collect();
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

    /// Returns the greatest number of threads that were working at once, if the journals give it.
    pub fn most_threads(&self) -> Option<u64> {
        // Each change is a time, and the number of threads that started or stopped then.
        let mut changes = Vec::new();
        for WorkPeriod { time, threads } in &self.periods {
            let start = time.start + START_PRECISION;
            if start < time.end {
                changes.extend([(start, *threads as i64), (time.end, -(*threads as i64))]);
            }
        }
        changes.sort_unstable();
        // A period shorter than the precision has made no change, but its threads count too.
        let mut most =
            self.periods.iter().map(|period| period.threads).max().filter(|&most| most > 0)?;
        let mut at_work = 0;
        for (_, change) in changes {
            at_work += change;
            most = most.max(at_work as u64);
        }
        Some(most)
    }
}

/// Combines the provenances of several counts, such as the sizes of one table.
impl std::iter::Sum for Provenance {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let parts: Vec<Self> = parts.filter(|part| !part.runs.is_empty()).collect();
        let are_all_dated = parts.iter().all(|part| !part.periods.is_empty());
        let periods = parts.iter().filter(|_| are_all_dated).flat_map(|part| part.periods.clone());
        Self {
            source: match Common::of(parts.iter().map(|part| Some(part.source))) {
                Common::Same(source) => source,
                _ => Source::Mixed,
            },
            periods: periods.collect(),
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
        let periods = [(0, 100, 4), (50, 120, 8), (120, 130, 10), (500, 510, 1)]
            .map(|(start, end, threads)| WorkPeriod { time: at(start)..at(end), threads });
        let provenance = Provenance {
            source: Source::Journal,
            runs: Vec::new(),
            periods: periods.to_vec(),
            elapsed: Duration::ZERO,
        };
        assert_eq!(provenance.wall_time(), Some(Duration::from_secs(140)));
        assert_eq!(provenance.most_threads(), Some(12));
        let brief = WorkPeriod { time: at(0)..at(0) + START_PRECISION / 4, threads: 1 };
        let consecutive = Provenance { periods: vec![brief; 3], ..provenance.clone() };
        assert_eq!(
            (consecutive.wall_time(), consecutive.most_threads()),
            (Some(3 * START_PRECISION / 4), Some(1))
        );
        assert_eq!(provenance.span(), Some(at(0)..at(510)));
    }
}
