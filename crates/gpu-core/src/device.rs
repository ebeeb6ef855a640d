//! An open GPU, with its memory pool and its books.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::driver::{Context, cu, driver};
use crate::ledger::Ledger;
use crate::pool::Pool;
use crate::{Counters, DeviceInfo, Error, HAS_KERNELS, Memory, Result, Unavailable, gpu, lock};

/// An open GPU. Clones share one memory pool, budget and set of counters.
///
/// Opening a GPU twice gives two devices that are accounted for separately and refuse each
/// other's buffers. The last handle to go waits for the device's queued work, and gives its memory back.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    context: &'static Context,
    pool: Pool,
    ledger: Mutex<Ledger>,
}

impl Device {
    /// The number of visible GPUs: zero without a working driver.
    pub fn count() -> usize {
        driver().map_or(0, |driver| driver.devices)
    }

    /// Opens a GPU. The first call in a process takes about 0.3 s.
    pub fn open(ordinal: usize) -> Result<Self> {
        if !HAS_KERNELS {
            return Err(Unavailable::NoKernels.into());
        }
        let context = Context::open(ordinal)?;
        gpu::probe(context).map_err(|error| match error {
            Error::Driver(cause) => {
                Unavailable::Incompatible { card: context.info.name.clone(), cause }.into()
            }
            other => other,
        })?;
        Ok(Self(Arc::new(Shared { context, pool: Pool::open(context)?, ledger: Mutex::default() })))
    }

    /// What this GPU is.
    pub fn info(&self) -> &DeviceInfo {
        &self.0.context.info
    }

    /// Live and peak bytes, and the budget.
    pub fn memory(&self) -> Memory {
        self.ledger().memory
    }

    /// Live bytes by label, largest first.
    pub fn held(&self) -> Vec<(&'static str, u64)> {
        self.ledger().held()
    }

    /// Allocations and transfers so far.
    pub fn counters(&self) -> Counters {
        self.ledger().counters
    }

    /// Makes allocations fail that would take live bytes above `bytes`.
    pub fn set_budget(&self, bytes: Option<u64>) {
        self.ledger().memory.budget = bytes;
    }

    /// Starts measuring the peak afresh.
    pub fn reset_peak(&self) {
        let memory = &mut self.ledger().memory;
        memory.peak = memory.live;
    }

    /// Bytes taken from the GPU: those live, and those kept for reuse.
    pub fn reserved(&self) -> Result<u64> {
        self.pool().reserved()
    }

    /// Bytes that can still be allocated, within the budget and the GPU's free memory.
    pub fn available(&self) -> Result<u64> {
        let (mut free, mut total) = (0, 0);
        // SAFETY: both pointers are to live locals.
        unsafe { cu!(self.context(), cuMemGetInfo_v2(&mut free, &mut total)) }?;
        let Memory { live, budget, .. } = self.memory();
        let capacity = (free as u64 + self.reserved()?).min(budget.unwrap_or(u64::MAX));
        Ok(capacity.saturating_sub(live))
    }

    /// Gives back the memory kept for reuse, so far as the streams that freed it were synchronised.
    pub fn trim(&self) -> Result<()> {
        self.pool().trim()
    }

    pub(crate) fn context(&self) -> &'static Context {
        self.0.context
    }

    pub(crate) fn pool(&self) -> &Pool {
        &self.0.pool
    }

    pub(crate) fn ledger(&self) -> MutexGuard<'_, Ledger> {
        lock(&self.0.ledger)
    }

    /// Fails unless `owner`, which holds the thing called `label`, is this device.
    pub(crate) fn check_owns(&self, owner: &Self, label: &'static str) -> Result<()> {
        if self == owner { Ok(()) } else { Err(Error::WrongDevice { label }) }
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device(cuda:{}, {})", self.info().ordinal, self.info().name)
    }
}
