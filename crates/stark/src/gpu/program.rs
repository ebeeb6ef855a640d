//! Compiles, keeps and launches the kernels that are generated from AIRs.

use std::sync::{Arc, PoisonError, RwLock};

use gpu_core::{Device, Grid, Kernel, Result, Stream};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cache::Cache;
use super::params::{INLINE_WORDS, ProgramParams};
use super::{ptx, views};
use crate::air::{Op, Program};
use crate::engine::Run;
use crate::matrix::{Flag, Matrix};

type Compiled = Arc<Kernel<ProgramParams>>;

#[derive(Debug)]
pub(super) struct Kernels {
    loaded: RwLock<FxHashMap<Vec<Op>, Compiled>>,
    cache: Cache,
}

impl Kernels {
    pub(super) fn new() -> Self {
        Self { loaded: RwLock::default(), cache: Cache::new() }
    }

    fn find(&self, program: &Program) -> Option<Compiled> {
        self.loaded.read().unwrap_or_else(PoisonError::into_inner).get(&program.ops).cloned()
    }

    fn load(&self, device: &Device, program: &Program) -> Result<Compiled> {
        let (info, source) = (device.info(), ptx::translate(program));
        let target = format!("{:?} {}", info.compute_capability, info.driver_version);
        let code = self.cache.get(&target, &source, || device.compile(&source))?;
        // SAFETY: the code is the compiler's, and the cache has checked that it is unchanged.
        let kernel = Arc::new(unsafe { Kernel::from_code(device, &code, ptx::KERNEL_NAME) }?);
        self.loaded
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(program.ops.clone(), kernel.clone());
        Ok(kernel)
    }

    pub(super) fn prepare(&self, device: &Device, programs: &[&Program]) -> Result<()> {
        let missing = programs.iter().filter(|program| self.find(program).is_none());
        let distinct: FxHashMap<_, _> = missing.map(|program| (&program.ops, program)).collect();
        let programs: Vec<_> = distinct.into_values().collect();
        programs
            .into_par_iter()
            .with_max_len(1)
            .try_for_each(|program| self.load(device, program).map(drop))
    }

    pub(super) fn run(
        &self,
        stream: &Stream,
        run: Run<'_>,
        out: &mut Matrix,
        flag: &mut Flag,
    ) -> Result<()> {
        let kernel =
            self.find(run.program).map_or_else(|| self.load(stream.device(), run.program), Ok)?;
        let (columns, log_rows) = (views(run.columns.iter().copied())?, out.log_rows);
        assert!(
            columns.len() == run.program.inputs.len()
                && columns.iter().all(|column| column.len() == 1 << log_rows)
        );
        let addresses =
            columns.iter().flat_map(|column| bytemuck::cast::<_, [u32; 2]>(column.as_raw() as u64));
        let mut table: Vec<u32> = addresses.chain(run.program.constants.iter().copied()).collect();
        table.resize(table.len().max(INLINE_WORDS as usize), 0);
        let (inline, rest) = table.split_first_chunk().expect("the table was padded");
        let (rest, out, flag) = (
            stream.buffer_from("program table", rest)?,
            out.array.device_mut()?,
            flag.0.device_mut()?,
        );
        // SAFETY: the kernel was generated from this program, whose columns have the rows of `out`,
        // as checked above. `out` has a column for each of its outputs.
        unsafe {
            stream.launch(&kernel, Grid::covering(1 << log_rows, ptx::THREADS), |b| {
                // The table has their addresses; binding them checks and orders their use.
                columns.iter().for_each(|&column| _ = b.read(column));
                ProgramParams {
                    table: *inline,
                    rest_of_table: b.read(&rest),
                    out: b.write(out),
                    flag: b.write(flag),
                    log_rows,
                    accumulate: run.accumulate.into(),
                }
            })
        }
    }
}
