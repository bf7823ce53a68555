//! Fuzzes the reader that the variable `READER` names.

#![no_main]

mod readers;

use std::sync::LazyLock;

use readers::Reader;

static READER: LazyLock<Reader> =
    LazyLock::new(|| Reader::named(&std::env::var("READER").expect("READER names a reader")));

libfuzzer_sys::fuzz_target!(|input: &[u8]| drop(READER.read(input)));
