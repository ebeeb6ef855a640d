//! Loads the CUDA driver, keeps one context per GPU, and checks every call.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::ptr;
use std::sync::{Mutex, OnceLock};

pub(crate) use cudarc::driver::sys;
use sys::CUresult;

use crate::kernel::Modules;
use crate::pool::IdlePools;
use crate::{DriverError, Error, Result, Unavailable, lock};

const OLDEST_DRIVER: i32 = 12_000;

/// After these, every later call in the process fails too.
const FAULTS: [CUresult; 10] = [
    CUresult::CUDA_ERROR_ECC_UNCORRECTABLE,
    CUresult::CUDA_ERROR_ILLEGAL_ADDRESS,
    CUresult::CUDA_ERROR_LAUNCH_TIMEOUT,
    CUresult::CUDA_ERROR_ASSERT,
    CUresult::CUDA_ERROR_HARDWARE_STACK_ERROR,
    CUresult::CUDA_ERROR_ILLEGAL_INSTRUCTION,
    CUresult::CUDA_ERROR_MISALIGNED_ADDRESS,
    CUresult::CUDA_ERROR_INVALID_ADDRESS_SPACE,
    CUresult::CUDA_ERROR_INVALID_PC,
    CUresult::CUDA_ERROR_LAUNCH_FAILED,
];

/// Calls a driver function, inside a [`Context`] if one is given. Use it within `unsafe`.
macro_rules! cu {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::driver::check(stringify!($function), $crate::driver::sys::$function($($argument),*))
    };
    ($context:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $context.enter(|| $crate::driver::cu!($function($($argument),*)))
    };
}
pub(crate) use cu;

pub(crate) fn check(call: &'static str, result: CUresult) -> Result<(), DriverError> {
    if result == CUresult::CUDA_SUCCESS {
        return Ok(());
    }
    let mut text = c"unknown error".as_ptr();
    // SAFETY: the driver stores a static C string in `text`, or null for a code it does not know.
    let description = unsafe {
        let _ = sys::cuGetErrorString(result, &mut text);
        if text.is_null() { c"unknown error" } else { CStr::from_ptr(text) }
    };
    Err(DriverError {
        call,
        code: result as u32,
        description: description.to_string_lossy().into(),
    })
}

impl Error {
    pub(crate) fn is(&self, result: CUresult) -> bool {
        matches!(self, Self::Driver(error) if error.code == result as u32)
    }
}

/// An opaque pointer to one of the driver's objects.
#[derive(Debug)]
pub(crate) struct Handle<T>(pub(crate) *mut T);

// SAFETY: the driver's objects are thread-safe, except graphs, which are kept behind a mutex.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Handle<T> {}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Driver {
    pub(crate) version: i32,
    pub(crate) devices: usize,
}

/// Starts the driver, once per process.
pub(crate) fn driver() -> Result<Driver, Unavailable> {
    static DRIVER: OnceLock<Result<Driver, Unavailable>> = OnceLock::new();
    // SAFETY: cudarc panics on a missing library or symbol, so both are probed before any call.
    // The calls write to live locals.
    let start = || unsafe {
        let has = |symbol: &str| sys::culib().get::<unsafe extern "C" fn()>(symbol).is_ok();
        let needed = ["cuInit", "cuGetErrorString", "cuDriverGetVersion", "cuDeviceGetCount"];
        if !sys::is_culib_present() || !needed.into_iter().all(has) {
            return Err(Unavailable::NoDriver);
        }
        let (mut version, mut devices) = (0, 0);
        match sys::cuInit(0) {
            CUresult::CUDA_ERROR_NO_DEVICE => return Ok(Driver { version, devices: 0 }),
            CUresult::CUDA_ERROR_STUB_LIBRARY => return Err(Unavailable::NoDriver),
            result => check("cuInit", result).map_err(Unavailable::Start)?,
        }
        cu!(cuDriverGetVersion(&mut version)).map_err(Unavailable::Start)?;
        cu!(cuDeviceGetCount(&mut devices)).map_err(Unavailable::Start)?;
        if version < OLDEST_DRIVER {
            return Err(Unavailable::OldDriver { version });
        }
        Ok(Driver { version, devices: devices as usize })
    };
    DRIVER.get_or_init(start).clone()
}

/// What a GPU is and has.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its position among the visible GPUs.
    pub ordinal: usize,
    /// The product name.
    pub name: String,
    /// Major and minor compute capability.
    pub compute_capability: (u32, u32),
    /// The number of multiprocessors.
    pub sm_count: usize,
    /// Bytes of device memory.
    pub total_memory: u64,
    /// Bytes of L2 cache.
    pub l2_bytes: usize,
    /// The most shared memory that one block can have, static and dynamic together, in bytes.
    pub max_shared_bytes: usize,
    /// The newest CUDA that the driver supports, such as 12040 for 12.4.
    pub driver_version: i32,
}

/// A GPU's primary context, which other CUDA libraries in the process share.
///
/// It is kept until the process ends: making one again costs 0.14 s and does not cure a fault.
#[derive(Debug)]
pub(crate) struct Context {
    handle: Handle<sys::CUctx_st>,
    fault: OnceLock<DriverError>,
    pub(crate) info: DeviceInfo,
    pub(crate) modules: Modules,
    pub(crate) idle_pools: IdlePools,
}

static CONTEXTS: Mutex<BTreeMap<usize, &'static Context>> = Mutex::new(BTreeMap::new());

impl Context {
    pub(crate) fn is_open(ordinal: usize) -> bool {
        lock(&CONTEXTS).contains_key(&ordinal)
    }

    pub(crate) fn open(ordinal: usize) -> Result<&'static Self, Unavailable> {
        let Driver { version, devices: count } = driver()?;
        if ordinal >= count {
            return Err(Unavailable::NoDevice { ordinal, count });
        }
        let mut contexts = lock(&CONTEXTS);
        if let Some(context) = contexts.get(&ordinal) {
            return Ok(context);
        }
        let context =
            Box::leak(Box::new(Self::retain(ordinal, version).map_err(Unavailable::Start)?));
        contexts.insert(ordinal, context);
        Ok(context)
    }

    fn retain(ordinal: usize, driver_version: i32) -> Result<Self, DriverError> {
        use sys::CUdevice_attribute::*;
        let (mut device, mut handle, mut memory, mut name) = (0, ptr::null_mut(), 0, [0u8; 256]);
        // SAFETY: the driver is running, and each call writes to a live local of the right size.
        unsafe {
            cu!(cuDeviceGet(&mut device, ordinal as i32))?;
            cu!(cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32 - 1, device))?;
            cu!(cuDeviceTotalMem_v2(&mut memory, device))?;
            cu!(cuDevicePrimaryCtxRetain(&mut handle, device))?;
        }
        let attribute = |which| {
            let mut value = 0;
            // SAFETY: as above.
            unsafe { cu!(cuDeviceGetAttribute(&mut value, which, device)) }.map(|()| value as u32)
        };
        let info = DeviceInfo {
            ordinal,
            name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
            compute_capability: (
                attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
                attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            ),
            sm_count: attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize,
            driver_version,
            total_memory: memory as u64,
            l2_bytes: attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)? as usize,
            max_shared_bytes: attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?
                as usize,
        };
        Ok(Self {
            handle: Handle(handle),
            fault: OnceLock::new(),
            info,
            modules: Modules::default(),
            idle_pools: IdlePools::default(),
        })
    }

    /// Runs driver calls in this context, and leaves the thread's own context as it was.
    pub(crate) fn enter(&self, calls: impl FnOnce() -> Result<(), DriverError>) -> Result<()> {
        let lost = |cause: &DriverError| Error::DeviceLost {
            ordinal: self.info.ordinal,
            cause: cause.clone(),
        };
        if let Some(cause) = self.fault.get() {
            return Err(lost(cause));
        }
        // SAFETY: the context is never released, and the pop undoes the push before it.
        let result = unsafe {
            cu!(cuCtxPushCurrent_v2(self.handle.0)).and_then(|()| {
                let result = calls();
                let _ = sys::cuCtxPopCurrent_v2(&mut ptr::null_mut());
                result
            })
        };
        result.map_err(|error| {
            if FAULTS.iter().any(|&fault| fault as u32 == error.code) {
                lost(self.fault.get_or_init(|| error))
            } else {
                error.into()
            }
        })
    }
}
