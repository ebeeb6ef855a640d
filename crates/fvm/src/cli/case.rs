//! The case file, and what can be wrong with it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use fvm::{Convection, Limiter, Stepping, Tolerance, Tvd};
use gpu_core::cli::Failure;
use serde::Deserialize;

use super::expression::Expression;

/// The name of the table that covers whatever no other does.
pub(super) const DEFAULT: &str = "default";
/// The most time steps of a run.
const MAX_STEPS: f64 = 1e9;

#[derive(Debug, thiserror::Error)]
pub(super) enum CaseError {
    #[error(transparent)]
    Library(#[from] fvm::Error),
    #[error("{item}: {error}")]
    In { item: String, error: fvm::Error },
    #[error("{item} {problem}")]
    Item { item: String, problem: &'static str },
    #[error("{item} is {value} at {position:?} and time {time}, but must be {requirement}")]
    Value { item: String, value: f64, position: [f64; 3], time: f64, requirement: &'static str },
    #[error("materials.{name}: no group of cells has this name; the mesh has {known:?}")]
    UnknownMaterial { name: String, known: Vec<String> },
    #[error(
        "{item} at {position:?}, in groups {groups:?}, has no entry in [{table}], and there is no [{table}.default]"
    )]
    Uncovered { item: &'static str, position: [f64; 3], groups: Vec<String>, table: &'static str },
    #[error("{item} at {position:?} is in both {table}.{} and {table}.{}, which differ", names[0], names[1])]
    Conflict { item: &'static str, position: [f64; 3], table: &'static str, names: [String; 2] },
}

impl CaseError {
    pub(super) fn item(item: impl Into<String>, problem: &'static str) -> Self {
        Self::Item { item: item.into(), problem }
    }

    pub(super) fn within(item: impl Into<String>) -> impl FnOnce(fvm::Error) -> Self {
        |error| Self::In { item: item.into(), error }
    }
}

impl From<CaseError> for Failure {
    fn from(error: CaseError) -> Self {
        use fvm::Error::{Backend, Contrast, NotFinite};
        match &error {
            CaseError::Library(cause) | CaseError::In { error: cause, .. }
                if matches!(cause, Backend(_) | Contrast(_) | NotFinite)
                    || cause.convergence().is_some() =>
            {
                Self::job(error)
            }
            _ => Self::input(error),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Case {
    pub mesh: PathBuf,
    /// What the mesh's coordinates are multiplied by.
    pub scale: Option<f64>,
    name: Option<String>,
    initial: Option<Expression>,
    #[serde(default)]
    materials: BTreeMap<String, Material>,
    #[serde(default)]
    boundaries: BTreeMap<String, Boundary>,
    #[serde(default)]
    components: BTreeMap<String, Component>,
    pub flow: Option<Flow>,
    pub time: Option<Time>,
    #[serde(default)]
    pub solver: Solver,
    #[serde(default)]
    pub probes: BTreeMap<String, Vec<f64>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Component {
    pub initial: Option<Expression>,
    pub materials: BTreeMap<String, Material>,
    pub boundaries: BTreeMap<String, Boundary>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub(super) struct Material {
    #[serde(alias = "conductivity")]
    pub diffusivity: Expression,
    #[serde(default = "constant::<1>")]
    pub capacity: Expression,
    #[serde(default = "constant::<0>")]
    pub source: Expression,
    /// Whether the flow stays out of it.
    #[serde(default)]
    pub solid: bool,
}

fn constant<const VALUE: u8>() -> Expression {
    f64::from(VALUE).into()
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(try_from = "BoundaryTable")]
pub(super) enum Boundary {
    Value(Expression),
    Flux(Expression),
    Gradient(Expression),
    Transfer(Transfer),
    InletOutlet(Expression),
    Symmetry,
    Periodic(String),
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub(super) struct Transfer {
    pub coefficient: Expression,
    pub ambient: Expression,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BoundaryTable {
    value: Option<Expression>,
    flux: Option<Expression>,
    gradient: Option<Expression>,
    transfer: Option<Transfer>,
    inlet_outlet: Option<Expression>,
    #[serde(default)]
    symmetry: bool,
    periodic: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "a boundary takes one condition, not {0}: value, flux, gradient, transfer, inlet_outlet, \
     symmetry or periodic"
)]
pub(super) struct ConditionCount(usize);

impl TryFrom<BoundaryTable> for Boundary {
    type Error = ConditionCount;
    fn try_from(table: BoundaryTable) -> Result<Self, ConditionCount> {
        let given = [
            table.value.map(Self::Value),
            table.flux.map(Self::Flux),
            table.gradient.map(Self::Gradient),
            table.transfer.map(Self::Transfer),
            table.inlet_outlet.map(Self::InletOutlet),
            table.symmetry.then_some(Self::Symmetry),
            table.periodic.map(Self::Periodic),
        ];
        let given: Vec<_> = given.into_iter().flatten().collect();
        <[_; 1]>::try_from(given).map(|[one]| one).map_err(|all| ConditionCount(all.len()))
    }
}

impl Boundary {
    /// The key of a formula that uses `t`, if one does.
    pub(super) fn key_in_time(&self) -> Option<&'static str> {
        match self {
            Self::Value(e) => first_in_time([("value", e)]),
            Self::Flux(e) => first_in_time([("flux", e)]),
            Self::Gradient(e) => first_in_time([("gradient", e)]),
            Self::InletOutlet(e) => first_in_time([("inlet_outlet", e)]),
            Self::Transfer(Transfer { coefficient, ambient }) => first_in_time([
                ("transfer.coefficient", coefficient),
                ("transfer.ambient", ambient),
            ]),
            Self::Symmetry | Self::Periodic(_) => None,
        }
    }
}

fn first_in_time<const N: usize>(
    formulas: [(&'static str, &Expression); N],
) -> Option<&'static str> {
    formulas.into_iter().find(|formula| formula.1.varies_in_time()).map(|formula| formula.0)
}

impl Component {
    /// The key of a formula that uses `t`, if one does.
    fn key_in_time(&self) -> Option<String> {
        let initial = self.initial.iter().filter(|e| e.varies_in_time()).map(|_| "initial".into());
        let materials = self.materials.iter().filter_map(|(name, material)| {
            let Material { diffusivity, capacity, source, .. } = material;
            let formulas =
                [("diffusivity", diffusivity), ("capacity", capacity), ("source", source)];
            Some(format!("materials.{name}.{}", first_in_time(formulas)?))
        });
        let boundaries = self.boundaries.iter().filter_map(|(name, boundary)| {
            Some(format!("boundaries.{name}.{}", boundary.key_in_time()?))
        });
        initial.chain(materials).chain(boundaries).next()
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Flow {
    Velocity(Vec<Expression>),
    File(PathBuf),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Time {
    pub end: f64,
    pub step: f64,
    #[serde(default, with = "SteppingName")]
    pub scheme: Stepping,
    pub write_every: Option<f64>,
}

#[derive(Deserialize)]
#[serde(remote = "Stepping", rename_all = "kebab-case")]
enum SteppingName {
    Euler,
    Bdf2,
    SspRk2,
    SspRk3,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Solver {
    tolerance: Option<f64>,
    max_iterations: Option<usize>,
    convection: ConvectionName,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum ConvectionName {
    #[default]
    Bounded,
    Upwind,
    Linear,
    LinearUpwind,
    Minmod,
    VanLeer,
    Superbee,
}

impl Solver {
    pub(super) fn tolerance(self) -> Tolerance {
        let default = Tolerance::default();
        Tolerance {
            relative: self.tolerance.unwrap_or(default.relative),
            max_iterations: self.max_iterations.unwrap_or(default.max_iterations),
        }
    }

    pub(super) fn convection(self) -> Convection {
        match self.convection {
            ConvectionName::Bounded => Convection::LinearUpwind(Some(Limiter::BarthJespersen)),
            ConvectionName::Upwind => Convection::Upwind,
            ConvectionName::Linear => Convection::Linear,
            ConvectionName::LinearUpwind => Convection::LinearUpwind(None),
            ConvectionName::Minmod => Convection::Tvd(Tvd::Minmod),
            ConvectionName::VanLeer => Convection::Tvd(Tvd::VanLeer),
            ConvectionName::Superbee => Convection::Tvd(Tvd::Superbee),
        }
    }
}

impl Case {
    /// Checks what needs no mesh.
    pub(super) fn check(&self) -> Result<(), CaseError> {
        let positive = [
            ("scale", self.scale),
            ("time.end", self.time.map(|time| time.end)),
            ("time.step", self.time.map(|time| time.step)),
            ("time.write_every", self.time.and_then(|time| time.write_every)),
        ];
        let wrong =
            positive.iter().find(|item| item.1.is_some_and(|x| !(x > 0.0 && x.is_finite())));
        if let Some((item, _)) = wrong {
            Err(CaseError::item(*item, "must be positive"))
        } else if self.time.is_some_and(|time| time.end / time.step > MAX_STEPS) {
            Err(CaseError::item("time.step", "makes more than a billion steps"))
        } else if self.name.is_some() && !self.components.is_empty() {
            Err(CaseError::item("name", "is for a case without [components]"))
        } else if matches!(self.flow, Some(Flow::File(_))) && self.scale.is_some() {
            Err(CaseError::item("scale", "cannot be used with a flow from a file"))
        } else if self.time.is_none()
            && let Some(key) = self.key_in_time()
        {
            Err(CaseError::item(key, "uses t, but a case without [time] is steady"))
        } else {
            Ok(())
        }
    }

    /// The key of a formula that uses `t`, if one does.
    fn key_in_time(&self) -> Option<String> {
        let own = self.components.iter().find_map(|(name, component)| {
            Some(format!("components.{name}.{}", component.key_in_time()?))
        });
        let merged = || self.components().iter().find_map(|component| component.1.key_in_time());
        let moving = matches!(&self.flow, Some(Flow::Velocity(u)) if u.iter().any(Expression::varies_in_time));
        own.or_else(merged).or_else(|| moving.then(|| "flow.velocity".into()))
    }

    /// Each component, with the case's own tables where it has none of that name.
    pub(super) fn components(&self) -> Vec<(String, Component)> {
        fn merged<T: Clone>(
            all: &BTreeMap<String, T>,
            own: BTreeMap<String, T>,
        ) -> BTreeMap<String, T> {
            all.clone().into_iter().chain(own).collect()
        }
        let mut components = self.components.clone();
        if components.is_empty() {
            components.insert(self.name.clone().unwrap_or("T".into()), Component::default());
        }
        let complete = |own: Component| Component {
            initial: own.initial.or_else(|| self.initial.clone()),
            materials: merged(&self.materials, own.materials),
            boundaries: merged(&self.boundaries, own.boundaries),
        };
        components.into_iter().map(|(name, own)| (name, complete(own))).collect()
    }
}
