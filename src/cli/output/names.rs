//! Shortening names so that they can still be told apart.

/// What follows a difference says more than what leads up to it, so a character before one is this many times as
/// far from it.
const COST_OF_LEADING_UP: usize = 3;

/// `name` in at most `width` characters. It keeps the text round each place where it first differs from one of the
/// `others`, and puts an ellipsis for what it leaves out.
pub fn shortened<'a>(name: &str, others: impl Iterator<Item = &'a str>, width: usize) -> String {
    let chars: Vec<char> = name.chars().collect();
    if chars.len() <= width {
        return name.to_owned();
    }
    let first_difference =
        |other: &str| chars.iter().zip(other.chars()).take_while(|(a, b)| *a == b).count();
    let mut differences: Vec<usize> = others
        .filter(|&other| other != name)
        .map(|other| first_difference(other).min(chars.len() - 1))
        .collect();
    differences.sort_unstable();
    differences.dedup();
    let distance = |at: usize| {
        let from = |&place: &usize| {
            if at < place { COST_OF_LEADING_UP * (place - at) } else { at - place }
        };
        differences.iter().map(from).min().unwrap_or(at)
    };
    let mut kept: Vec<usize> = (0..chars.len()).collect();
    kept.sort_by_cached_key(|&at| distance(at));
    kept.truncate(width);
    loop {
        let mut short = Vec::new();
        for (at, &c) in chars.iter().enumerate() {
            if kept.contains(&at) {
                short.push(c);
            } else if short.last() != Some(&'…') {
                short.push('…');
            }
        }
        if short.len() <= width || kept.pop().is_none() {
            return short.into_iter().collect();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_differs_stays_visible() {
        let all = |names: &[&str], width| -> Vec<String> {
            names.iter().map(|name| shortened(name, names.iter().copied(), width)).collect()
        };
        assert_eq!(
            all(&["results/2027/alpha/score.json", "results/2027/beta/score.json"], 12),
            ["…7/alpha/sc…", "…7/beta/sco…"]
        );
        let cpus =
            ["Intel Xeon (family 6, model 207)", "Intel Xeon (family 6, model 106)", "AMD EPYC"];
        assert_eq!(all(&cpus, 14), ["Intel X…l 207)", "Intel X…l 106)", "AMD EPYC"]);
        assert_eq!(all(&["only one long name"], 9), ["only one…"]);
    }
}
