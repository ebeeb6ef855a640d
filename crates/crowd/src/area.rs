//! Regions of the plane, read from WKT.

use std::str::FromStr;

use geo::line_intersection::{LineIntersection, line_intersection};
use geo::orient::Direction;
use geo::{
    Area as _, BooleanOps, BoundingRect, Coord, CoordsIter, Geometry, Line, LinesIter,
    MultiPolygon, Orient, Polygon, Rect, RemoveRepeatedPoints, unary_union,
};
use rstar::RTree;
use wkt::ToWkt;

use crate::Point;
use crate::error::{AreaError, Error, Result, check_size};

const MAX_NESTING: usize = 32;
const MAX_VERTICES: usize = 1_000_000;
/// Far beyond any map projection, and still exact to a micrometre.
pub(crate) const MAX_COORDINATE: f64 = 1e9;
/// Areas that differ by less than this share are equal but for rounding.
const AREA_TOLERANCE: f64 = 1e-6;

/// A region in metres: the union of the polygons in a piece of WKT.
///
/// Parse it from a `POLYGON`, a `MULTIPOLYGON` or a `GEOMETRYCOLLECTION`, which may nest. Rings may
/// run either way and repeat vertices. Heights are ignored.
#[derive(Debug, Clone)]
pub struct Area {
    /// The inside is to the left of every ring.
    pub(crate) polygons: MultiPolygon,
    pub(crate) bounds: Rect,
}

impl Area {
    /// The size in square metres.
    pub fn size(&self) -> f64 {
        self.polygons.unsigned_area()
    }

    /// The lower left and upper right corners of the box around it.
    pub fn corners(&self) -> [Point; 2] {
        [self.bounds.min().into(), self.bounds.max().into()]
    }

    /// The outlines and the holes, each as a closed list of vertices.
    pub fn rings(&self) -> impl Iterator<Item = Vec<Point>> {
        let rings = self
            .polygons
            .iter()
            .flat_map(|part| std::iter::once(part.exterior()).chain(part.interiors()));
        rings.map(|ring| ring.coords().map(|&vertex| vertex.into()).collect())
    }

    /// A `POLYGON`, or a `MULTIPOLYGON` if it has several parts.
    pub fn wkt(&self) -> String {
        match &self.polygons.0[..] {
            [part] => part.wkt_string(),
            _ => self.polygons.wkt_string(),
        }
    }

    /// The rectangle with these opposite corners.
    pub fn rectangle(corner: Point, opposite: Point) -> Result<Self> {
        let ([x0, y0], [x1, y1]) = (corner, opposite);
        format!("POLYGON (({x0} {y0}, {x1} {y0}, {x1} {y1}, {x0} {y1}, {x0} {y0}))").parse()
    }

    /// `None` if the polygons are empty.
    pub(crate) fn new(polygons: &MultiPolygon) -> Option<Self> {
        let bounds = polygons.bounding_rect()?;
        Some(Self { polygons: polygons.orient(Direction::Default), bounds })
    }
}

impl FromStr for Area {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        check_syntax(text)?;
        let wkt = wkt::Wkt::<f64>::from_str(text)
            .map_err(|error| AreaError::Structure(error.to_string()))?;
        let geometry = Geometry::try_from(wkt).map_err(|_| AreaError::NotPolygon)?;
        check_size("the number of vertices", geometry.coords_count(), MAX_VERTICES)?;
        let parts = polygons_of(&geometry)?;
        parts.iter().try_for_each(check_polygon)?;
        let united = unite(parts);
        check_layers(&geometry, &united)?;
        Ok(Self::new(&united).ok_or(AreaError::Empty)?)
    }
}

/// Finds, with their place, the faults that the parser would overlook or overflow its stack on.
fn check_syntax(text: &str) -> Result<(), AreaError> {
    let fault = |offset: usize, cause| {
        let before = &text[..offset];
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Err(AreaError::Syntax { line: before.matches('\n').count() + 1, column, cause })
    };
    let is_break = |c: char| c.is_whitespace() || "(),".contains(c);
    let (mut offset, mut depth, mut numbers, mut closed) = (0, 0, 0, false);
    for piece in text.split_inclusive(is_break) {
        let word = piece.trim_end_matches(is_break);
        if closed && !piece.trim().is_empty() {
            return fault(offset, "text follows the geometry; put several in a GEOMETRYCOLLECTION");
        }
        if word.parse().is_ok_and(|number: f64| number.abs() <= MAX_COORDINATE) {
            numbers += 1;
        } else if !word.chars().all(|c| c.is_ascii_alphabetic()) {
            return fault(offset, "expected a keyword, or a coordinate of at most 1e9");
        }
        let mark = &piece[word.len()..];
        if matches!(mark, "," | ")") && std::mem::take(&mut numbers) == 1 {
            return fault(offset, "a vertex is `x y`, with decimal points");
        }
        match mark {
            "(" if depth == MAX_NESTING => return fault(offset, "brackets nest over 32 deep"),
            "(" => depth += 1,
            ")" if depth == 0 => return fault(offset, "this bracket closes nothing"),
            ")" => (depth, closed) = (depth - 1, depth == 1),
            _ => {}
        }
        offset += piece.len();
    }
    if depth > 0 { fault(text.trim_end().len(), "a closing bracket is missing") } else { Ok(()) }
}

fn polygons_of(geometry: &Geometry) -> Result<Vec<Polygon>, AreaError> {
    let clean = |polygon: &Polygon| {
        let filled = !polygon.exterior().0.is_empty();
        filled.then(|| polygon.remove_repeated_points().orient(Direction::Default))
    };
    match geometry {
        Geometry::Polygon(polygon) => Ok(clean(polygon).into_iter().collect()),
        Geometry::MultiPolygon(polygons) => Ok(polygons.iter().filter_map(clean).collect()),
        Geometry::GeometryCollection(members) => {
            Ok(members.iter().map(polygons_of).collect::<Result<Vec<_>, _>>()?.concat())
        }
        _ if geometry.coords_count() == 0 => Ok(Vec::new()),
        _ => Err(AreaError::NotPolygon),
    }
}

/// A lone polygon keeps its coordinates exactly.
fn unite(parts: Vec<Polygon>) -> MultiPolygon {
    if parts.len() > 1 { unary_union(&parts) } else { MultiPolygon(parts) }
}

fn invalid(at: Coord, cause: &'static str) -> AreaError {
    AreaError::Invalid { at: at.into(), cause }
}

fn check_polygon(polygon: &Polygon) -> Result<(), AreaError> {
    let edges = RTree::<Line>::bulk_load(polygon.lines_iter().collect());
    for (first, second) in edges.intersection_candidates_with_other_tree(&edges) {
        match line_intersection(*first, *second) {
            Some(LineIntersection::SinglePoint { intersection, is_proper: true }) => {
                return Err(invalid(intersection, "two edges cross"));
            }
            Some(LineIntersection::Collinear { intersection }) if !std::ptr::eq(first, second) => {
                return Err(invalid(intersection.start, "two edges lie on each other"));
            }
            _ => {}
        }
    }
    let rings = || std::iter::once(polygon.exterior()).chain(polygon.interiors());
    if let Some(ring) = rings().find(|ring| (1..4).contains(&ring.0.len())) {
        return Err(invalid(ring[0], "a ring has fewer than three vertices"));
    }
    // Without crossings, the rings' areas add up only if every hole is cut from the inside.
    let (claimed, enclosed) = (polygon.signed_area(), unary_union([polygon]).unsigned_area());
    let perimeter: f64 = edges.iter().map(|edge| edge.dx().hypot(edge.dy())).sum();
    let extent = polygon.bounding_rect().map_or(0.0, |bounds| bounds.width().max(bounds.height()));
    if (claimed - enclosed).abs() > perimeter * extent * 1e-8 {
        let cause = "it folds over itself, or has a hole outside it or within another hole";
        return Err(invalid(polygon.exterior()[0], cause));
    }
    Ok(())
}

/// In a collection of collections, the later ones often mark exits and start areas. Uniting them
/// with the first is harmless unless they cover its obstacles, which would vanish.
fn check_layers(geometry: &Geometry, united: &MultiPolygon) -> Result<(), AreaError> {
    let Geometry::GeometryCollection(layers) = geometry else { return Ok(()) };
    let is_layer = |member: &Geometry| matches!(member, Geometry::GeometryCollection(_));
    if layers.len() < 2 || !layers.iter().all(is_layer) {
        return Ok(());
    }
    let floor = unite(polygons_of(&layers[0])?);
    let outline = floor.iter().map(|part| Polygon::new(part.exterior().clone(), Vec::new()));
    let covered = unite(outline.collect()).difference(&floor).intersection(united);
    match covered.iter().find(|part| part.unsigned_area() > AREA_TOLERANCE * floor.unsigned_area())
    {
        Some(part) => Err(invalid(
            part.exterior()[0],
            "a later collection covers an obstacle of the first; keep only the walkable area",
        )),
        None => Ok(()),
    }
}
