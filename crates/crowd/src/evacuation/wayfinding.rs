//! Which fields each group follows, and those fields for each state of the doors.

use std::collections::{BTreeSet, HashMap};
use std::slice;
use std::sync::Arc;

use bytemuck::Zeroable;
use gpu_core::Backend;
use rayon::prelude::*;

use super::cast::{Cast, in_group};
use super::steps;
use crate::error::{Error, Result, check_size};
use crate::gpu::params::Guide;
use crate::lattice::Lattice;
use crate::model::RADIUS_RANGE;
use crate::plan::Target;
use crate::routing::{Destination, Routes, Terrain, Tiles, field};
use crate::setup::{Rules, Scene};
use crate::{ExitChoice, Group, Plan, Point};

const MAX_BYTES: u64 = 32 << 30;
/// Bodies are routed by their radius, rounded up to this many metres.
const RADIUS_STEP: f64 = 0.01;

#[derive(Clone, Copy, PartialEq)]
enum Aim {
    AnyExit,
    Exit(usize),
    Waypoint(usize),
}

/// The fields of one group.
pub(super) struct Itinerary {
    /// One per waypoint, then the one to leave by.
    pub(super) legs: Vec<usize>,
    /// One per exit if any group seeks the quickest, else none.
    pub(super) exits: Vec<usize>,
}

pub(super) struct Wayfinding {
    lattice: Lattice,
    /// Each field's aim, and its radius in `RADIUS_STEP`s.
    fields: Vec<(Aim, u32)>,
    pub(super) itineraries: Vec<Itinerary>,
    /// With every door open that ever is.
    hope: Arc<Routes>,
    /// Each scene and the step after which it holds, ascending from zero.
    pub(super) timeline: Vec<(u32, Scene)>,
}

impl Wayfinding {
    pub(super) fn new(
        plan: &Plan,
        cast: &Cast,
        rules: &Rules,
        time_step: f64,
        budget: &Backend,
    ) -> Result<Self> {
        let _stage = budget.stage("route");
        let mut fields = Vec::new();
        let compare = cast.groups.iter().any(|group| group.exit == ExitChoice::Quickest);
        let itineraries = (cast.groups.iter().enumerate())
            .map(|(index, group)| {
                itinerary(plan, group, compare, &mut fields).map_err(in_group(index))
            })
            .collect::<Result<Vec<_>>>()?;

        let changes = plan.doors.iter().flat_map(|door| &door.schedule.changes);
        let moments: BTreeSet<u32> =
            changes.map(|&time| steps(time, time_step)).chain([0]).collect();
        let shut_at = |step: u32| -> Vec<bool> {
            let past = |changes: &[f64]| {
                changes.iter().filter(|&&time| steps(time, time_step) <= step).count()
            };
            plan.doors
                .iter()
                .map(|door| door.schedule.shut != (past(&door.schedule.changes) % 2 == 1))
                .collect()
        };
        let states: BTreeSet<Vec<bool>> = moments.iter().map(|&step| shut_at(step)).collect();
        let always: Vec<bool> =
            (0..plan.doors.len()).map(|door| states.iter().all(|shut| shut[door])).collect();

        let tiles = Arc::new(Tiles::new(plan)?);
        let copies = states.len() + usize::from(!states.contains(&always));
        let bytes = copies * fields.len() * tiles.squares() * size_of::<Guide>();
        budget.check_memory("routing", bytes as u64)?;
        check_size(
            "the memory for routes in bytes",
            bytes,
            budget.memory_limit().unwrap_or(MAX_BYTES) as usize,
        )?;

        let radii: BTreeSet<u32> = fields.iter().map(|field| field.1).collect();
        let terrains = |shut: &[bool]| -> HashMap<u32, Terrain> {
            let terrain = |&radius: &u32| {
                (radius, Terrain::new(plan, &tiles, f64::from(radius) * RADIUS_STEP, shut))
            };
            radii.iter().map(terrain).collect()
        };
        let open = terrains(&always);
        let routes =
            |terrains: &HashMap<u32, Terrain>, hope: Option<&Routes>| -> Result<Arc<Routes>> {
                let squares = tiles.squares();
                let mut guides = vec![Guide::zeroed(); fields.len() * squares];
                guides.par_chunks_mut(squares).enumerate().try_for_each(|(index, guides)| {
                    let (aim, radius) = fields[index];
                    let hope = hope
                        .map(|hope| (&hope.guides[index * squares..][..squares], &open[&radius]));
                    field(&terrains[&radius], &aim.destination(plan), hope, guides)
                })?;
                Ok(Arc::new(Routes { tiles: tiles.clone(), guides }))
            };
        let (hope, edges) = (routes(&open, None)?, rules.edges(plan));
        let mut scenes = HashMap::new();
        for shut in states {
            let routes =
                if shut == always { hope.clone() } else { routes(&terrains(&shut), Some(&hope))? };
            scenes.insert(
                shut.clone(),
                Scene { edges: Arc::new(edges.with_doors(&shut)), routes: Some(routes) },
            );
        }
        let timeline = moments.iter().map(|&step| (step, scenes[&shut_at(step)].clone())).collect();
        let ways = Self { lattice: plan.lattice(), fields, itineraries, hope, timeline };
        (0..cast.groups.len())
            .try_for_each(|group| ways.check_legs(plan, group).map_err(in_group(group)))?;
        Ok(ways)
    }

    pub(super) fn has_several_fields(&self) -> bool {
        self.fields.len() > 1
    }

    /// Of one scene.
    pub(super) fn bytes(&self) -> u64 {
        size_of_val(&self.hope.guides[..]) as u64
    }

    pub(super) fn first_guide(&self, group: usize, at: Point) -> Guide {
        self.hope.guide(self.itineraries[group].legs[0], self.lattice.spot(at))
    }

    /// Fails unless there is a way from each of the places to the group's first target. The error
    /// names no more places than the group has people.
    pub(super) fn check_reach(
        &self,
        plan: &Plan,
        group: usize,
        places: &[Point],
        people: usize,
    ) -> Result<()> {
        let is_lost = |&at: &Point| self.first_guide(group, at).distance.is_infinite();
        let lost: Vec<Point> = places.iter().copied().filter(is_lost).take(people).collect();
        if lost.is_empty() {
            Ok(())
        } else {
            Err(self.unreachable(plan, self.itineraries[group].legs[0], lost))
        }
    }

    /// Fails unless each waypoint has a way to the next target.
    fn check_legs(&self, plan: &Plan, group: usize) -> Result<()> {
        let squares = self.hope.tiles.squares();
        let guides = |field: usize| self.hope.guides[field * squares..][..squares].iter();
        for legs in self.itineraries[group].legs.windows(2) {
            let mut onwards = guides(legs[0]).zip(guides(legs[1]));
            if !onwards.any(|(here, next)| here.distance == 0.0 && next.distance.is_finite()) {
                let waypoint =
                    self.fields[legs[0]].0.destination(plan).targets[0].region.area.bounds;
                return Err(self.unreachable(plan, legs[1], vec![waypoint.center().into()]));
            }
        }
        Ok(())
    }

    fn unreachable(&self, plan: &Plan, field: usize, from: Vec<Point>) -> Error {
        let aim = self.fields[field].0;
        let target = match (aim, aim.destination(plan).targets) {
            (Aim::Waypoint(_), [only]) => format!("waypoint `{}`", only.name),
            (_, [only]) => format!("exit `{}`", only.name),
            _ => "any exit".into(),
        };
        Error::Unreachable { target, from: plan.places(from) }
    }
}

/// Adds the fields that the group needs to `fields`.
fn itinerary(
    plan: &Plan,
    group: &Group,
    compare: bool,
    fields: &mut Vec<(Aim, u32)>,
) -> Result<Itinerary> {
    let radius = (group.radius.highest(RADIUS_RANGE[1]) / RADIUS_STEP - 1e-3).ceil() as u32;
    let mut field = |aim: Aim| {
        fields.iter().position(|&known| known == (aim, radius)).unwrap_or_else(|| {
            fields.push((aim, radius));
            fields.len() - 1
        })
    };
    let find = |what, targets: &[Target], name: &String| {
        let index = targets.iter().position(|target| target.name == *name);
        index.ok_or_else(|| Error::Unknown { what, name: name.clone() })
    };
    let mut legs = Vec::new();
    for name in &group.via {
        legs.push(field(Aim::Waypoint(find("waypoint", &plan.waypoints, name)?)));
    }
    legs.push(field(match &group.exit {
        ExitChoice::Named(name) => Aim::Exit(find("exit", &plan.exits, name)?),
        ExitChoice::Nearest | ExitChoice::Quickest => Aim::AnyExit,
    }));
    let exits = (0..plan.exits.len()).filter(|_| compare).map(|exit| field(Aim::Exit(exit)));
    Ok(Itinerary { legs, exits: exits.collect() })
}

impl Aim {
    fn destination(self, plan: &Plan) -> Destination<'_> {
        let targets = match self {
            Self::AnyExit => return Destination { targets: &plan.exits, avoid: Vec::new() },
            Self::Exit(index) => slice::from_ref(&plan.exits[index]),
            Self::Waypoint(index) => slice::from_ref(&plan.waypoints[index]),
        };
        let others = plan.exits.iter().enumerate().filter(|&(index, _)| self != Self::Exit(index));
        Destination { targets, avoid: others.map(|exit| exit.1).collect() }
    }
}
