//! Which side of a dispute is right.
//!
//! Two records are *independent* if one is by the plain code and one by the tuned code, in different
//! runs, or if they are from different hardware: two hosts, or a CPU and a GPU. Two GPUs are not, since one
//! compiler may have built the kernels of both. A value needs two independent records to overrule any other.

use super::Record;
use crate::base::Run;

/// A record, with the run that computed it.
pub(crate) type Witness = (Record, Run);

/// The places of two independent `witnesses` of one chunk whose value overrules every other, if any does.
pub(crate) fn ruling(witnesses: &[Witness]) -> Option<[usize; 2]> {
    let pairs = (0..witnesses.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
    let independent = pairs.filter(|&[a, b]| are_independent(&witnesses[a], &witnesses[b]));
    let sides: Vec<_> =
        independent.map(|pair| (pair, Side::of(witnesses, witnesses[pair[0]].0.value))).collect();
    let prevails = |side: &Side<'_>| {
        sides.iter().all(|(_, other)| other.value == side.value || side.outweighs(other))
    };
    sides.iter().find(|(_, side)| prevails(side)).map(|&(pair, _)| pair)
}

/// Two independent `witnesses` that give `value`, from other hardware than that of `run`.
pub(crate) fn others_against(witnesses: &[Witness], value: u128, run: &Run) -> Option<[Run; 2]> {
    let apart = witnesses
        .iter()
        .filter(|(record, other)| record.value == value && other.is_other_witness(run));
    let apart: Vec<Witness> = apart.cloned().collect();
    ruling(&apart).map(|pair| pair.map(|at| apart[at].1.clone()))
}

fn are_independent((a, run_a): &Witness, (b, run_b): &Witness) -> bool {
    let has_cpu = run_a.gpu.is_none() || run_b.gpu.is_none();
    a.value == b.value
        && a.run != b.run
        && has_cpu
        && (a.is_audit != b.is_audit || run_a.is_other_witness(run_b))
}

/// The runs that give one value.
struct Side<'a> {
    value: u128,
    runs: usize,
    /// One of them for each host that is known to be another. A host's GPUs add none, since its CPU prepares
    /// their work.
    hosts: Vec<&'a Run>,
}

impl<'a> Side<'a> {
    fn of(witnesses: &'a [Witness], value: u128) -> Self {
        let mut runs: Vec<&Run> = witnesses
            .iter()
            .filter(|(record, _)| record.value == value)
            .map(|(_, run)| run)
            .collect();
        runs.sort_by_key(|run| run.host_or_alias().is_none());
        let mut hosts: Vec<&Run> = Vec::new();
        for &run in &runs {
            if hosts.iter().all(|host| host.is_apart_from(run)) {
                hosts.push(run);
            }
        }
        Self { value, runs: runs.len(), hosts }
    }

    /// Repeating itself wins a host nothing against another, only against its own passing faults.
    fn outweighs(&self, other: &Side<'_>) -> bool {
        let is_one_host = other.hosts.len() == 1 && !self.hosts[0].is_apart_from(other.hosts[0]);
        self.hosts.len() > other.hosts.len() || (is_one_host && self.runs > other.runs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::RunId;
    use crate::count::Chunk;

    /// Each word is a record of its own run: the value, `p` or `t` for plain or tuned or else a GPU's
    /// digit, and the host.
    fn winner(records: &str) -> Option<u128> {
        let witness = |(at, word): (usize, &str)| {
            let (run, value) =
                (RunId::from_bits((at as u64 + 1) << 32), word[..1].parse().unwrap());
            let is_audit = &word[1..2] == "p";
            let record = Record {
                symmetry: None,
                chunk: Chunk(0),
                value,
                cpu_micros: 0,
                wall_micros: 0,
                run,
                is_audit,
            };
            (
                record,
                Run {
                    host: (word.len() > 2).then(|| word[2..].to_owned()),
                    gpu: word[1..2].parse::<u8>().ok().map(|_| "card".to_owned()),
                    device: word[1..2].parse::<u8>().ok().map(|number| number.to_string()),
                    started: Some(String::new()),
                    ..Run::undescribed(run)
                },
            )
        };
        let witnesses: Vec<Witness> = records.split(' ').enumerate().map(witness).collect();
        ruling(&witnesses).map(|[first, _]| witnesses[first].0.value)
    }

    #[test]
    fn only_independent_records_overrule() {
        for open in [
            "1ta 2pb",
            "1ta 2tb 2tB 2tb",
            "1ta 2pb 2pb",
            "1ta 2t 2t",
            "1ta 1pa 2tb 2pb 2tb 2pb",
            "1ta 1tb 2tc 2td",
            "1ta 20a",
            "1ta 10a 11a 2tb 2pb",
            "1ta 20a 21a 20b",
        ] {
            assert_eq!(winner(open), None, "{open}");
        }
        for settled in [
            "1ta 2tb 2pb",
            "1pa 2tb 2tc",
            "1ta 1pa 1ta 2tb 2tc",
            "1ta 1pa 2ta 2pa 2pa",
            "1t 2t 2p",
            "10a 2ta 2pa",
            "10a 11a 10b 2ta 2pa",
            "1ta 20a 2pa",
            "10a 21a 2ta",
            "10 2t 2p",
        ] {
            assert_eq!(winner(settled), Some(2), "{settled}");
        }
    }
}
