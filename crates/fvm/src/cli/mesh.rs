//! `fvm mesh`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use fvm::{Error, Group, Mesh, Plan};
use gpu_core::cli::{Failure, Report, Session};
use serde::Serialize;

/// A linear field's residual above this is more than round-off.
const LINEAR_TOLERANCE: f64 = 1e-8;

#[derive(Serialize)]
struct Summary {
    dimension: usize,
    cells: usize,
    shapes: BTreeMap<&'static str, usize>,
    internal_faces: usize,
    boundary_faces: usize,
    periodic_pairs: usize,
    volume: f64,
    curved: bool,
    min_volume: f64,
    max_volume: f64,
    max_non_orthogonality_deg: f64,
    max_skewness: f64,
    max_aspect_ratio: f64,
    cell_groups: Vec<CellGroup>,
    face_groups: Vec<FaceGroup>,
    #[serde(skip_serializing_if = "Option::is_none")]
    linear_residual: Option<f64>,
}

#[derive(Serialize)]
struct CellGroup {
    name: String,
    cells: usize,
    volume: f64,
}

#[derive(Serialize)]
struct FaceGroup {
    name: String,
    faces: usize,
    internal_faces: usize,
    area: f64,
}

impl Summary {
    fn new(mesh: &Mesh) -> Self {
        let mut shapes = BTreeMap::new();
        for &shape in mesh.elements().iter().flat_map(|elements| elements.shapes()) {
            *shapes.entry(shape).or_default() += 1;
        }
        let cell_group = |Group { name, members }: &Group| CellGroup {
            name: name.clone(),
            cells: members.len(),
            volume: members.iter().map(|&cell| mesh.volumes()[cell as usize]).sum(),
        };
        let area =
            |&face: &u32| mesh.area_vectors()[face as usize].into_iter().fold(0.0, f64::hypot);
        let face_group = |Group { name, members }: &Group| FaceGroup {
            name: name.clone(),
            faces: members.len(),
            internal_faces: members.partition_point(|&f| (f as usize) < mesh.internal_faces()),
            area: members.iter().map(area).sum(),
        };
        Self {
            dimension: mesh.dimension(),
            cells: mesh.cells(),
            shapes: shapes.into_iter().map(|(shape, count)| (shape.name(), count)).collect(),
            internal_faces: mesh.internal_faces(),
            boundary_faces: mesh.boundary_faces(),
            periodic_pairs: mesh.periodic().len(),
            volume: mesh.volumes().iter().sum(),
            curved: mesh.is_curved(),
            max_non_orthogonality_deg: mesh.max_non_orthogonality(),
            min_volume: mesh.volumes().iter().copied().fold(f64::INFINITY, f64::min),
            max_volume: mesh.volumes().iter().copied().fold(0.0, f64::max),
            max_skewness: mesh.max_skewness(),
            max_aspect_ratio: mesh.max_aspect_ratio(),
            cell_groups: mesh.cell_groups().iter().map(cell_group).collect(),
            face_groups: mesh.face_groups().iter().map(face_group).collect(),
            linear_residual: None,
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let shapes: Vec<_> = self.shapes.iter().map(|(name, n)| format!("{n} {name}")).collect();
        let shapes = if shapes.is_empty() { "polyhedra".into() } else { shapes.join(", ") };
        let curved = if self.curved { " (curved in space: it cannot be solved on)" } else { "" };
        writeln!(f, "dimension          {}{curved}", self.dimension)?;
        writeln!(f, "cells              {} ({shapes})", self.cells)?;
        writeln!(f, "internal faces     {}", self.internal_faces)?;
        writeln!(f, "boundary faces     {}", self.boundary_faces)?;
        if self.periodic_pairs > 0 {
            writeln!(f, "periodic pairs     {}", self.periodic_pairs)?;
        }
        writeln!(f, "volume             {:.6e}", self.volume)?;
        writeln!(f, "cell volumes       {:.3e} to {:.3e}", self.min_volume, self.max_volume)?;
        writeln!(f, "skewness           {:.2} at most", self.max_skewness)?;
        writeln!(f, "aspect ratio       {:.1} at most", self.max_aspect_ratio)?;
        writeln!(f, "non-orthogonality  {:.1}° at most", self.max_non_orthogonality_deg)?;
        for CellGroup { name, cells, volume } in &self.cell_groups {
            writeln!(f, "cell group         {name:?}: {cells} cells, volume {volume:.6e}")?;
        }
        for FaceGroup { name, faces, internal_faces: internal, area } in &self.face_groups {
            let inside =
                if *internal > 0 { format!(" ({internal} internal)") } else { String::new() };
            writeln!(f, "face group         {name:?}: {faces} faces{inside}, area {area:.6e}")?;
        }
        self.linear_residual.map_or(Ok(()), |r| writeln!(f, "linear residual    {r:.1e}"))
    }
}

pub(crate) fn run(session: &Session, path: &Path, linear_test: bool) -> Result<Report, Failure> {
    let (mesh, _) = super::load::mesh(path)?;
    let mut summary = Summary::new(&mesh);
    let backend = session.backend(Plan::<f64>::job(&mesh, 1, usize::from(linear_test)))?;
    if linear_test {
        let residual =
            super::linear::relative_residual(&backend, mesh).map_err(|error| match error {
                Error::Backend(error) => Failure::job(error),
                other => Failure::input(other).in_file(path),
            })?;
        summary.linear_residual = Some(residual);
        if residual > LINEAR_TOLERANCE || residual.is_nan() {
            let message = format!("a linear field leaves a relative residual of {residual:.1e}");
            let report = Report::new(&summary, &summary);
            return Err(Failure::job(message).in_file(path).with_report(report));
        }
    }
    Ok(Report::new(&summary, &summary))
}
