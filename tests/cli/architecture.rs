use std::fs;
use std::path::{Path, PathBuf};

pub(crate) fn source_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { source_files(&path) } else { vec![path] }).collect()
}

pub(crate) fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

#[test]
fn a_module_imports_only_those_declared_before_it() {
    let library = fs::read_to_string(source_folder().join("lib.rs")).unwrap();
    let order: Vec<&str> = library
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    assert!(order.len() > 10, "the modules were not found");
    for (index, module) in order.iter().enumerate() {
        for file in source_files(&source_folder().join(module)) {
            let text = fs::read_to_string(&file).unwrap();
            for later in &order[index + 1..] {
                assert!(!text.contains(&format!("crate::{later}::")), "{} imports {later}", file.display());
            }
        }
    }
}
