//! Cell values that stay on a plan's backend.

use std::sync::Arc;

use gpu_core::Array;

use crate::error::{check_length, check_limit};
use crate::{Error, Plan, Real, Result};

/// The most components of a field or an operator.
pub const MAX_COMPONENTS: usize = 4096;

/// One or more values for each cell, in the memory and cell order of a [`Plan`].
///
/// Slices that go in or come out hold one component after another, in the mesh's cell order.
#[derive(Debug)]
pub struct Field<R: Real> {
    plan: Plan<R>,
    components: usize,
    values: Array<R>,
}

/// A choice of cells, for [`Field::mask`].
#[derive(Debug)]
pub struct Mask<R: Real> {
    plan: Plan<R>,
    keep: Array<u8>,
}

impl<R: Real> Plan<R> {
    /// A field of zeros.
    pub fn zeros(&self, components: usize) -> Result<Field<R>> {
        check_limit("components", components, MAX_COMPONENTS)?;
        let values = self.backend().zeros("field", components * self.cells())?;
        Ok(Field { plan: self.clone(), components, values })
    }

    /// A field holding `values`.
    pub fn field(&self, components: usize, values: &[R]) -> Result<Field<R>> {
        let mut field = self.zeros(components)?;
        field.write(values)?;
        Ok(field)
    }

    /// A mask for fields of `components` components, with an entry of `keep` for each cell.
    pub fn mask(&self, components: usize, keep: &[bool]) -> Result<Mask<R>> {
        check_limit("components", components, MAX_COMPONENTS)?;
        check_length("the mask", self.cells(), keep.len())?;
        let keep = self.arrange(components, |_, cell| u8::from(keep[cell]));
        Ok(Mask { plan: self.clone(), keep: self.backend().array_from("mask", &keep)? })
    }

    fn check_same(&self, other: &Self) -> Result<()> {
        if Arc::ptr_eq(&self.0, &other.0) { Ok(()) } else { Err(Error::ForeignField) }
    }
}

impl<R: Real> Field<R> {
    /// The number of values for each cell.
    pub fn components(&self) -> usize {
        self.components
    }

    /// Replaces the values.
    pub fn write(&mut self, values: &[R]) -> Result<()> {
        check_length("the field", self.values.len(), values.len())?;
        let cells = self.plan.cells();
        let arranged = self.plan.arrange(self.components, |k, cell| values[k * cells + cell]);
        Ok(self.values.write(&arranged)?)
    }

    /// A copy of the values.
    pub fn to_vec(&self) -> Result<Vec<R>> {
        Ok(self.plan.restore(&self.values.on_host()?))
    }

    /// The values in the order of [`Plan::cell_order`], for [`gpu_core::Reducer`]'s sum, dot
    /// product and norms, for [`crate::Csr`], or for kernels of your own.
    pub fn array(&self) -> &Array<R> {
        &self.values
    }

    /// Like [`Self::array`], for writing.
    pub fn array_mut(&mut self) -> &mut Array<R> {
        &mut self.values
    }

    /// Sets every value.
    pub fn fill(&mut self, value: R) -> Result<()> {
        Ok(self.values.fill(value)?)
    }

    /// Takes the values of another field of the same plan.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        source.check(&self.plan, self.components)?;
        Ok(self.values.copy_from(&source.values)?)
    }

    /// Adds `a` times another field of the same plan.
    pub fn axpy(&mut self, a: R, x: &Self) -> Result<()> {
        x.check(&self.plan, self.components)?;
        Ok(self.values.axpy(a, &x.values)?)
    }

    /// Zeroes the cells that `mask` does not keep.
    pub fn mask(&mut self, mask: &Mask<R>) -> Result<()> {
        self.plan.check_same(&mask.plan)?;
        Ok(self.values.mask(&mask.keep)?)
    }

    /// Kernels rely on this. The length is checked too, since callers can replace the array.
    pub(crate) fn check(&self, plan: &Plan<R>, components: usize) -> Result<()> {
        self.plan.check_same(plan)?;
        check_length("the field's components", components, self.components)?;
        check_length("the field", components * plan.cells(), self.values.len())
    }
}
