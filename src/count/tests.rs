use super::symmetric::{Symmetric, Turn};
use super::*;
use crate::published;
use crate::simd::Path;

fn total(n: u32, version: PlanVersion, path: Path) -> u128 {
    let plan = PlanId::new(n, version, &[]).unwrap().plan();
    let mut worker = plan.worker(path);
    (0..plan.chunks()).map(|chunk| worker.value(Chunk(chunk), &Stop::default()).unwrap()).sum()
}

fn assert_published(version: PlanVersion, sizes: std::ops::RangeInclusive<u32>, paths: Vec<Path>) {
    for path in paths {
        for n in sizes.clone() {
            assert_eq!(
                total(n, version, path),
                published::get(n).unwrap().solutions,
                "n = {n} on {path:?}"
            );
        }
    }
}

#[test]
fn backtrack_matches_the_table_on_every_path() {
    assert_published(PlanVersion::Backtrack1, 0..=13, Path::for_tests());
}

#[test]
fn backtrack_matches_the_table_on_large_boards() {
    assert_published(PlanVersion::Backtrack1, 14..=16, Path::available());
}

#[test]
fn colour_matches_the_table_on_every_path() {
    assert_published(PlanVersion::Colour1, 0..=16, Path::for_tests());
    assert_published(PlanVersion::Colour2, 0..=16, Path::for_tests());
}

#[test]
fn colour_matches_the_table_on_large_boards() {
    assert_published(PlanVersion::Colour1, 17..=18, Path::available());
    assert_published(PlanVersion::Colour2, 17..=18, Path::available()[..1].to_vec());
}

#[test]
fn the_reference_matches_the_table() {
    for n in 0..=11 {
        assert_eq!(reference::count(n).unwrap(), published::get(n).unwrap().solutions);
    }
    assert!(matches!(reference::count(33), Err(Error::TooLarge { n: 33, max: 32 })));
}

#[test]
fn symmetric_counts_match_the_table() {
    for fields in published::rows().skip(2) {
        let n: u32 = fields[0].parse().unwrap();
        for (turn, field, largest) in [(Turn::Half, 3, 19), (Turn::Quarter, 4, 29)] {
            let search = Symmetric { n, turn };
            if n <= largest {
                let found: u128 = (0..search.parts())
                    .map(|part| search.value(part, &Stop::default()).unwrap())
                    .sum();
                assert_eq!(found.to_string(), fields[field], "n = {n}, {turn:?}");
            }
        }
    }
}

#[test]
fn the_published_table_is_whole_and_passes_its_own_check() {
    assert!(published::all().map(|row| row.n).eq(0..=29));
    for (row, fields) in published::all().zip(published::rows()).skip(2) {
        let [half, quarter] = [3, 4].map(|field| fields[field].parse::<u128>().unwrap());
        let eightfold = row.solutions + half + 2 * quarter;
        assert_eq!((eightfold % 8, row.unique.unwrap_or(eightfold / 8)), (0, eightfold / 8));
        assert_eq!(row.source.contains("self-published"), row.n > 27);
    }
}

#[test]
fn a_stopped_worker_gives_no_value_and_can_go_on() {
    for &version in PlanVersion::ALL {
        let plan = PlanId::new(13, version, &[]).unwrap().plan();
        let (mut worker, stop, chunk) =
            (plan.worker(Path::available()[0]), Stop::default(), Chunk(2));
        stop.raise();
        assert_eq!(worker.value(chunk, &stop), Err(Stopped));
        assert_eq!(plan.recheck(chunk, &stop), Err(Stopped));
        assert_eq!(worker.value(chunk, &Stop::default()), plan.recheck(chunk, &Stop::default()));
    }
}

#[test]
fn plans_never_change_their_number_of_chunks() {
    let chunks = |version| {
        (0..=32)
            .map(|n| PlanId::new(n, version, &[]).unwrap().plan().chunks().to_string())
            .collect::<Vec<_>>()
    };
    let colour = "1 1 1 1 1 2 1 2 2 3 1 3 2 5 7 18 21 56 61 204 333 1023 3201 5561 20280 35713 235988 853506 262223 879279 \
        3009963 11684490 38261752";
    let backtrack = "1 1 1 1 3 6 10 15 21 28 36 45 55 66 78 91 105 120 1088 1224 10944 12160 13440 118272 1036288 9043968 \
        78643200 681574400 5888802816 50734301184 435939180544 3736621547520 31954556682240";
    assert_eq!(
        [chunks(PlanVersion::Colour1).join(" "), chunks(PlanVersion::Backtrack1).join(" ")],
        [colour, backtrack]
    );
    let colour_2 = "1 1 1 1 2 2 2 5 12 16 12 61 100 6 7 15 16 59 21 226 55 1428 2159 9346 4263 33157 \
        13596 230490 577697 1991942 7721725 49082862 78514132";
    assert_eq!(chunks(PlanVersion::Colour2).join(" "), colour_2);
}

#[test]
fn a_new_count_gets_the_fastest_plan() {
    let plan =
        |n: u32, method: Method| PlanId::fastest(n, method, &[]).unwrap().version.to_string();
    let plans = [13, 14, 15, 16, 17, 20, 21, 22, 32].map(|n| plan(n, Method::Auto));
    assert_eq!(
        plans.join(" "),
        "backtrack/1 colour/1 colour/2 colour/1 colour/2 colour/1 colour/2 colour/2 colour/2"
    );
    assert_eq!([plan(4, Method::Colour), plan(30, Method::Backtrack)], ["colour/1", "backtrack/1"]);
    assert_eq!(" COLOR/2".parse::<PlanVersion>().unwrap(), PlanVersion::Colour2);
    assert!(
        ["colour", "colour/3", "auto/1", ""]
            .iter()
            .all(|name| name.parse::<PlanVersion>().is_err())
    );
}
