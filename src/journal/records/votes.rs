//! Decides which value wins when the records of a chunk differ.

use crate::base::Run;
use crate::journal::line::Record;

/// A record, with the run that computed it.
pub(crate) type Witness<'a> = (Record, &'a Run);

/// Returns two independent witnesses of the value that wins among the `witnesses` of one chunk.
///
/// A value needs two independent witnesses to win. If several values have two, the value with the
/// most hosts wins, and a tie has no winner.
pub(super) fn winning_pair<'a>(witnesses: &[Witness<'a>]) -> Option<[Witness<'a>; 2]> {
    // Each candidate is a value's number of hosts, with its first independent pair.
    let mut candidates: Vec<(usize, [Witness<'a>; 2])> = Vec::new();
    for (at, &second) in witnesses.iter().enumerate() {
        let value = second.0.value;
        if candidates.iter().any(|(_, [(known, _), _])| known.value == value) {
            continue;
        }
        let mut earlier = witnesses[..at].iter().copied();
        if let Some(first) = earlier.find(|&first| agree_independently(first, second)) {
            candidates.push((hosts_for(witnesses, value), [first, second]));
        }
    }
    candidates.sort_by_key(|&(hosts, _)| hosts);
    let (most_hosts, pair) = candidates.pop()?;
    let is_tie = candidates.last().is_some_and(|&(hosts, _)| hosts == most_hosts);
    (!is_tie).then_some(pair)
}

/// Counts the hosts that give `value` and are known to differ from one another. A GPU does not
/// count as a further host, since its host's CPU prepares its work.
pub(super) fn hosts_for(witnesses: &[Witness<'_>], value: u128) -> usize {
    let mut runs: Vec<&Run> =
        witnesses.iter().filter(|(record, _)| record.value == value).map(|&(_, run)| run).collect();
    // No run is known to differ from an unnamed run, so an unnamed run must not come first.
    runs.sort_by_key(|run| run.host_or_alias().is_none());
    let mut hosts: Vec<&Run> = Vec::new();
    for run in runs {
        if hosts.iter().all(|host| host.is_apart_from(run)) {
            hosts.push(run);
        }
    }
    hosts.len()
}

/// Returns whether two records agree and are independent: they come from the reference
/// implementation and the optimised kernels, from two hosts, or from a CPU and a GPU. Two GPUs are
/// not independent, since one compiler may have built the kernels of both.
fn agree_independently((a, run_a): Witness<'_>, (b, run_b): Witness<'_>) -> bool {
    let has_cpu = run_a.gpu.is_none() || run_b.gpu.is_none();
    a.value == b.value
        && a.run != b.run
        && has_cpu
        && (a.is_audit != b.is_audit || run_a.is_other_witness(run_b))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::RunId;
    use crate::count::Chunk;

    /// Parses a token such as `2rb` into a record and its run. The first character is the value.
    /// The second is `r` for the reference implementation, `o` for the optimised kernels, or the
    /// number of a GPU. The rest is the name of the host, if it has one.
    fn witness(token: &str, run: RunId) -> (Record, Run) {
        let (value, processor, host) = (&token[..1], &token[1..2], &token[2..]);
        let device = processor.parse::<u8>().ok().map(|number| number.to_string());
        let record = Record {
            symmetry: None,
            chunk: Chunk(0),
            value: value.parse().unwrap(),
            cpu_micros: 0,
            wall_micros: 0,
            run,
            is_audit: processor == "r",
        };
        let run = Run {
            host: (!host.is_empty()).then(|| host.to_owned()),
            gpu: device.clone(),
            device,
            started: Some(String::new()),
            ..Run::undescribed(run)
        };
        (record, run)
    }

    /// Returns the winning value among `tokens`, each of which is a record of a run of its own.
    fn winner(tokens: &str) -> Option<u128> {
        let ids = (1..).map(|number: u64| RunId::from_bits(number << 32));
        let owned: Vec<_> =
            tokens.split(' ').zip(ids).map(|(token, id)| witness(token, id)).collect();
        let witnesses: Vec<Witness<'_>> =
            owned.iter().map(|(record, run)| (*record, run)).collect();
        winning_pair(&witnesses).map(|[(record, _), _]| record.value)
    }

    #[test]
    fn only_independent_records_outvote() {
        let disputed = [
            "1oa 2rb",
            "1oa 2ob 2oB 2ob",
            "1oa 2rb 2rb",
            "1oa 2o 2o",
            "1oa 1ra 2ob 2rb 2ob 2rb",
            "1oa 1ob 2oc 2od",
            "1oa 20a",
            "1oa 10a 11a 2ob 2rb",
            "1oa 20a 21a 20b",
            "1oa 1ra 2oa 2ra 2ra",
        ];
        for tokens in disputed {
            assert_eq!(winner(tokens), None, "{tokens}");
        }
        let settled = [
            "1oa 2ob 2rb",
            "1ra 2ob 2oc",
            "1oa 1ra 1oa 2ob 2oc",
            "1o 2o 2r",
            "10a 2oa 2ra",
            "10a 11a 10b 2oa 2ra",
            "1oa 20a 2ra",
            "10a 21a 2oa",
            "10 2o 2r",
        ];
        for tokens in settled {
            assert_eq!(winner(tokens), Some(2), "{tokens}");
        }
    }
}
