//! Where a job runs, and why.

use std::fmt;
use std::str::FromStr;
use std::sync::{LazyLock, Once};

use bytesize::ByteSize;

use crate::driver::Context;
use crate::{Device, Error, HAS_KERNELS, Result, Stream, Unavailable};

/// What the first use of a GPU costs a process, in seconds.
const COLD_START: f64 = 0.3;
/// What a further [`Device`] costs, with its first allocation.
const WARM_START: f64 = 0.01;

/// The backend that a user asks for: `auto`, `cpu`, `cuda` or `cuda:N`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Request {
    /// The first GPU if it is usable, large enough and worth starting; otherwise the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// This GPU, or an error.
    Cuda(usize),
}

/// Text that names no backend.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a backend; use auto, cpu, cuda or cuda:N")]
pub struct ParseRequestError(String);

impl FromStr for Request {
    type Err = ParseRequestError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda(0)),
            other => (other.strip_prefix("cuda:").and_then(|ordinal| ordinal.parse().ok()))
                .map(Self::Cuda)
                .ok_or_else(|| ParseRequestError(text.into())),
        }
    }
}

/// A user's settings for [`Backend::select`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Options {
    /// The backend asked for.
    pub request: Request,
    /// The most working memory to use, in bytes. On a GPU it becomes the device's budget.
    pub memory_limit: Option<u64>,
}

/// An engine's estimate of a job, which decides [`Request::Auto`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Job {
    /// The device memory that it needs.
    pub device_bytes: u64,
    /// The time that it would take on this machine's CPU threads.
    pub cpu_seconds: f64,
}

/// Why a [`Backend`] is what it is.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Reason {
    /// The caller named it.
    Requested,
    /// A GPU is usable, and the job fits and repays starting it.
    Worthwhile,
    /// The job ends on the CPU before a GPU would have started.
    TooSmall,
    /// The job does not fit the GPU or the memory limit.
    DoesNotFit {
        /// The job's estimate, in bytes.
        needed: u64,
        /// What could be had, in bytes.
        available: u64,
    },
    /// No GPU could be opened.
    NoGpu(Error),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Requested => f.write_str("as requested"),
            Self::Worthwhile => f.write_str("the job fits the GPU and repays starting it"),
            Self::TooSmall => f.write_str("the job is too small to repay starting a GPU"),
            Self::DoesNotFit { needed, available } => {
                write!(
                    f,
                    "the job needs {} on a GPU, and {} is available",
                    ByteSize(*needed),
                    ByteSize(*available)
                )
            }
            Self::NoGpu(error) => error.fmt(f),
        }
    }
}

/// The CPU, or a stream of a GPU, with the reason for that choice. It prints as `cpu` or `cuda:N`.
///
/// The choice is made once: an engine never changes backend in the middle of a job. CPU work runs
/// on the current rayon pool.
#[derive(Debug, Clone)]
pub struct Backend {
    stream: Option<Stream>,
    reason: Reason,
    /// On a GPU the device's budget takes this place.
    cpu_memory_limit: Option<u64>,
}

impl Backend {
    /// The CPU.
    pub fn cpu() -> Self {
        Self { stream: None, reason: Reason::Requested, cpu_memory_limit: None }
    }

    /// A new stream on a newly opened GPU.
    pub fn cuda(ordinal: usize) -> Result<Self> {
        Ok(Self::on(Device::open(ordinal)?.stream()?))
    }

    /// An existing stream.
    pub fn on(stream: Stream) -> Self {
        Self { stream: Some(stream), ..Self::cpu() }
    }

    /// Chooses the backend for `job`. Only a request for a GPU that cannot be opened fails.
    pub fn select(options: &Options, job: Job) -> Result<Self> {
        let backend = match options.request {
            Request::Cpu => Self::cpu(),
            Request::Cuda(ordinal) => Self::cuda(ordinal)?,
            Request::Auto => match Self::worthwhile_gpu(options.memory_limit, job) {
                Ok(gpu) => Self { reason: Reason::Worthwhile, ..gpu },
                Err(reason) => Self { reason, ..Self::cpu() },
            },
        };
        tracing::info!("backend {backend}: {}", backend.reason);
        Ok(backend.with_memory_limit(options.memory_limit))
    }

    fn worthwhile_gpu(limit: Option<u64>, job: Job) -> Result<Self, Reason> {
        if !HAS_KERNELS {
            static WARN: Once = Once::new();
            WARN.call_once(|| {
                if Device::count() > 0 {
                    tracing::warn!(
                        "a GPU is present, but {}; using the CPU",
                        Unavailable::NoKernels
                    );
                }
            });
            return Err(Reason::NoGpu(Unavailable::NoKernels.into()));
        }
        if job.cpu_seconds < if Context::is_open(0) { WARM_START } else { COLD_START } {
            return Err(Reason::TooSmall);
        }
        let fits = |available| match job.device_bytes {
            needed if needed > available => Err(Reason::DoesNotFit { needed, available }),
            _ => Ok(()),
        };
        fits(limit.unwrap_or(u64::MAX))?;
        let device = Device::open(0).map_err(Reason::NoGpu)?;
        fits(device.available().map_err(Reason::NoGpu)?)?;
        device.stream().map(Self::on).map_err(Reason::NoGpu)
    }

    /// Limits working memory to `bytes`. On a GPU this sets the budget of the whole [`Device`].
    #[must_use]
    pub fn with_memory_limit(mut self, bytes: Option<u64>) -> Self {
        match &self.stream {
            Some(stream) => stream.device().set_budget(bytes),
            None => self.cpu_memory_limit = bytes,
        }
        self
    }

    /// The most working memory to use, in bytes.
    pub fn memory_limit(&self) -> Option<u64> {
        self.stream.as_ref().map_or(self.cpu_memory_limit, |stream| stream.device().memory().budget)
    }

    /// Fails if `bytes` of working memory, needed for `label`, exceed the limit or, on the CPU
    /// without a limit, all the memory that this process could ever have.
    pub fn check_memory(&self, label: &'static str, bytes: u64) -> Result<()> {
        let limit = self.memory_limit().or_else(|| self.stream.is_none().then(host_memory)?);
        match limit.filter(|&limit| bytes > limit) {
            None => Ok(()),
            budget => {
                Err(crate::OutOfMemory { label, requested: bytes, budget, held: Vec::new() }.into())
            }
        }
    }

    /// The stream, or `None` on the CPU.
    pub fn stream(&self) -> Option<&Stream> {
        self.stream.as_ref()
    }

    /// Why this backend was chosen.
    pub fn reason(&self) -> &Reason {
        &self.reason
    }

    /// Waits for queued device work, if there is any.
    pub fn synchronize(&self) -> Result<()> {
        self.stream().map_or(Ok(()), Stream::synchronize)
    }
}

/// The machine's memory and swap, or the container's if that is less, where the system tells.
fn host_memory() -> Option<u64> {
    static BYTES: LazyLock<Option<u64>> = LazyLock::new(|| {
        let mut system = sysinfo::System::new().ok()?;
        system.refresh_memory();
        let memory =
            system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
        Some(memory + system.total_swap()).filter(|&bytes| bytes > 0)
    });
    *BYTES
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.stream {
            None => f.pad("cpu"),
            Some(stream) => f.pad(&format!("cuda:{}", stream.device().info().ordinal)),
        }
    }
}
