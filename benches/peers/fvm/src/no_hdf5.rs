//! The HDF5 functions that mesh-sieve's error type refers to. No HDF5 error can arise here.

macro_rules! never_called {
    ($($name:ident)*) => {$(
        // SAFETY: HDF5 is not linked, so nothing else has this name.
        #[unsafe(no_mangle)]
        extern "C" fn $name() {
            std::process::abort()
        }
    )*};
}

never_called!(H5Eget_msg H5Eset_auto2 H5Ewalk2 H5Idec_ref H5Iget_type H5Iinc_ref H5Iis_valid H5dont_atexit H5open);
