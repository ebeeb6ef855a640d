#![doc = include_str!("../README.md")]

mod array;
mod backend;
mod buffer;
#[cfg(feature = "cli")]
pub mod cli;
mod compile;
mod device;
mod driver;
mod error;
#[cfg(feature = "files")]
pub mod files;
mod gpu;
mod graph;
mod kernel;
mod launch;
mod ledger;
mod pinned;
mod pool;
mod real;
mod reducer;
mod stage;
mod staging;
mod stream;
pub mod testing;
mod transfer;
mod view;

pub use array::Array;
pub use backend::{Backend, Job, Options, ParseRequestError, Reason, Request};
pub use buffer::Buffer;
pub use device::Device;
pub use driver::DeviceInfo;
pub use error::{DriverError, Error, OutOfMemory, Result, Unavailable};
pub use gpu::{Scan, Sort};
pub use graph::Graph;
pub use kernel::{Image, Kernel};
pub use launch::{Binder, Grid};
pub use ledger::{Counters, Memory};
pub use pinned::Pinned;
pub use real::Real;
pub use reducer::Reducer;
pub use stage::Stage;
pub use staging::Staging;
pub use stream::{Event, Stream};
pub use view::{View, ViewMut};

/// Whether nvcc was found when this program was built. Without it only the CPU can be used.
pub const HAS_KERNELS: bool = cfg!(has_kernels);

/// Locks data that no panic can leave half updated, so that poisoning means nothing.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
