//! Compiles PTX at run time, with the compiler inside the driver.

use std::ffi::CStr;
use std::{ptr, slice};

use crate::driver::{cu, sys};
use crate::{Device, Error, Result};

impl Device {
    /// Machine code for this GPU, for [`Kernel::from_code`](crate::Kernel::from_code).
    ///
    /// Only the driver is needed. It takes about 60 ms per thousand instructions, and several
    /// threads may compile at once.
    pub fn compile(&self, ptx: &str) -> Result<Vec<u8>> {
        use sys::CUjit_option::*;
        let mut text = [ptx.as_bytes(), &[0]].concat();
        let mut log = [0u8; 2048];
        let mut options = [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len() - 1)];
        let (mut linker, mut start, mut len) = (ptr::null_mut(), ptr::null_mut(), 0);
        let mut code = Vec::new();
        // SAFETY: the text ends in a zero. The log has the stated size and, like the options,
        // outlives the linker. The code is copied out before the linker, which owns it, is destroyed.
        let compiled = self.context().enter(|| unsafe {
            cu!(cuLinkCreate_v2(2, options.as_mut_ptr(), values.as_mut_ptr(), &mut linker))?;
            let kind = sys::CUjitInputType::CU_JIT_INPUT_PTX;
            let (data, name) = (text.as_mut_ptr().cast(), c"generated".as_ptr());
            let linked = cu!(cuLinkAddData_v2(
                linker,
                kind,
                data,
                text.len(),
                name,
                0,
                ptr::null_mut(),
                ptr::null_mut()
            ))
            .and_then(|()| cu!(cuLinkComplete(linker, &mut start, &mut len)))
            .map(|()| code.extend_from_slice(slice::from_raw_parts(start.cast(), len)));
            linked.and(cu!(cuLinkDestroy(linker)))
        });
        match compiled {
            Err(Error::Driver(cause)) => {
                let log = CStr::from_bytes_until_nul(&log).unwrap_or_default();
                Err(Error::BadPtx { cause, log: log.to_string_lossy().into() })
            }
            other => other.map(|()| code),
        }
    }
}
