//! The checkpoints of `fvm solve`.
#![no_main]

#[expect(dead_code, reason = "only the reader is fuzzed")]
#[path = "../../crates/fvm/src/cli/checkpoint.rs"]
mod checkpoint;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok((_, states)) = checkpoint::read(bytes, 0, 2, 1) {
        assert_eq!((states.len(), states[0].values.len()), (1, 2));
    }
});
