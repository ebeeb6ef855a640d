//! Collects what both versions hold, and turns it into a mesh.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use super::{Cursor, Error, Kind, Problem, Result};
use crate::lists::Lists;
use crate::mesh::FaceFinder;
use crate::{Elements, MAX_ENTRIES, Mesh, Shape};

const ABSENT: u32 = u32::MAX;

/// From node tags to indices. Tags go in a table as long as that stays in proportion to the file.
#[derive(Default)]
struct NodeTags {
    dense: Vec<u32>,
    sparse: HashMap<u64, u32>,
    count: u32,
}

impl NodeTags {
    fn get(&self, tag: u64) -> Option<u32> {
        let dense = usize::try_from(tag).ok().and_then(|tag| self.dense.get(tag));
        dense.filter(|&&index| index != ABSENT).or_else(|| self.sparse.get(&tag)).copied()
    }

    fn insert(&mut self, tag: u64) {
        if tag <= 4 * u64::from(self.count) + (1 << 16) {
            self.dense.resize(self.dense.len().max(tag as usize + 1), ABSENT);
            self.dense[tag as usize] = self.count;
        } else {
            self.sparse.insert(tag, self.count);
        }
        self.count += 1;
    }
}

/// The elements of one dimension.
#[derive(Default)]
struct Layer {
    /// Empty for points.
    shapes: Vec<Shape>,
    corners: Lists,
    tags: Vec<u64>,
    groups: BTreeMap<i32, Vec<u32>>,
}

impl Layer {
    /// For each element, the first one with the same corners.
    fn originals(&self) -> Vec<u32> {
        let corners = |element: u32| &self.corners[element as usize];
        let mut originals: Vec<u32> = (0..self.tags.len() as u32).collect();
        let mut sorted = originals.clone();
        sorted.par_sort_unstable_by_key(|&element| (corners(element), element));
        for same in sorted.chunk_by(|&a, &b| corners(a) == corners(b)) {
            same.iter().for_each(|&element| originals[element as usize] = same[0]);
        }
        originals
    }
}

#[derive(Default)]
pub(super) struct Contents {
    pub points: Vec<[f64; 3]>,
    /// By dimension and group number.
    pub names: HashMap<(usize, i32), String>,
    /// Whether an element is listed once for each of its groups.
    pub may_repeat: bool,
    nodes: NodeTags,
    layers: [Layer; 4],
    /// For each periodic entity, its dimension and the node that each of its nodes copies.
    links: Vec<(usize, HashMap<u32, u32>)>,
}

impl Contents {
    pub(super) fn read_node_tag(&mut self, cursor: &mut Cursor) -> Result<()> {
        let tag = cursor.tag("a node number")?;
        if self.nodes.get(tag).is_some() {
            return Err(cursor.error(Problem::RepeatedNode(tag)));
        }
        self.nodes.insert(tag);
        Ok(crate::error::check_limit("nodes", self.nodes.count as usize, MAX_ENTRIES)?)
    }

    /// Reads an element's nodes and keeps its corners.
    pub(super) fn read_element(
        &mut self,
        cursor: &mut Cursor,
        tag: u64,
        kind: Kind,
        groups: &[i32],
    ) -> Result<()> {
        let mut corners = [0; 8];
        for place in 0..kind.nodes {
            let node = cursor.tag("a node number")?;
            let index = self.nodes.get(node);
            let index = index.ok_or_else(|| cursor.error(Problem::UnknownNode(node)))?;
            corners.get_mut(place).into_iter().for_each(|corner| *corner = index);
        }
        let layer = &mut self.layers[kind.shape.map_or(0, Shape::dimension)];
        crate::error::check_limit("element corners", layer.corners.items().len(), MAX_ENTRIES)?;
        for group in groups {
            // The sign of a group number gives an orientation.
            layer.groups.entry(group.saturating_abs()).or_default().push(layer.tags.len() as u32);
        }
        layer.shapes.extend(kind.shape);
        layer.corners.push(&corners[..kind.shape.map_or(1, Shape::corners)]);
        layer.tags.push(tag);
        Ok(())
    }

    /// Reads one periodic link. `transformation` reads how many numbers describe its mapping.
    pub(super) fn read_link(
        &mut self,
        cursor: &mut Cursor,
        transformation: impl Fn(&mut Cursor) -> Result<usize>,
    ) -> Result<()> {
        let dimension = cursor.dimension()?;
        cursor.int("an entity number")?;
        cursor.int("an entity number")?;
        let numbers = transformation(cursor)?;
        cursor.skip_reals("an entry of the transformation", numbers)?;
        let mut copies = HashMap::new();
        for _ in 0..cursor.count("the number of periodic nodes")? {
            let mut node = || cursor.tag("a node number").map(|tag| self.nodes.get(tag));
            // Gmsh also lists the nodes of entities that it did not save.
            copies.extend(node()?.zip(node()?));
        }
        self.links.push((dimension, copies));
        Ok(())
    }

    fn name(&self, dimension: usize, group: i32) -> String {
        let name = self.names.get(&(dimension, group)).filter(|name| !name.is_empty());
        name.cloned().unwrap_or_else(|| group.to_string())
    }

    pub(super) fn into_mesh(mut self) -> Result<Mesh> {
        let dimension = (1..4).rfind(|&d| !self.layers[d].tags.is_empty()).ok_or(Error::NoCells)?;
        if !self.names.is_empty() && self.layers.iter().all(|layer| layer.groups.is_empty()) {
            tracing::warn!(
                "the file names groups but puts no element in them; Gmsh drops them when it \
                 saves version 2.2 with SaveAll"
            );
        }
        let layer = std::mem::take(&mut self.layers[dimension]);
        let originals = (self.may_repeat && layer.groups.len() > 1).then(|| layer.originals());
        let (mut elements, mut tags, mut cell_of) = (Elements::default(), Vec::new(), Vec::new());
        for (element, &shape) in layer.shapes.iter().enumerate() {
            match originals.as_ref().map(|originals| originals[element] as usize) {
                Some(original) if original != element => cell_of.push(cell_of[original]),
                _ => {
                    cell_of.push(tags.len() as u32);
                    tags.push(layer.tags[element]);
                    elements.push(shape, &layer.corners[element])?;
                }
            }
        }
        let points = std::mem::take(&mut self.points);
        let mut mesh = Mesh::from_elements(points, elements).map_err(|error| match error {
            crate::Error::Cell { cell, .. } => {
                Error::Element { tag: tags[cell], error: error.into() }
            }
            other => other.into(),
        })?;
        for (&group, members) in &layer.groups {
            let cells: Vec<u32> =
                members.iter().map(|&element| cell_of[element as usize]).collect();
            mesh.group_cells(&self.name(dimension, group), &cells)?;
        }
        self.group_faces(&mut mesh)?;
        self.pair_faces(&mut mesh)?;
        Ok(mesh)
    }

    fn group_faces(&self, mesh: &mut Mesh) -> Result<()> {
        let dimension = mesh.dimension() - 1;
        let layer = &self.layers[dimension];
        let finder = FaceFinder::new(mesh, layer.corners.items().iter().copied());
        for (&group, members) in &layer.groups {
            let name = self.name(dimension, group);
            let faces = members.iter().filter_map(|&e| finder.find(&layer.corners[e as usize]));
            let faces: Vec<u32> = faces.collect();
            if faces.len() < members.len() {
                let lost = members.len() - faces.len();
                tracing::warn!("{lost} elements of group {name:?} are not faces of any cell");
            }
            mesh.group_faces(&name, &faces)?;
        }
        Ok(())
    }

    fn pair_faces(&self, mesh: &mut Mesh) -> Result<()> {
        let links = || self.links.iter().filter(|link| link.0 + 1 == mesh.dimension());
        if links().next().is_none() {
            return Ok(());
        }
        let nodes = links().flat_map(|link| &link.1).flat_map(|(&copy, &source)| [copy, source]);
        let finder = FaceFinder::new(mesh, nodes);
        let on_boundary = |face: &u32| *face as usize >= mesh.internal_faces();
        let mut pairs = Vec::new();
        for (_, copies) in links() {
            let mut starts: Vec<u32> = copies.keys().copied().collect();
            starts.sort_unstable();
            for face in starts.iter().flat_map(|&node| finder.starting_at(node)).filter(on_boundary)
            {
                let nodes = mesh.face_nodes(face as usize).iter();
                let source: Option<Vec<u32>> = nodes.map(|n| copies.get(n).copied()).collect();
                let source = source.and_then(|nodes| finder.find(&nodes)).filter(on_boundary);
                pairs.extend(source.map(|source| [source, face]));
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        Ok(mesh.set_periodic(pairs)?)
    }
}
