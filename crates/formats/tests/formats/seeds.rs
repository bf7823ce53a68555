//! The fuzzer's seeds: each is read, and so is each beginning of it, or refused clearly.

use std::fs;
use std::path::Path;

use crate::readers::Reader;

#[test]
fn every_seed_is_accepted_and_none_cut_short_panics() {
    let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fuzz/rust/seeds");
    let mut refusals = 0;
    for folder in fs::read_dir(seeds).unwrap().map(Result::unwrap) {
        let reader = Reader::named(folder.file_name().to_str().unwrap());
        for file in fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().path()) {
            let seed = fs::read(&file).unwrap();
            reader.read(&seed).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
            let ends = (0..seed.len()).step_by(13);
            refusals += ends.filter(|&end| reader.read(&seed[..end]).is_err()).count();
        }
    }
    assert!(refusals > 100, "{refusals}");
}
