//! Evaluates the case's formulas on the mesh, and hands them to the operator.

use fvm::{CellValues, Condition, Mesh, Operator, Plan};
use rayon::prelude::*;

use super::case::{Boundary, CaseError, Material};
use super::expression::Expression;
use super::layout::Layout;

/// What a value must be, in words and as a test.
#[derive(Clone, Copy)]
pub(super) struct Requirement(&'static str, fn(f64) -> bool);

pub(super) const FINITE: Requirement = Requirement("finite", f64::is_finite);
const NOT_NEGATIVE: Requirement = Requirement("finite and not negative", |x| x >= 0.0);
const POSITIVE: Requirement = Requirement("finite and positive", |x| x > 0.0);

/// The value of the formula called `item`, whose parts are joined with dots.
pub(super) fn evaluate(
    item: &[&str],
    formula: &Expression,
    (position, time): ([f64; 3], f64),
    Requirement(requirement, valid): Requirement,
) -> Result<f64, CaseError> {
    match formula.at(position, time) {
        value if value.is_finite() && valid(value) => Ok(value),
        value => Err(CaseError::Value { item: item.join("."), value, position, time, requirement }),
    }
}

/// `value(i)` for each `i` below `count`, or the first error.
pub(super) fn tabulate(
    count: usize,
    value: impl Fn(usize) -> Result<f64, CaseError> + Sync,
) -> Result<Vec<f64>, CaseError> {
    let values: Vec<f64> =
        (0..count).into_par_iter().map(|i| value(i).unwrap_or(f64::NAN)).collect();
    values.iter().position(|value| value.is_nan()).map(value).transpose()?;
    Ok(values)
}

/// The case's flow, ready to be evaluated.
pub(super) enum Motion<'a> {
    Velocity(&'a [Expression]),
    /// The volume that passes through each face.
    Flux(Vec<f64>),
}

/// One component's terms.
pub(super) struct Terms<'a> {
    pub plan: &'a Plan<f64>,
    pub mesh: &'a Mesh,
    pub layout: Layout<'a>,
    pub motion: Option<&'a Motion<'a>>,
    /// The time that the operator was last given.
    pub applied: Option<f64>,
}

impl Terms<'_> {
    fn property(
        &self,
        key: &str,
        pick: fn(&Material) -> &Expression,
        time: f64,
        requirement: Requirement,
    ) -> Result<CellValues, CaseError> {
        let Layout { materials, material_of, .. } = &self.layout;
        let at = |cell: usize| {
            let (name, material) = materials[material_of[cell] as usize];
            let place = (self.mesh.cell_centres()[cell], time);
            evaluate(&["materials", name, key], pick(material), place, requirement)
        };
        let first = pick(materials[0].1);
        match first.is_uniform() && materials.iter().all(|material| pick(material.1) == first) {
            true => Ok(at(0)?.into()),
            false => Ok(tabulate(self.mesh.cells(), at)?.into()),
        }
    }

    fn varies(&self, pick: fn(&Material) -> &Expression) -> bool {
        self.layout.materials.iter().any(|material| pick(material.1).varies_in_time())
    }

    pub(super) fn capacity(&self) -> Result<CellValues, CaseError> {
        if self.varies(|material| &material.capacity) {
            return Err(CaseError::item("a material's capacity", "cannot depend on t"));
        }
        self.property("capacity", |material| &material.capacity, 0.0, POSITIVE)
    }

    fn condition(
        &self,
        face: usize,
        name: &str,
        boundary: &Boundary,
        time: f64,
    ) -> Result<Condition, CaseError> {
        let place = (self.mesh.face_centres()[face], time);
        let checked =
            |formula, requirement| evaluate(&["boundaries", name], formula, place, requirement);
        let at = |formula| checked(formula, FINITE);
        Ok(match boundary {
            Boundary::Value(formula) => Condition::Value(at(formula)?),
            Boundary::Flux(formula) => Condition::Flux(at(formula)?),
            Boundary::Gradient(formula) => Condition::Gradient(at(formula)?),
            Boundary::InletOutlet(formula) => Condition::InletOutlet(at(formula)?),
            Boundary::Transfer(transfer) => Condition::Transfer {
                coefficient: checked(&transfer.coefficient, NOT_NEGATIVE)?,
                ambient: at(&transfer.ambient)?,
            },
            // A periodic face gets no condition.
            Boundary::Symmetry | Boundary::Periodic(_) => Condition::Symmetry,
        })
    }

    /// Capacity times the volume through each face, made conservative.
    fn mass_flux(&self, motion: &Motion, time: f64) -> Result<Vec<f64>, CaseError> {
        let (mesh, layout, capacity) = (self.mesh, &self.layout, self.capacity()?);
        let carried = |&cell: &u32| match layout.materials
            [layout.material_of[cell as usize] as usize]
            .1
            .solid
        {
            true => 0.0,
            false => capacity.at(cell as usize),
        };
        let through = |face: usize| {
            let cells =
                [mesh.owners().get(face), mesh.neighbours().get(face)].into_iter().flatten();
            let carried = cells.map(carried).fold(f64::INFINITY, f64::min);
            let volume = match motion {
                _ if carried == 0.0 => 0.0,
                Motion::Flux(flux) => flux[face],
                Motion::Velocity(velocity) => {
                    let place = (mesh.face_centres()[face], time);
                    let term =
                        |(u, area)| Ok(evaluate(&["flow.velocity"], u, place, FINITE)? * area);
                    velocity.iter().zip(mesh.area_vectors()[face]).map(term).sum::<Result<
                        f64,
                        CaseError,
                    >>(
                    )?
                }
            };
            Ok(carried * volume)
        };
        let mut mass = tabulate(mesh.faces(), through)?;
        for (face, _) in layout.boundaries.iter().filter(|face| *face.1.1 == Boundary::Symmetry) {
            mass[*face] = 0.0;
        }
        fvm::conservative_flux(self.plan, mesh, &mass).map_err(CaseError::within("flow"))
    }

    /// Gives the operator the terms at `time`: at first all, and later those that vary.
    pub(super) fn apply(
        &mut self,
        operator: &mut Operator<f64>,
        time: f64,
    ) -> Result<(), CaseError> {
        let last = self.applied.replace(time);
        let due = |varies: bool| last.is_none_or(|last| varies && last != time);
        if due(self.varies(|material| &material.diffusivity)) {
            let values = self.property("diffusivity", |m| &m.diffusivity, time, NOT_NEGATIVE)?;
            operator.set_diffusivity(0, values)?;
        }
        if due(self.varies(|material| &material.source)) {
            operator.set_source(0, self.property("source", |m| &m.source, time, FINITE)?)?;
        }
        let boundaries = &self.layout.boundaries;
        if due(boundaries.iter().any(|face| face.1.1.key_in_time().is_some())) {
            let condition =
                |&(face, (name, boundary))| Ok((face, self.condition(face, name, boundary, time)?));
            let conditions: Result<Vec<_>, CaseError> = boundaries.iter().map(condition).collect();
            operator.override_boundary(self.mesh, 0, conditions?)?;
        }
        if let Some(motion) = self.motion
            && due(
                matches!(motion, Motion::Velocity(u) if u.iter().any(Expression::varies_in_time)),
            )
        {
            operator.set_mass_flux(self.mesh, &self.mass_flux(motion, time)?)?;
        }
        Ok(())
    }
}
