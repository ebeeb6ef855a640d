//! The memory pool of a device.
//!
//! A pool is never destroyed. The driver would finish that on a thread of its own once the queued
//! frees have run, and driver 580 can crash there while other threads use pools. A closed device's
//! pool is emptied instead, and serves the next device that is opened on its GPU.

use std::ptr;
use std::sync::Mutex;

use crate::driver::{Context, Handle, cu, sys};
use crate::{Event, Result, lock};

/// A pool of our own, so that the host program's default pool keeps its settings.
pub(crate) struct Pool {
    context: &'static Context,
    handle: Handle<sys::CUmemPoolHandle_st>,
    /// The ends of dropped streams, whose frees may still be queued.
    draining: Mutex<Vec<Event>>,
}

/// The empty pools of one GPU.
#[derive(Debug, Default)]
pub(crate) struct IdlePools(Mutex<Vec<Handle<sys::CUmemPoolHandle_st>>>);

impl Pool {
    pub(crate) fn open(context: &'static Context) -> Result<Self> {
        let idle = lock(&context.idle_pools.0).pop();
        let handle = idle.map_or_else(|| create(context), Ok)?;
        Ok(Self { context, handle, draining: Mutex::default() })
    }

    pub(crate) fn handle(&self) -> sys::CUmemoryPool {
        self.handle.0
    }

    /// Bytes taken from the GPU.
    pub(crate) fn reserved(&self) -> Result<u64> {
        let attribute = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT;
        let mut bytes = 0u64;
        let value = (&raw mut bytes).cast();
        // SAFETY: this attribute is a u64.
        unsafe { cu!(self.context, cuMemPoolGetAttribute(self.handle(), attribute, value)) }?;
        Ok(bytes)
    }

    /// Gives back the memory whose frees the host has seen finish.
    pub(crate) fn trim(&self) -> Result<()> {
        // SAFETY: pools are never destroyed.
        unsafe { cu!(self.context, cuMemPoolTrimTo(self.handle(), 0)) }
    }

    /// Makes the pool wait for `end` before it is emptied.
    pub(crate) fn outlast(&self, end: Event) {
        let mut draining = lock(&self.draining);
        draining.retain(Event::is_pending);
        draining.push(end);
    }
}

fn create(context: &Context) -> Result<Handle<sys::CUmemPoolHandle_st>> {
    let properties = sys::CUmemPoolProps {
        allocType: sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
        handleTypes: sys::CUmemAllocationHandleType::CU_MEM_HANDLE_TYPE_NONE,
        location: sys::CUmemLocation {
            type_: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE,
            id: context.info.ordinal as i32,
        },
        win32SecurityAttributes: ptr::null_mut(),
        maxSize: 0,
        reserved: [0; _],
    };
    // By default a pool gives its memory back at each synchronisation, and reallocating is slow.
    let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
    let (mut pool, mut never) = (ptr::null_mut(), u64::MAX);
    // SAFETY: the pointers are to live locals, and the threshold is a u64.
    unsafe {
        cu!(context, cuMemPoolCreate(&mut pool, &properties))?;
        cu!(context, cuMemPoolSetAttribute(pool, threshold, (&raw mut never).cast()))?;
    }
    Ok(Handle(pool))
}

impl Drop for Pool {
    fn drop(&mut self) {
        // These fail only once the device is lost, and then no pool is needed again.
        let drained = lock(&self.draining).iter().try_for_each(Event::synchronize);
        if drained.and_then(|()| self.trim()).is_ok() {
            lock(&self.context.idle_pools.0).push(Handle(self.handle()));
        }
    }
}
