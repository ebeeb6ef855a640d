//! Columns of words on either backend, and the memory behind them.

use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use gpu_core::{Array, Backend, View};

use crate::{QM31, Result, field};

/// Borrowed words.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Words<'a> {
    Host(&'a [u32]),
    Device(View<'a, u32>),
}

impl<'a> Words<'a> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Host(words) => words.len(),
            Self::Device(view) => view.len(),
        }
    }

    /// Of a column, whose length is a power of two.
    pub(crate) fn log_rows(self) -> u32 {
        self.len().ilog2()
    }

    /// Block number `index`, counting in blocks of `2^log_rows` words.
    pub(crate) fn block(self, index: usize, log_rows: u32) -> Self {
        let range = index << log_rows..(index + 1) << log_rows;
        match self {
            Self::Host(words) => Self::Host(&words[range]),
            Self::Device(view) => Self::Device(view.slice(range).expect("the block exists")),
        }
    }

    pub(crate) fn host(self) -> gpu_core::Result<&'a [u32]> {
        match self {
            Self::Host(words) => Ok(words),
            Self::Device(_) => Err(gpu_core::Error::WrongBackend { found: "GPU", needed: "CPU" }),
        }
    }

    pub(crate) fn device(self) -> gpu_core::Result<View<'a, u32>> {
        match self {
            Self::Device(view) => Ok(view),
            Self::Host(_) => Err(gpu_core::Error::WrongBackend { found: "CPU", needed: "GPU" }),
        }
    }
}

type Spare = Mutex<Vec<Array<u32>>>;

/// Hands out matrices. On the CPU it keeps freed ones, since touching fresh pages costs more than
/// most of what is computed in them; a GPU has a pool of its own. A prover repeats one sequence of
/// sizes, so the pool stops growing after the first proof.
#[derive(Debug)]
pub(crate) struct Pool {
    backend: Backend,
    spare: Arc<Spare>,
}

fn lock(spare: &Spare) -> MutexGuard<'_, Vec<Array<u32>>> {
    spare.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Pool {
    pub(crate) fn new(backend: &Backend) -> Self {
        Self { backend: backend.clone(), spare: Arc::default() }
    }

    /// A matrix with unspecified contents.
    pub(crate) fn matrix(
        &self,
        label: &'static str,
        width: usize,
        log_rows: u32,
    ) -> gpu_core::Result<Matrix> {
        let mut spare = lock(&self.spare);
        let array = match spare.iter().position(|array| array.len() == width << log_rows) {
            Some(index) => spare.swap_remove(index),
            // SAFETY: no kernel uses a matrix's words as an index or a count.
            None => unsafe { self.backend.uninit(label, width << log_rows) }?,
        };
        let home =
            if self.backend.stream().is_none() { Arc::downgrade(&self.spare) } else { Weak::new() };
        Ok(Matrix { array, log_rows, home })
    }
}

/// Columns of equal length, end to end. A column of QM31 is four of them.
#[derive(Debug)]
pub(crate) struct Matrix {
    pub(crate) array: Array<u32>,
    pub(crate) log_rows: u32,
    home: Weak<Spare>,
}

impl Matrix {
    pub(crate) fn width(&self) -> usize {
        self.array.len() >> self.log_rows
    }

    pub(crate) fn words(&self) -> Words<'_> {
        self.array
            .device()
            .map(Words::Device)
            .or_else(|_| self.array.host().map(Words::Host))
            .expect("an array is on one backend")
    }

    pub(crate) fn column(&self, index: usize) -> Words<'_> {
        self.words().block(index, self.log_rows)
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = Words<'_>> {
        (0..self.width()).map(|index| self.column(index))
    }

    /// The terms whose linear combination is this QM31 column.
    pub(crate) fn terms(&self) -> impl Iterator<Item = (Words<'_>, QM31)> {
        self.columns().zip((0..4).map(field::basis))
    }

    /// A copy of this QM31 column.
    pub(crate) fn secure_values(&self) -> gpu_core::Result<Vec<QM31>> {
        let words = self.array.to_vec()?;
        let value =
            |row| field::from_words(std::array::from_fn(|k| words[(k << self.log_rows) + row]));
        Ok((0..1 << self.log_rows).map(value).collect())
    }
}

impl Drop for Matrix {
    fn drop(&mut self) {
        if let (Some(home), Ok(empty)) = (self.home.upgrade(), Backend::cpu().zeros("", 0)) {
            lock(&home).push(mem::replace(&mut self.array, empty));
        }
    }
}

/// The first of many parallel checks to fail, as `item << 32 | row`.
#[derive(Debug)]
pub(crate) struct Flag(pub(crate) Array<u64>);

impl Flag {
    pub(crate) fn new(backend: &Backend) -> gpu_core::Result<Self> {
        let mut array = backend.zeros("flag", 1)?;
        array.fill(u64::MAX)?;
        Ok(Self(array))
    }

    /// Records a failure that was found on the CPU.
    pub(crate) fn raise(&mut self, failure: Option<(usize, usize)>) -> gpu_core::Result<()> {
        let least = &mut self.0.host_mut()?[0];
        *least =
            failure.map_or(*least, |(item, row)| ((item as u64) << 32 | row as u64).min(*least));
        Ok(())
    }

    /// The item and row of the first failure.
    pub(crate) fn read(&self) -> Result<Option<(usize, usize)>> {
        let least = self.0.to_vec()?[0];
        Ok((least != u64::MAX).then_some(((least >> 32) as usize, least as u32 as usize)))
    }
}
