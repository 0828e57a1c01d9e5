//! Reading the JSON and CSV exports of this release and of every earlier one.

use std::io::Read;
use std::path::Path;

use queens::MAX_COUNT_N;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::score::SavedScore;
use crate::cli::failure::Outcome;
use crate::cli::input::text::Source;
use crate::cli::output::spread::Spread;
use crate::cli::output::units;

/// The largest export that is read. Real ones are a thousand times smaller.
const MOST_BYTES: u64 = 64 << 20;
/// The times that are believed, in seconds.
const PLAUSIBLE: std::ops::Range<f64> = 1e-12..1e18;

/// One export.
pub struct Saved {
    /// As the user wrote it.
    pub file: String,
    pub origin: Origin,
    pub rows: Vec<SavedRow>,
}

/// The build and the machine.
#[derive(Deserialize)]
pub struct Origin {
    version: String,
    compiler: String,
    cpu: String,
    commit: Option<String>,
}

/// The fields that a comparison needs. The first release's exports lack the optional ones.
#[derive(Deserialize)]
pub struct SavedRow {
    pub method: String,
    pub simd: Option<String>,
    pub threads: usize,
    pub n: u32,
    pub repeats: u32,
    seconds: f64,
    seconds_min: f64,
    seconds_max: f64,
    pub plan: Option<String>,
    series: Option<String>,
    pub work: Option<String>,
    pub digest: Option<String>,
    whole_seconds: Option<f64>,
}

#[derive(Deserialize)]
struct Document {
    machine: Origin,
    results: Vec<SavedRow>,
}

/// What a file holds.
pub enum Export {
    Times(Saved),
    Score(SavedScore),
}

/// Reads an export of any kind.
pub fn read(path: &Path) -> Outcome<Export> {
    let (source, mut text) = (Source::new(Some(path)), String::new());
    source
        .open()?
        .take(MOST_BYTES)
        .read_to_string(&mut text)
        .map_err(|error| source.unusable(error))?;
    let foreign = |why: &dyn std::fmt::Display| {
        source.unusable(format_args!("this is not a JSON or CSV export of `queens bench`: {why}"))
    };
    let (text, file) = (text.trim(), path.display().to_string());
    // A spreadsheet may have saved it with another separator.
    let separator = |heading: &str| {
        text.trim_start_matches('"').strip_prefix(heading)?.bytes().find(|byte| *byte != b'"')
    };
    let json = serde_json::from_str::<serde_json::Value>(text);
    let score = match (separator("workload"), &json) {
        (Some(separator), _) => Some(
            rows(text, separator)
                .and_then(|scores| Ok((scores, rows(text, separator)?)))
                .map_err(|error| foreign(&error))?,
        ),
        (None, Ok(json)) if json.get("workload").is_some() => {
            let both = SavedScore::deserialize(json)
                .and_then(|score| Ok((vec![score], vec![Origin::deserialize(&json["machine"])?])));
            Some(both.map_err(|error| foreign(&error))?)
        }
        (None, _) => None,
    };
    if let Some((mut scores, mut origins)) = score {
        let score = scores.pop().zip(origins.pop()).map(|(score, origin): (SavedScore, Origin)| {
            SavedScore { file, cpu: origin.cpu, ..score }
        });
        return score
            .filter(SavedScore::is_plausible)
            .map(Export::Score)
            .ok_or_else(|| foreign(&"it has no possible score"));
    }
    let document = match separator("method") {
        Some(separator) => {
            let both = rows(text, separator)
                .and_then(|results| Ok((results, rows(text, separator)?.pop())));
            both.map(|(results, machine)| machine.map(|machine| Document { machine, results }))
                .map_err(|error| foreign(&error))?
        }
        None => Some(json.and_then(Document::deserialize).map_err(|error| foreign(&error))?),
    };
    let Some(Document { machine: origin, results: rows }) =
        document.filter(|document| !document.results.is_empty())
    else {
        return Err(source.unusable("this export has no results"));
    };
    if let Some(at) = rows.iter().position(|row| !row.is_plausible()) {
        return Err(foreign(&format!("result {} has an impossible figure", at + 1)));
    }
    Ok(Export::Times(Saved { file, origin, rows }))
}

fn rows<T: DeserializeOwned>(text: &str, separator: u8) -> csv::Result<Vec<T>> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes())
        .deserialize()
        .collect()
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { version, compiler, cpu, commit } = self;
        let commit = commit.as_ref().map(|commit| format!(" ({commit})")).unwrap_or_default();
        write!(
            f,
            "{cpu}; queens {version}{commit}; {}",
            compiler.split(" (").next().unwrap_or_default()
        )
    }
}

impl SavedRow {
    pub fn seconds(&self) -> Spread {
        Spread { least: self.seconds_min, median: self.seconds, most: self.seconds_max }
    }

    /// The time for the whole count. For a shard it is an estimate.
    pub fn whole_seconds(&self) -> Spread {
        self.seconds().times(self.whole_seconds.map_or(1.0, |whole| whole / self.seconds))
    }

    /// The name of its series, without the threads.
    pub fn counter(&self) -> String {
        let series = self.series();
        let threads = format!(", {}", units::plural(self.threads as u64, "thread"));
        series.strip_suffix(&threads).unwrap_or(&series).to_owned()
    }

    pub fn series(&self) -> String {
        match (&self.series, &self.simd) {
            (Some(series), _) => series.clone(),
            (None, Some(simd)) => {
                format!("{}, {simd}, {}", self.method, units::plural(self.threads as u64, "thread"))
            }
            (None, None) => self.method.clone(),
        }
    }

    fn is_plausible(&self) -> bool {
        let is_ordered = |time: Spread| {
            let times = [time.least, time.median, time.most];
            times.is_sorted() && times.iter().all(|time| PLAUSIBLE.contains(time))
        };
        self.n <= MAX_COUNT_N
            && (1..=queens::MAX_THREADS).contains(&self.threads)
            && is_ordered(self.seconds())
            && is_ordered(self.whole_seconds())
    }
}
