//! Shortens names so that they can still be told apart.

/// The text after a difference is more informative than the text before it, so distances before a
/// difference are multiplied by this factor.
const LEADING_TEXT_PENALTY: usize = 3;

/// Shortens `name` to at most `width` characters. Keeps the text around each position at which it
/// first differs from one of the `others`, and replaces each omitted part with an ellipsis.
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
    // If there is nothing to tell the name apart from, its start is kept.
    let distance_to_difference = |index: usize| {
        let distance = |&difference: &usize| {
            if index < difference {
                LEADING_TEXT_PENALTY * (difference - index)
            } else {
                index - difference
            }
        };
        differences.iter().map(distance).min().unwrap_or(index)
    };
    let mut kept: Vec<usize> = (0..chars.len()).collect();
    kept.sort_by_cached_key(|&index| distance_to_difference(index));
    kept.truncate(width);
    // The ellipses need room too, so the least useful characters are dropped until the result fits.
    loop {
        let mut short = Vec::new();
        for (index, &c) in chars.iter().enumerate() {
            if kept.contains(&index) {
                short.push(c);
            } else if short.last() != Some(&'…') {
                short.push('…');
            }
        }
        if short.len() <= width || kept.is_empty() {
            return short.into_iter().collect();
        }
        kept.pop();
    }
}

/// Shortens the name of a CPU or a GPU by removing the words that do not distinguish models.
pub fn short_model(model: &str) -> String {
    let name = model
        .replace("(R)", "")
        .replace("(TM)", "")
        .replace("(family ", "(")
        .replace(", model ", "/");
    name.split(' ')
        .filter(|word| !["Intel", "Processor", "CPU", "NVIDIA", "GeForce", ""].contains(word))
        .collect::<Vec<_>>()
        .join(" ")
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
