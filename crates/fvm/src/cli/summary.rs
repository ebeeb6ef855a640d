//! What `fvm solve` reports.

use std::collections::BTreeMap;
use std::fmt;

use fvm::{Mesh, Snapshot};
use serde::Serialize;

use super::case::DEFAULT;

/// The patches whose fluxes are reported, with their places among the boundary faces. Faces in no
/// group count as `default`, and periodic ones not at all.
pub(super) fn patches(mesh: &Mesh) -> BTreeMap<String, Vec<usize>> {
    let first = mesh.internal_faces();
    let mut open = vec![true; mesh.boundary_faces()];
    mesh.periodic().as_flattened().iter().for_each(|&face| open[face as usize - first] = false);
    let (mut patches, mut unnamed) = (BTreeMap::<_, Vec<_>>::new(), open.clone());
    for group in mesh.face_groups() {
        let places = group.members.iter().filter_map(|&face| (face as usize).checked_sub(first));
        let places: Vec<usize> = places.filter(|&place| open[place]).collect();
        places.iter().for_each(|&place| unnamed[place] = false);
        patches.insert(group.name.clone(), places);
    }
    patches.entry(DEFAULT.into()).or_default().extend((0..open.len()).filter(|&p| unnamed[p]));
    patches.retain(|_, places| !places.is_empty());
    patches
}

#[derive(Clone, Serialize)]
struct Balance {
    source: f64,
    outflow: f64,
    storage: f64,
    imbalance: f64,
}

/// One component at one time.
#[derive(Clone, Serialize)]
pub(super) struct Figures {
    iterations: usize,
    min: f64,
    max: f64,
    probes: BTreeMap<String, f64>,
    boundary_flux: BTreeMap<String, f64>,
    balance: Balance,
}

impl Figures {
    pub(super) fn new<'a>(
        snapshot: &Snapshot,
        iterations: usize,
        probes: impl Iterator<Item = &'a String>,
        patches: &BTreeMap<String, Vec<usize>>,
    ) -> Self {
        let Snapshot { values, boundary_flux, balance, .. } = snapshot;
        let fvm::Balance { source, outflow, storage } = *balance;
        let flux = |places: &[usize]| places.iter().fold(0.0, |sum, &at| sum + boundary_flux[at]);
        Self {
            iterations,
            min: values.iter().copied().fold(f64::INFINITY, f64::min),
            max: values.iter().copied().fold(f64::NEG_INFINITY, f64::max),
            probes: probes.cloned().zip(snapshot.probes.iter().copied()).collect(),
            boundary_flux: patches.iter().map(|(name, all)| (name.clone(), flux(all))).collect(),
            balance: Balance { source, outflow, storage, imbalance: balance.imbalance() },
        }
    }

    /// Each number, with a label.
    pub(super) fn columns(&self) -> Vec<(String, f64)> {
        let Balance { source, outflow, storage, imbalance } = self.balance;
        let plain = |(label, value): (&str, f64)| (label.to_owned(), value);
        let totals = [
            ("source", source),
            ("outflow", outflow),
            ("storage", storage),
            ("imbalance", imbalance),
        ];
        ([("min", self.min), ("max", self.max)].into_iter().map(plain))
            .chain(self.probes.iter().map(|(name, &value)| (format!("probe {name}"), value)))
            .chain(
                self.boundary_flux
                    .iter()
                    .map(|(name, &flux)| (format!("flux out of {name}"), flux)),
            )
            .chain(totals.map(plain))
            .collect()
    }
}

#[derive(Serialize)]
pub(super) struct Summary {
    pub cells: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<f64>,
    /// The first component.
    #[serde(flatten)]
    pub first: Figures,
    pub components: BTreeMap<String, Figures>,
    /// The file to open in ParaView.
    pub output: Option<String>,
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let when = self.time.map_or("steady".into(), |time| format!("time {time}"));
        for (name, figures) in &self.components {
            writeln!(f, "{name}: {} cells, {when}, {} iterations", self.cells, figures.iterations)?;
            for (label, value) in figures.columns() {
                match value.abs() {
                    0.0 | 1e-2..1e7 => writeln!(f, "  {label:<28} {:>15.6}", value + 0.0),
                    _ => writeln!(f, "  {label:<28} {value:>15.6e}"),
                }?;
            }
        }
        match &self.output {
            Some(path) => writeln!(f, "open {path} in ParaView"),
            None => writeln!(f, "no files were written; add --out DIR for those"),
        }
    }
}
