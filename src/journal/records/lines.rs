//! Turns records back into lines, so that several journals can be merged into one.

use std::collections::BTreeMap;

use super::collection::Records;
use crate::base::RunId;
use crate::journal::line::Line;

impl Records {
    /// Returns every line of a journal that holds these records. Whatever casts doubt on a record
    /// comes before that record, so a truncated copy cannot leave it unchallenged.
    pub(in crate::journal) fn lines(&self) -> impl Iterator<Item = Line> {
        let drops = self.drops.iter().map(|(&scope, &state)| Line::Drop(scope, state));
        let doubts = self.doubts.iter().map(|&scope| Line::Doubt(scope));
        // Damaged lines are not copied, so a `damage` line says what each may have held.
        let damage = self.open_damage().map(|damage| Line::Damage(damage.fingerprint, damage.loss));
        let runs = self.runs.values().map(|(run, _)| Line::Run(Box::new(run.clone())));
        let contested = || self.all_chunks().filter(|chunk| chunk.is_contested());
        let uncontested = self.all_chunks().filter(|chunk| !chunk.is_contested());
        let winners = contested().flat_map(|chunk| chunk.agreeing());
        let losers = contested().flat_map(|chunk| {
            chunk
                .iter()
                .filter(move |record| chunk.is_disputed() || record.value != chunk.first().value)
        });
        let records = winners
            .chain(losers)
            .chain(self.hidden())
            .chain(uncontested.flat_map(|chunk| chunk.iter()));
        let marks = self.marks.iter().map(|&(run, mark)| Line::Mark(run, mark));
        let cleared = self.cleared.iter().map(|&fingerprint| Line::Cleared(fingerprint));
        drops
            .chain(doubts)
            .chain(damage)
            .chain(runs)
            .chain(records.map(Line::Record))
            .chain(marks)
            .chain(cleared)
    }

    /// Returns the line that describes `run`, and its last mark. Without that mark, a run that has
    /// ended would seem to have gone silent.
    pub(crate) fn lines_about(&self, run: RunId) -> impl Iterator<Item = Line> {
        let described = self.described(run).map(|run| Line::Run(Box::new(run.clone())));
        described.into_iter().chain(self.marks(run).next_back().map(|mark| Line::Mark(run, mark)))
    }

    /// Returns whether these records already have everything that `line` says.
    pub(in crate::journal) fn has(&self, line: &Line) -> bool {
        match line {
            Line::Record(record) => {
                let chunk = self.get(record.symmetry, record.chunk);
                chunk.is_some_and(|chunk| chunk.iter().any(|own| own.is_copy_of(record)))
                    || self.store.hides_copy_of(record)
            }
            Line::Run(run) => self.described(run.id).is_some_and(|own| !run.says_more_than(own)),
            Line::Mark(run, mark) => self.marks.contains(&(*run, *mark)),
            Line::Drop(scope, state) => self.drops.get(scope).is_some_and(|own| own >= state),
            Line::Doubt(scope) => self.doubts.contains(scope),
            Line::Damage(fingerprint, _) => {
                self.damage.iter().any(|own| own.fingerprint == *fingerprint)
            }
            Line::Cleared(fingerprint) => self.cleared.contains(fingerprint),
            Line::Shard(_) | Line::Header(_) | Line::End | Line::Unknown => true,
        }
    }

    /// Replaces each host's name by an alias of the form `SCOPE-NUMBER`. The scope is a hash of the
    /// ids of the runs that had a host's name, since another set of runs would number the hosts
    /// differently.
    pub(crate) fn hide_hosts(&mut self) {
        let named = self.described_runs().filter(|run| run.host.is_some());
        let scope =
            crc32fast::hash(named.map(|run| run.id.to_string()).collect::<String>().as_bytes());
        let mut numbers = BTreeMap::new();
        for (run, _) in self.runs.values_mut() {
            if let Some(host) = run.host.take() {
                let next = numbers.len() + 1;
                let number = numbers.entry(host.to_ascii_lowercase()).or_insert(next);
                run.alias = Some(format!("{scope:08x}-{number}"));
            }
        }
        self.settle();
    }
}
