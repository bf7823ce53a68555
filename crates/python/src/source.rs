//! The source that this engine was built from. It travels inside the module, so a plug-in can be
//! built on exactly this engine however the package was installed.

use std::collections::BTreeMap;

use include_dir::{Dir, DirEntry, include_dir};
use pyo3::prelude::*;

macro_rules! files {
    ($($path:literal),* $(,)?) => {
        [$(($path, include_bytes!(concat!("../../../", $path)).as_slice())),*]
    };
}

static FILES: [(&str, &[u8]); 10] = files![
    "Cargo.lock",
    "Cargo.toml",
    "LICENSE",
    "crates/engine/Cargo.toml",
    "crates/flitwise/Cargo.toml",
    "crates/formats/Cargo.toml",
    "crates/python/Cargo.toml",
    "examples/plugin/Cargo.toml",
    "examples/plugin/pyproject.toml",
    "examples/plugin/ring.toml",
];

static FOLDERS: [(&str, Dir); 5] = [
    ("crates/engine/src", include_dir!("$CARGO_MANIFEST_DIR/../engine/src")),
    ("crates/flitwise/src", include_dir!("$CARGO_MANIFEST_DIR/../flitwise/src")),
    ("crates/formats/src", include_dir!("$CARGO_MANIFEST_DIR/../formats/src")),
    ("crates/python/src", include_dir!("$CARGO_MANIFEST_DIR/src")),
    ("examples/plugin/src", include_dir!("$CARGO_MANIFEST_DIR/../../examples/plugin/src")),
];

/// The contents of each file, by its path in the repository.
#[pyfunction]
pub fn source() -> BTreeMap<String, &'static [u8]> {
    let mut files: BTreeMap<_, _> = FILES.map(|(path, content)| (path.into(), content)).into();
    for (root, folder) in &FOLDERS {
        let mut unvisited: Vec<_> = folder.entries().iter().collect();
        while let Some(entry) = unvisited.pop() {
            match entry {
                DirEntry::Dir(folder) => unvisited.extend(folder.entries()),
                DirEntry::File(file) => {
                    files.insert(format!("{root}/{}", file.path().display()), file.contents());
                }
            }
        }
    }
    files
}
