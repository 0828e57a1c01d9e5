//! `queens bench`.

mod chart;
mod measurement;
mod series;
mod stopwatch;
mod textbook;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{ArgPredicate, PathBufValueParser, TypedValueParser};
use queens::{Options, PlanVersion};
use serde_json::{Value, json};

use self::measurement::Measurement;
use self::series::{Contender, Series};
use self::stopwatch::Stopwatch;
use crate::cli::args::flags::{Output, SimdName};
use crate::cli::args::parse;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::output::machine;
use crate::cli::output::table::{Format, Table};
use crate::cli::supervisor::Supervisor;
use crate::cli::terminal::Console;

/// Time sizes, methods, vector paths and thread counts, checking every count
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  queens bench\n  queens bench 18..20 --method colour --simd avx2,portable -j 1,8 --max-time 1m --chart time.svg"
)]
pub struct Args {
    /// Sizes, as MIN..MAX or a list such as 16,18
    #[arg(default_value = "10..20", value_parser = sizes, allow_hyphen_values = true)]
    sizes: Sizes,

    /// Methods. The first two are plain scalar baselines, on one thread
    #[arg(
        long,
        value_enum,
        value_delimiter = ',',
        ignore_case = true,
        default_value = "textbook,bitmask,backtrack,colour",
        default_value_if("plan", ArgPredicate::IsPresent, None)
    )]
    method: Vec<Contender>,

    /// Plans, such as colour/1,colour/2. Each takes the place of its method's fastest, and without --method only these are timed
    #[arg(long, value_name = "NAME/VERSION", value_delimiter = ',')]
    plan: Vec<PlanVersion>,

    /// Vector paths
    #[arg(long, value_enum, value_delimiter = ',', ignore_case = true, default_value = "auto")]
    simd: Vec<SimdName>,

    /// Thread counts [default: 1, and the CPUs that this process may use]
    #[arg(short = 'j', long, value_name = "T", value_delimiter = ',', value_parser = parse::threads, allow_negative_numbers = true)]
    threads: Vec<usize>,

    /// Timed runs of each
    #[arg(long, value_name = "K", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=1000), allow_negative_numbers = true)]
    repeats: u32,

    /// Untimed runs before those
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u32).range(0..=1000), allow_negative_numbers = true)]
    warmup: u32,

    /// Skip a size once a smaller one shows that a run would take longer than this
    #[arg(long, value_name = "TIME", default_value = "1500ms", value_parser = parse::duration, allow_hyphen_values = true)]
    max_time: Duration,

    /// Also write the results to this file as JSON
    #[arg(long, value_name = "FILE")]
    export_json: Option<PathBuf>,

    /// Also write the results to this file as CSV
    #[arg(long, value_name = "FILE")]
    export_csv: Option<PathBuf>,

    /// Also write the results to this file as Markdown
    #[arg(long, value_name = "FILE")]
    export_markdown: Option<PathBuf>,

    /// Draw time against n, on a log scale, to this SVG file
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(svg_path))]
    chart: Option<PathBuf>,

    #[command(flatten)]
    output: Output,
}

/// In order, without repeats.
#[derive(Clone)]
struct Sizes(Vec<u32>);

fn sizes(text: &str) -> Result<Sizes, String> {
    let mut sizes = Vec::new();
    for part in text.split(',') {
        sizes.extend(parse::range(part).unwrap_or_else(|| parse::range_end(part).map(|n| n..=n))?);
    }
    sizes.sort_unstable();
    sizes.dedup();
    Ok(Sizes(sizes))
}

/// `path`, unless its name promises another kind of picture.
fn svg_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    let ending = path.extension().unwrap_or_default();
    if ["png", "jpg", "jpeg", "gif", "pdf"].iter().any(|other| ending.eq_ignore_ascii_case(other)) {
        return Err("the chart is SVG, so end its name with .svg");
    }
    Ok(path)
}

pub fn run(args: &Args, console: Console) -> Outcome {
    let supervisor = Supervisor::new(console, Options::new(), None)?;
    let threads = if args.threads.is_empty() {
        vec![1, machine::usable_cpus()]
    } else {
        args.threads.clone()
    };
    let series = Series::all(&args.method, &args.plan, &args.simd, &threads)?;
    let exports = [
        (&args.export_json, Format::Json),
        (&args.export_csv, Format::Csv),
        (&args.export_markdown, Format::Markdown),
    ];
    for path in exports.iter().map(|(path, _)| *path).chain([&args.chart]).flatten() {
        check_writable(path).map_err(|error| cannot_write(path, &error))?;
    }

    let stopwatch = Stopwatch {
        supervisor: &supervisor,
        warmup: args.warmup,
        repeats: args.repeats,
        max_time: args.max_time,
    };
    let measurements = stopwatch.measure_all(&series, &args.sizes.0)?;
    for (path, format) in exports {
        save(path.as_ref(), |out| write(out, format, &measurements))?;
    }
    save(args.chart.as_ref(), |out| chart::write(out, &measurements))?;
    Ok(write(&mut io::stdout(), args.output.format, &measurements)?)
}

/// Lets a bad path fail before any timing. It changes no old file, and leaves no empty one.
fn check_writable(path: &Path) -> io::Result<()> {
    match File::create_new(path) {
        Ok(_) => fs::remove_file(path),
        Err(_) => File::options().append(true).create(true).open(path).map(drop),
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::Unusable(format!("cannot write {}: {error}", path.display()))
}

fn save(path: Option<&PathBuf>, write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Outcome {
    let Some(path) = path else { return Ok(()) };
    let mut bytes = Vec::new();
    write(&mut bytes)
        .and_then(|()| fs::write(path, bytes))
        .map_err(|error| cannot_write(path, &error))
}

fn write(out: &mut impl Write, format: Format, measurements: &[Measurement]) -> io::Result<()> {
    let rows = measurements.iter().map(|measurement| measurement.fields(measurements));
    let facts = json!(machine::Machine::this());
    if format == Format::Json {
        return writeln!(
            out,
            "{:#}",
            json!({"machine": facts, "results": rows.collect::<Vec<Value>>()})
        );
    }
    if format != Format::Csv {
        let summary = machine::Machine::this().to_string().replace('\n', ".\n");
        writeln!(out, "{summary}.\nEach speedup is against the first row with the same n.\n")?;
    }
    let columns = [
        ("method", 9),
        ("simd", 8),
        ("threads", 0),
        ("n", 2),
        ("seconds", 9),
        ("spread_percent", 0),
        ("speedup", 8),
        ("efficiency", 0),
        ("growth", 0),
        ("plan", 11),
    ];
    // Each row of a CSV file says where it was measured, so that files can be put together.
    let rows = rows.map(|mut row| {
        if let Some(row) = row.as_object_mut() {
            // The plan stays last, where it moves none of the older columns.
            let plan = row.shift_remove_entry("plan");
            row.extend(
                ["cpu", "compiler", "version"]
                    .map(|field| (field.to_owned(), facts[field].clone())),
            );
            row.extend(plan);
        }
        row
    });
    Table::array(out, format, &columns).all(rows)
}
