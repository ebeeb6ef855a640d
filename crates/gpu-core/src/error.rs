//! What can go wrong.

use std::fmt;
use std::ops::Range;

use bytesize::ByteSize;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failed device operation. Only [`Error::DeviceLost`] is beyond recovery.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant's fields")]
pub enum Error {
    #[error("no usable GPU: {0}")]
    Unavailable(#[from] Unavailable),
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    #[error("GPU {ordinal} faulted and cannot be used again in this process: {cause}")]
    DeviceLost { ordinal: usize, cause: DriverError },
    #[error(transparent)]
    Driver(#[from] DriverError),
    #[error("{label}: {len} elements of {element_bytes} bytes are more than can be addressed")]
    SizeOverflow { label: &'static str, len: usize, element_bytes: usize },
    #[error("{operation} needs equal lengths, but got {left} and {right}")]
    LengthMismatch { operation: &'static str, left: usize, right: usize },
    #[error("{operation} takes at most {limit}, but got {len}")]
    TooLong { operation: &'static str, len: usize, limit: usize },
    #[error("range {range:?} is outside a view of {len} elements")]
    OutOfRange { range: Range<usize>, len: usize },
    #[error("{label} belongs to another `Device`; open the GPU once and clone that handle")]
    WrongDevice { label: &'static str },
    #[error("this array is on the {found}, but is needed on the {needed}")]
    WrongBackend { found: &'static str, needed: &'static str },
    #[error("{address:#x} is not the start of {bytes} bytes of aligned memory on GPU {ordinal}")]
    BadPointer { address: u64, bytes: usize, ordinal: usize },
    #[error("kernel {kernel} takes {expected} bytes of parameters, but was given {given}")]
    WrongParams { kernel: String, expected: usize, given: usize },
    #[error("kernel {kernel} cannot run on {blocks} x {rows} blocks")]
    GridTooLarge { kernel: String, blocks: usize, rows: usize },
    #[error("the driver could not compile a kernel: {cause}: {log}")]
    BadPtx { cause: DriverError, log: String },
    #[error("{operation} cannot be recorded into a graph")]
    Recording { operation: &'static str },
}

/// Why there is no GPU to use.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant's fields")]
pub enum Unavailable {
    #[error("this program was built without nvcc, so it has no kernels")]
    NoKernels,
    #[error("no NVIDIA driver is installed")]
    NoDriver,
    #[error("the driver supports CUDA {}.{}, but 12.0 is needed", version / 1000, version % 1000 / 10)]
    OldDriver { version: i32 },
    #[error("GPU {ordinal} was asked for, but {count} are visible")]
    NoDevice { ordinal: usize, count: usize },
    #[error("the driver did not start: {0}")]
    Start(DriverError),
    #[error(
        "this build's kernels do not load on the {card} (see CUDA_ARCHS, and use an nvcc no newer than the driver): {cause}"
    )]
    Incompatible { card: String, cause: DriverError },
}

/// A call that the CUDA driver refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{call} failed: {description} (CUDA error {code})")]
pub struct DriverError {
    /// The driver function.
    pub call: &'static str,
    /// Its `CUresult`.
    pub code: u32,
    /// The driver's words for that code.
    pub description: String,
}

/// An allocation that did not fit. Sizes are in bytes.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub struct OutOfMemory {
    /// What the memory was for.
    pub label: &'static str,
    /// How much was asked for.
    pub requested: u64,
    /// The budget that it would exceed, or `None` if the machine itself ran out.
    pub budget: Option<u64>,
    /// What was held at the time, by label, largest first.
    pub held: Vec<(&'static str, u64)>,
}

impl fmt::Display for OutOfMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LISTED: usize = 5;
        write!(f, "out of memory: {} needs {}", self.label, ByteSize(self.requested))?;
        if !self.held.is_empty() {
            let total = self.held.iter().map(|held| held.1).sum();
            let largest = self.held.iter().take(LISTED);
            let list: Vec<_> =
                largest.map(|held| format!("{} {}", held.0, ByteSize(held.1))).collect();
            let more = if self.held.len() > LISTED { ", ..." } else { "" };
            write!(f, ", beside {} held ({}{more})", ByteSize(total), list.join(", "))?;
        }
        self.budget.map_or(Ok(()), |budget| write!(f, "; the limit is {}", ByteSize(budget)))
    }
}

pub(crate) fn same_len(operation: &'static str, left: usize, right: usize) -> Result<()> {
    if left == right { Ok(()) } else { Err(Error::LengthMismatch { operation, left, right }) }
}

/// The size of `len` elements, which never wraps.
pub(crate) fn byte_len<T>(label: &'static str, len: usize) -> Result<usize> {
    let overflow = |_| Error::SizeOverflow { label, len, element_bytes: size_of::<T>() };
    Ok(std::alloc::Layout::array::<T>(len).map_err(overflow)?.size())
}
