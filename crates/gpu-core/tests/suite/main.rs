//! gpu-core's tests. Those with `cuda` in their name need a GPU and are ignored by default.

mod arrays;
mod backend;
#[cfg(feature = "files")]
mod files;
mod launches;
mod memory;
mod ordering;
mod primitives;

use std::process::Command;

use gpu_core::Stream;

fn stream() -> Stream {
    gpu_core::testing::cuda().stream().unwrap().clone()
}

/// Reruns the calling test in a process of its own, prepared by `setup`. True in that process.
fn isolated(setup: impl FnOnce(&mut Command) -> &mut Command) -> bool {
    if std::env::var_os("ISOLATED").is_some() {
        return true;
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--include-ignored", "--exact", std::thread::current().name().unwrap()]);
    let output = setup(command.env("ISOLATED", "1")).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && text.contains("1 passed"), "{text}");
    false
}

/// What `work` logs, at every level.
fn logged(work: impl FnOnce()) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    let subscriber = tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_writer(file.reopen().unwrap());
    tracing::subscriber::with_default(subscriber.finish(), work);
    std::fs::read_to_string(file.path()).unwrap()
}
