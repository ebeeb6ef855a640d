//! The convection-diffusion residual: its inputs, and the driver of its two passes.

mod boundary;
mod inspect;
mod linear;
mod pass;
mod problem;
mod solvable;

use gpu_core::{Array, Backend};

pub use self::boundary::Condition;
pub use self::inspect::{Balance, Snapshot};
pub(crate) use self::pass::{Inputs, Pass, Workspace};
pub use self::problem::CellValues;
use self::problem::Component;
use crate::error::{check_finite, check_index, check_length, check_limit, check_not_negative};
use crate::gpu::params::{BoundaryLaw, LIMITER_NONE};
use crate::mesh::sign;
use crate::plan::Uploader;
use crate::{Correction, Error, Field, MAX_COMPONENTS, Mesh, Plan, Real, Result, Scheme};

/// The residual `Σ ±(m φ_f + J) − s V` of `∇·(ρuφ) − ∇·(Γ∇φ) = s`, for components that share one
/// mass flux `m`.
///
/// Mass flux, diffusivities and sources start at zero; every boundary face needs a condition. What
/// the setters change reaches the backend at the next evaluation. Apart from that, evaluating
/// copies nothing and allocates no device memory, and on a GPU it returns once the work is queued.
#[derive(Debug)]
pub struct Operator<R: Real> {
    plan: Plan<R>,
    components: Vec<Component>,
    /// The mass flux through the mesh's boundary faces.
    boundary_mass: Vec<f64>,
    /// Whether outflow faces give way where the mesh cannot resolve their boundary layer.
    pub(crate) monotone_outflow: bool,
    /// Whether the mesh is so nearly orthogonal that a solve can skip the correction.
    pub(crate) orthogonal: bool,
    /// A host copy of the laws.
    laws: Vec<BoundaryLaw>,
    /// Counts the changes that can alter the matrix.
    revision: u64,
    stale: Stale,
    inputs: Inputs<R>,
    work: Workspace<R>,
    /// With deferred correction, what it adds to the residual.
    frozen: Option<Array<R>>,
}

/// Which tables lag behind the setters.
#[derive(Debug)]
struct Stale {
    laws: bool,
    diffusivity: bool,
    sources: bool,
}

/// Puts `values` in `slot`, reusing its memory.
fn store<R: Real>(
    backend: &Backend,
    label: &'static str,
    slot: &mut Option<Array<R>>,
    values: Option<Vec<R>>,
) -> Result<()> {
    match (slot.as_mut(), values) {
        (Some(array), Some(values)) => array.write(&values)?,
        (_, values) => *slot = values.map(|v| backend.array_from(label, &v)).transpose()?,
    }
    Ok(())
}

impl<R: Real> Operator<R> {
    /// An operator on `plan` for fields of `components` components.
    pub fn new(plan: &Plan<R>, scheme: Scheme, components: usize) -> Result<Self> {
        check_limit("components", components, MAX_COMPONENTS)?;
        scheme.convection.check()?;
        let backend = plan.backend();
        let cell_array = |label, wanted: bool| {
            wanted.then(|| backend.zeros(label, components * plan.cells())).transpose()
        };
        let laws = || backend.zeros("boundary laws", components * plan.0.boundary_sides.len());
        Ok(Self {
            plan: plan.clone(),
            components: vec![Component::default(); components],
            boundary_mass: Vec::new(),
            monotone_outflow: false,
            orthogonal: false,
            laws: Vec::new(),
            revision: 0,
            stale: Stale { laws: true, diffusivity: false, sources: false },
            inputs: Inputs {
                scheme,
                components,
                laws: laws()?,
                homogeneous_laws: laws()?,
                mass: None,
                diffusivity: backend.zeros("diffusivity", components)?,
                cell_diffusivity: None,
                sources: None,
            },
            work: Workspace {
                slopes: backend.zeros("gradients", 0)?,
                limits: cell_array("limiter", scheme.convection.limiter().0 != LIMITER_NONE)?,
            },
            frozen: cell_array("deferred correction", scheme.correction == Correction::Deferred)?,
        })
    }

    fn component(&mut self, component: usize) -> Result<&mut Component> {
        check_index("component", component, self.components.len())?;
        Ok(&mut self.components[component])
    }

    fn check_cells(&self, what: &'static str, values: &CellValues) -> Result<()> {
        match values {
            CellValues::Uniform(_) => Ok(()),
            CellValues::PerCell(values) => check_length(what, self.plan.cells(), values.len()),
        }
    }

    /// Sets the mass flux through each face, along its area vector.
    pub fn set_mass_flux(&mut self, mesh: &Mesh, mass: &[f64]) -> Result<()> {
        self.plan.check(mesh)?;
        check_length("the mass flux", mesh.faces(), mass.len())?;
        check_finite("a mass flux", mass)?;
        let mass = problem::paired(mesh, mass);
        let (sides, mut upload) = (&self.plan.0.face_sides, Uploader::new(self.plan.backend()));
        let outward = |side| [sign(side) * mass[side as usize / 2]];
        match &mut self.inputs.mass {
            Some(table) => upload.write_faces(table, sides, outward)?,
            none => *none = Some(upload.faces("mass flux", sides, outward)?),
        }
        self.revision += 1;
        self.boundary_mass = mass[mesh.internal_faces()..].to_vec();
        self.stale.laws = true;
        Ok(())
    }

    /// Sets `Γ`: a number, or a vector with one for each cell. Faces take the harmonic mean.
    pub fn set_diffusivity(
        &mut self,
        component: usize,
        gamma: impl Into<CellValues>,
    ) -> Result<()> {
        let gamma = gamma.into();
        self.check_cells("the diffusivity", &gamma)?;
        check_not_negative("a diffusivity", gamma.as_slice())?;
        let component = self.component(component)?;
        (component.contrast, component.diffusivity) = (gamma.contrast(), gamma);
        (self.stale.diffusivity, self.stale.laws) = (true, true);
        self.revision += 1;
        Ok(())
    }

    /// Sets `s`, the source per unit volume: a number, or a vector with one for each cell.
    pub fn set_source(&mut self, component: usize, source: impl Into<CellValues>) -> Result<()> {
        let source = source.into();
        self.check_cells("the source", &source)?;
        check_finite("a source", source.as_slice())?;
        self.component(component)?.source = source;
        self.stale.sources = true;
        Ok(())
    }

    /// Adds a given flux to that of each face, along its area vector and integrated over it.
    pub fn set_face_source(&mut self, mesh: &Mesh, component: usize, flux: &[f64]) -> Result<()> {
        self.plan.check(mesh)?;
        check_length("the face source", mesh.faces(), flux.len())?;
        check_finite("a face source", flux)?;
        self.component(component)?.face_source = problem::paired(mesh, flux).into_owned();
        self.stale.sources = true;
        Ok(())
    }

    /// Sets the condition on boundary faces that get none from a patch or an override.
    pub fn set_default_boundary(&mut self, component: usize, condition: Condition) -> Result<()> {
        condition.check()?;
        self.component(component)?.conditions.default = Some(condition);
        self.stale.laws = true;
        Ok(())
    }

    /// Sets the condition on the boundary faces of a group, none of which may be periodic.
    pub fn set_boundary(
        &mut self,
        mesh: &Mesh,
        component: usize,
        patch: &str,
        condition: Condition,
    ) -> Result<()> {
        self.plan.check(mesh)?;
        condition.check()?;
        check_free(mesh, mesh.patch(patch)?.iter().map(|&face| face as usize))?;
        self.component(component)?.conditions.patches.insert(patch.to_owned(), condition);
        self.stale.laws = true;
        Ok(())
    }

    /// Gives single faces conditions of their own, in place of the component's earlier overrides.
    /// This is how a condition varies along a patch.
    pub fn override_boundary(
        &mut self,
        mesh: &Mesh,
        component: usize,
        faces: impl IntoIterator<Item = (usize, Condition)>,
    ) -> Result<()> {
        self.plan.check(mesh)?;
        let faces: Vec<_> = faces.into_iter().collect();
        faces.iter().try_for_each(|face| face.1.check())?;
        check_free(mesh, faces.iter().map(|face| face.0))?;
        self.component(component)?.conditions.faces = faces.into_iter().collect();
        self.stale.laws = true;
        Ok(())
    }

    /// Checks the problem and sends the backend what changed. Evaluating does this by itself.
    pub fn refresh(&mut self, mesh: &Mesh) -> Result<()> {
        let Self { plan, components, stale, inputs, .. } = self;
        plan.check(mesh)?;
        if stale.laws {
            self.boundary_mass.resize(mesh.boundary_faces(), 0.0);
            let mut laws = problem::laws(plan, mesh, components, &self.boundary_mass)?;
            // Beyond this pull, a higher face value would lower the cell's, and a face held at zero
            // would let nothing out. At it, the flow carries the cell's value and nothing diffuses.
            for law in laws.iter_mut().filter(|law| self.monotone_outflow && law.mass > 0.0) {
                law.pull = law.pull.min(law.conductance / law.mass);
            }
            inputs.laws.write(&laws)?;
            let homogeneous = |&law| BoundaryLaw { target: 0.0, lift: 0.0, flux: 0.0, ..law };
            let slopes = |law: &BoundaryLaw| [law.pull, law.conductance, law.mass];
            if !laws.iter().map(slopes).eq(self.laws.iter().map(slopes)) {
                inputs.homogeneous_laws.write(&laws.iter().map(homogeneous).collect::<Vec<_>>())?;
                self.revision += 1;
            }
            self.laws = laws;
            stale.laws = false;
        }
        if stale.diffusivity {
            let uniform = components.iter().map(|c| c.diffusivity.uniform().map(R::from_f64));
            let uniform: Option<Vec<R>> = uniform.collect();
            let gamma = |k: usize, cell| R::from_f64(components[k].diffusivity.at(cell));
            let by_cell = uniform.is_none().then(|| plan.arrange(components.len(), gamma));
            store(plan.backend(), "diffusivity", &mut inputs.cell_diffusivity, by_cell)?;
            uniform.map_or(Ok(()), |uniform| inputs.diffusivity.write(&uniform))?;
            stale.diffusivity = false;
        }
        if stale.sources {
            let sources = problem::sources(plan, mesh, components);
            store(plan.backend(), "sources", &mut inputs.sources, sources)?;
            stale.sources = false;
        }
        Ok(())
    }

    pub(crate) fn prepare(&mut self, mesh: &Mesh, field: &Field<R>) -> Result<()> {
        field.check(&self.plan, self.components.len())?;
        self.refresh(mesh)
    }

    /// Writes each cell's net outflow less its source.
    pub fn residual(
        &mut self,
        mesh: &Mesh,
        field: &Field<R>,
        residual: &mut Field<R>,
    ) -> Result<()> {
        self.prepare(mesh, field)?;
        residual.check(&self.plan, self.components.len())?;
        let pass = Pass::new(&self.plan.0, mesh, &self.inputs, field.array());
        pass.evaluate(&mut self.work, true, residual.array_mut())?;
        if let Some(frozen) = &self.frozen {
            residual.array_mut().axpy(R::from_f64(1.0), frozen)?;
        }
        Ok(())
    }

    /// With [`Correction::Deferred`], makes later residuals use the correction of `field`.
    /// `scratch` is overwritten.
    pub fn freeze_correction(
        &mut self,
        mesh: &Mesh,
        field: &Field<R>,
        scratch: &mut Field<R>,
    ) -> Result<()> {
        self.prepare(mesh, field)?;
        scratch.check(&self.plan, self.components.len())?;
        let frozen = self.frozen.as_mut().ok_or(Error::NotDeferred)?;
        let full =
            Pass { corrected: true, ..Pass::new(&self.plan.0, mesh, &self.inputs, field.array()) };
        full.evaluate(&mut self.work, true, frozen)?;
        Pass { corrected: false, ..full }.fluxes(&self.work, scratch.array_mut())?;
        Ok(frozen.axpy(R::from_f64(-1.0), scratch.array())?)
    }

    /// The unlimited gradients of `field`, one component after another, in the mesh's cell order.
    pub fn gradients(&mut self, mesh: &Mesh, field: &Field<R>) -> Result<Vec<[R; 3]>> {
        self.prepare(mesh, field)?;
        Pass::new(&self.plan.0, mesh, &self.inputs, field.array())
            .gradients(&mut self.work, false)?;
        let slopes = self.plan.restore(self.work.slopes.on_host()?.as_chunks::<4>().0);
        Ok(slopes.into_iter().map(|[x, y, z, _]| [x, y, z]).collect())
    }
}

/// Fails unless all faces are on the boundary and not periodic.
fn check_free(mesh: &Mesh, mut faces: impl Iterator<Item = usize>) -> Result<()> {
    let (boundary, periodic) = (mesh.internal_faces()..mesh.faces(), problem::periodic_faces(mesh));
    let taken = faces.find(|face| !boundary.contains(face) || periodic.contains(face));
    taken.map_or(Ok(()), |face| Err(Error::NotBoundary { face }))
}
