//! The CSV and NumPy tables of `circuit batch`.
#![no_main]

#[expect(dead_code, reason = "only the reader is fuzzed")]
#[path = "../../crates/circuit/src/cli/table.rs"]
mod table;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().expect("there is a temporary folder");
    std::fs::write(&file, bytes).expect("it has room");
    if let Ok(table) = table::Table::read(file.path(), 3) {
        let mut weights = [1.0; 6];
        (0..table.rows()).for_each(|row| table.fill(row, &mut weights));
        assert!(weights.iter().all(|weight| (0.0..f64::INFINITY).contains(weight)));
    }
});
