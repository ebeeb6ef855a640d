//! Kernels and the images that hold them.

use std::collections::HashMap;
use std::ffi::CString;
use std::marker::PhantomData;
use std::sync::{Arc, Mutex};
use std::{fmt, ptr};

use crate::driver::{Context, Handle, cu, sys};
use crate::{Device, Error, Result, Unavailable, lock};

/// The first driver that can report a kernel's parameters.
const DRIVER_WITH_PARAM_INFO: i32 = 12_040;

/// The compiled form of one `.cu` file. Make it with [`image!`](crate::image).
pub struct Image(&'static [u8]);

impl Image {
    #[doc(hidden)]
    pub const fn new(fatbin: &'static [u8]) -> Self {
        Self(fatbin)
    }
}

/// Embeds `cuda/NAME.cu`, which `gpu-core-build` compiled in the crate's build script.
#[macro_export]
macro_rules! image {
    ($name:literal) => {{
        #[repr(C, align(8))]
        struct Aligned<Bytes: ?Sized>(Bytes);
        static FATBIN: &Aligned<[u8]> =
            &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".fatbin")));
        $crate::Image::new(&FATBIN.0)
    }};
}

/// An `extern "C"` kernel whose one argument is the struct `P`.
pub struct Kernel<P> {
    source: Source,
    params: PhantomData<fn(P)>,
}

enum Source {
    Embedded(&'static Image, &'static str),
    Compiled(String, Function),
}

impl<P> Kernel<P> {
    /// Names a kernel of `image`. It is loaded onto a GPU when first launched there.
    pub const fn new(image: &'static Image, name: &'static str) -> Self {
        Self { source: Source::Embedded(image, name), params: PhantomData }
    }

    /// Loads a kernel from machine code that was made at run time.
    ///
    /// # Safety
    /// `code` must be, unchanged, what [`Device::compile`] returned.
    pub unsafe fn from_code(device: &Device, code: &[u8], name: &str) -> Result<Self> {
        let aligned: Vec<u64> = bytemuck::pod_collect_to_vec(code);
        // SAFETY: the caller's promise.
        let module = unsafe { Module::load(device.context(), bytemuck::cast_slice(&aligned)) }?;
        let source = Source::Compiled(name.into(), Function::find(module, name)?);
        Ok(Self { source, params: PhantomData })
    }

    /// How many blocks of this shape the GPU runs at once.
    pub fn resident_blocks(
        &self,
        device: &Device,
        threads: u32,
        shared_bytes: usize,
    ) -> Result<usize> {
        let function = self.load(device.context())?.handle();
        let mut per_sm = 0;
        // SAFETY: the function is loaded, and the pointer is to a live local.
        unsafe {
            cu!(
                device.context(),
                cuOccupancyMaxActiveBlocksPerMultiprocessor(
                    &mut per_sm,
                    function,
                    threads as i32,
                    shared_bytes
                )
            )
        }?;
        Ok(per_sm as usize * device.info().sm_count)
    }

    pub(crate) fn name(&self) -> &str {
        match &self.source {
            Source::Embedded(_, name) => name,
            Source::Compiled(name, _) => name,
        }
    }

    pub(crate) fn load(&self, context: &'static Context) -> Result<Function> {
        let function = match &self.source {
            Source::Embedded(image, name) => context.modules.function(context, image, name)?,
            Source::Compiled(_, function) if ptr::eq(function.0.module.context, context) => {
                function.clone()
            }
            Source::Compiled(..) => return Err(Error::WrongDevice { label: "a compiled kernel" }),
        };
        match function.0.param_bytes {
            Some(expected) if expected != size_of::<P>() => Err(Error::WrongParams {
                kernel: self.name().into(),
                expected,
                given: size_of::<P>(),
            }),
            _ => Ok(function),
        }
    }
}

impl<P> fmt::Debug for Kernel<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({})", self.name())
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image({} bytes)", self.0.len())
    }
}

struct Module {
    context: &'static Context,
    handle: Handle<sys::CUmod_st>,
}

impl Module {
    /// # Safety
    /// `image` must be a whole fatbin or cubin, aligned to eight bytes.
    unsafe fn load(context: &'static Context, image: &[u8]) -> Result<Arc<Self>> {
        let mut handle = ptr::null_mut();
        // SAFETY: the caller's promise.
        unsafe { cu!(context, cuModuleLoadData(&mut handle, image.as_ptr().cast())) }?;
        Ok(Arc::new(Self { context, handle: Handle(handle) }))
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: no function or graph refers to it any more, and the driver awaits running kernels.
        let _ = unsafe { cu!(self.context, cuModuleUnload(self.handle.0)) };
    }
}

/// A loaded kernel, which keeps its module loaded.
#[derive(Clone)]
pub(crate) struct Function(Arc<Loaded>);

struct Loaded {
    module: Arc<Module>,
    handle: Handle<sys::CUfunc_st>,
    param_bytes: Option<usize>,
}

impl Function {
    fn find(module: Arc<Module>, name: &str) -> Result<Self> {
        use sys::CUfunction_attribute::*;
        let (context, name) = (module.context, CString::new(name).unwrap_or_default());
        let (mut handle, mut static_shared, mut param_bytes) = (ptr::null_mut(), 0, None);
        // SAFETY: the module is loaded, and each call writes to live locals.
        unsafe {
            cu!(context, cuModuleGetFunction(&mut handle, module.handle.0, name.as_ptr()))?;
            // Dynamic shared memory beyond 48 KiB has to be allowed in advance.
            cu!(
                context,
                cuFuncGetAttribute(&mut static_shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, handle)
            )?;
            let dynamic = context.info.max_shared_bytes as i32 - static_shared;
            cu!(
                context,
                cuFuncSetAttribute(
                    handle,
                    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                    dynamic
                )
            )?;
            if context.info.driver_version >= DRIVER_WITH_PARAM_INFO {
                cu!(context, cuFuncGetParamInfo(handle, 0, &mut 0, param_bytes.insert(0)))?;
            }
        }
        Ok(Self(Arc::new(Loaded { module, handle: Handle(handle), param_bytes })))
    }

    pub(crate) fn handle(&self) -> sys::CUfunction {
        self.0.handle.0
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.handle.fmt(f)
    }
}

/// The embedded images that are loaded on one GPU, by address.
#[derive(Default)]
pub(crate) struct Modules(Mutex<HashMap<usize, LoadedImage>>);

struct LoadedImage {
    module: Arc<Module>,
    functions: HashMap<&'static str, Function>,
}

impl Modules {
    fn function(
        &self,
        context: &'static Context,
        image: &Image,
        name: &'static str,
    ) -> Result<Function> {
        use std::collections::hash_map::Entry;
        if image.0.is_empty() {
            return Err(Unavailable::NoKernels.into());
        }
        let mut images = lock(&self.0);
        let loaded = match images.entry(image.0.as_ptr().addr()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                // SAFETY: the image is an aligned fatbin that nvcc wrote.
                let module = unsafe { Module::load(context, image.0) }?;
                entry.insert(LoadedImage { module, functions: HashMap::new() })
            }
        };
        Ok(match loaded.functions.entry(name) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => {
                entry.insert(Function::find(loaded.module.clone(), name)?).clone()
            }
        })
    }
}

impl fmt::Debug for Modules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Modules")
    }
}
