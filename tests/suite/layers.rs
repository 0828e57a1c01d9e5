//! The folders import each other only in the direction that docs/architecture.md gives.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_test = |path: &Path| path.ends_with("tests.rs") || folder.ends_with("tests");
    let within = |path: PathBuf| if path.is_dir() { sources(&path) } else { vec![path] };
    paths
        .flat_map(within)
        .filter(|path| path.extension() == Some("rs".as_ref()) && !is_test(path))
        .collect()
}

#[test]
fn imports_point_down_the_table() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let layers: Vec<&str> =
        page.lines().filter_map(|line| line.strip_prefix("| `src/")?.split('/').next()).collect();
    assert_eq!(
        layers.len(),
        fs::read_dir(root.join("src"))
            .unwrap()
            .filter(|entry| entry.as_ref().unwrap().path().is_dir())
            .count()
    );
    for (level, layer) in layers.iter().enumerate() {
        let allowed = if *layer == "cli" { &layers[..1] } else { &layers[level..] };
        for path in sources(&root.join("src").join(layer)) {
            let text = fs::read_to_string(&path).unwrap();
            let code = text
                .split("#[cfg(test)]\nmod tests {")
                .next()
                .unwrap()
                .lines()
                .filter(|line| !line.trim().starts_with("//"));
            for rest in code.flat_map(|line| line.split("crate::").skip(1)) {
                let name = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap();
                assert!(allowed.contains(&name), "{path:?} uses crate::{rest}");
            }
        }
    }
}
