//! The folders import each other only in the direction that docs/architecture.md gives.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

/// Lists the Rust files under `folder`, without those that hold only tests.
fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = entries(folder).filter(|path| path.file_stem() != Some("tests".as_ref()));
    let files = paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension() == Some("rs".as_ref())).collect()
}

/// Returns the name after each `crate::` in a file, outside its comments and its tests.
fn imported_folders(path: &Path) -> Vec<String> {
    let text = fs::read_to_string(path).unwrap();
    let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = before_tests.lines().filter(|line| !line.trim().starts_with("//"));
    let paths = code.flat_map(|line| line.split("crate::").skip(1));
    paths.map(|path| path.chars().take_while(|c| c.is_alphanumeric()).collect()).collect()
}

#[test]
fn imports_point_down_the_table() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let layers: Vec<&str> =
        page.lines().filter_map(|line| line.strip_prefix("| `src/")?.split('/').next()).collect();
    let folder_of = |layer: &&str| root.join("src").join(layer);
    assert_eq!(
        layers.iter().map(folder_of).collect::<BTreeSet<_>>(),
        entries(&root.join("src")).filter(|path| path.is_dir()).collect(),
    );
    for (level, layer) in layers.iter().enumerate() {
        // The command is a crate of its own, which reaches the library only as `queens::`.
        let allowed = if *layer == "cli" { &layers[..1] } else { &layers[level..] };
        for path in sources(&folder_of(layer)) {
            for name in imported_folders(&path) {
                assert!(allowed.contains(&name.as_str()), "{path:?} uses crate::{name}");
            }
        }
    }
}
