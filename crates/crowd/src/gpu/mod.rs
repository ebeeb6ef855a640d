//! The GPU backend: everything stays on the device, and a sort with its steps is one graph.

pub(crate) mod params;
mod sort;
mod step;

use gpu_core::{Buffer, Graph, Stream};

use crate::error::Result;
use crate::model::Kind;
use crate::setup::{Crowd, Rules, Scene, Setup};
use crate::simulation::Engine;
use params::{CellMap, Edge, Guide, Intent, PAIR_BATCH, Spot, TileEntry, Vector};
use sort::Sorter;

/// Fewer threads than this would make a step no faster.
const MIN_BOUND: usize = 1 << 14;

/// What only a sort moves from one copy to the other.
struct Details {
    velocities: Buffer<Vector>,
    /// Padded by `PAIR_BATCH`.
    radii: Buffer<f32>,
    intents: Buffer<Intent>,
}

/// The device's memory.
struct Memory {
    rules: Rules,
    /// The number of people that there can ever be.
    capacity: usize,
    /// The slots that launches cover, which follows the number of people present.
    bound: usize,
    mixed_radii: bool,
    /// The current copy, then the spare one. Every sort and step swaps them. Padded by `PAIR_BATCH`.
    spots: [Buffer<Spot>; 2],
    /// The current copy, then the spare one. Every sort swaps them.
    details: [Details; 2],
    /// The first slot of each cell, then the number of people at the last sort.
    starts: Buffer<u32>,
    /// How many sorts there have been, which tells a replayed step its number.
    sorts: Buffer<u32>,
    sorter: Sorter,
    edges: Buffer<Edge>,
    edge_map: CellMap,
    edge_starts: Buffer<u32>,
    edge_lists: Buffer<u32>,
    /// Padded by `PAIR_BATCH`, or empty if the model has no right of way.
    ranks: Buffer<f32>,
    guides: Buffer<Guide>,
    tiles: Buffer<TileEntry>,
    squares: u32,
    square_shift: u32,
    hash_shift: u32,
    log: Buffer<u32>,
}

pub(crate) struct Resident {
    stream: Stream,
    memory: Memory,
    /// A sort and its steps, from the current details, then from the spare ones.
    cycles: [Graph; 2],
}

impl Resident {
    pub(crate) fn new(stream: &Stream, setup: Setup) -> Result<Self> {
        let Setup { rules, scene, crowd, log, .. } = setup;
        let (Scene { edges, routes }, capacity) = (&scene, rules.capacity);
        let tiles = routes.as_ref().map(|routes| &*routes.tiles);
        let padded = capacity + PAIR_BATCH as usize;
        let details = || -> Result<Details> {
            Ok(Details {
                velocities: stream.zeros("velocities", capacity)?,
                radii: stream.zeros("radii", padded)?,
                intents: stream.zeros("intents", capacity)?,
            })
        };
        let mut memory = Memory {
            rules,
            capacity,
            bound: crowd.spots.len().max(capacity.min(MIN_BOUND)),
            mixed_radii: crowd.radii.iter().any(|&radius| radius != crowd.radii[0]),
            spots: [stream.zeros("spots", padded)?, stream.zeros("spots", padded)?],
            details: [details()?, details()?],
            starts: stream.zeros("cell starts", rules.cells() + 1)?,
            sorts: stream.zeros("sort count", 1)?,
            sorter: Sorter::new(stream, capacity, rules.cells())?,
            edges: stream.buffer_from("edges", &edges.edges)?,
            edge_map: edges.map,
            edge_starts: stream.buffer_from("edge starts", &edges.starts)?,
            edge_lists: stream.buffer_from("edge lists", &edges.lists)?,
            ranks: stream
                .zeros("ranks", if rules.kind == Kind::CollisionFree { padded } else { 0 })?,
            guides: stream
                .buffer_from("routes", routes.as_ref().map_or(&[], |routes| &routes.guides))?,
            tiles: stream.buffer_from("route tiles", tiles.map_or(&[], |tiles| &tiles.table))?,
            squares: tiles.map_or(0, |tiles| tiles.squares() as u32),
            square_shift: tiles.map_or(0, |tiles| tiles.square_shift),
            hash_shift: tiles.map_or(0, |tiles| tiles.hash_shift),
            log: stream.buffer_from("log", &log)?,
        };
        memory.upload(stream, &crowd)?;
        let cycles = memory.record(stream)?;
        Ok(Self { stream: stream.clone(), memory, cycles })
    }
}

impl Memory {
    fn upload(&mut self, stream: &Stream, crowd: &Crowd) -> Result<()> {
        let (Details { velocities, radii, intents }, count) =
            (&mut self.details[0], crowd.spots.len());
        stream.upload(&crowd.spots, self.spots[0].slice_mut(..count)?)?;
        stream.upload(&crowd.velocities, velocities.slice_mut(..count)?)?;
        stream.upload(&crowd.radii, radii.slice_mut(..count)?)?;
        stream.upload(&crowd.intents, intents.slice_mut(..count)?)?;
        Ok(stream.fill(self.starts.slice_mut(self.rules.cells()..)?, count as u32)?)
    }

    /// Two cycles leave every copy where it was.
    fn record(&mut self, stream: &Stream) -> Result<[Graph; 2]> {
        let mut cycle = || {
            stream.record(|stream| {
                self.sort(stream)?;
                (0..self.rules.period).try_for_each(|age| self.step(stream, age))
            })
        };
        Ok([cycle()?, cycle()?])
    }
}

impl Engine for Resident {
    fn sort(&mut self) -> Result<()> {
        self.cycles.swap(0, 1);
        Ok(self.memory.sort(&self.stream)?)
    }

    fn step(&mut self, age: u32) -> Result<()> {
        Ok(self.memory.step(&self.stream, age)?)
    }

    fn cycle(&mut self) -> Result<()> {
        self.stream.replay(&self.cycles[0])?;
        self.cycles.swap(0, 1);
        self.memory.details.swap(0, 1);
        self.memory.swap_velocities();
        Ok(())
    }

    fn crowd(&self) -> Result<Crowd> {
        let Memory { rules, spots: [spots, _], details: [current, _], starts, .. } = &self.memory;
        let count = self.stream.to_vec(starts.slice(rules.cells()..)?)?[0] as usize;
        Ok(Crowd {
            spots: self.stream.to_vec(spots.slice(..count)?)?,
            velocities: self.stream.to_vec(current.velocities.slice(..count)?)?,
            radii: self.stream.to_vec(current.radii.slice(..count)?)?,
            intents: self.stream.to_vec(current.intents.slice(..count)?)?,
        })
    }

    fn set_intents(&mut self, intents: &[Intent]) -> Result<()> {
        let current = self.memory.details[0].intents.slice_mut(..intents.len())?;
        Ok(self.stream.upload(intents, current)?)
    }

    fn load(&mut self, crowd: Crowd) -> Result<()> {
        let (memory, count) = (&mut self.memory, crowd.spots.len());
        memory.upload(&self.stream, &crowd)?;
        let bound = (count + count / 2).max(MIN_BOUND).min(memory.capacity);
        if count > memory.bound || 2 * bound <= memory.bound {
            memory.bound = bound;
            self.cycles = memory.record(&self.stream)?;
        }
        Ok(())
    }

    fn set_scene(&mut self, Scene { edges, routes }: Scene) -> Result<()> {
        self.stream.upload(&edges.edges, &mut self.memory.edges)?;
        let guides = routes.as_ref().map_or(&[][..], |routes| &routes.guides);
        Ok(self.stream.upload(guides, &mut self.memory.guides)?)
    }

    fn log(&self) -> Result<Vec<u32>> {
        Ok(self.stream.to_vec(&self.memory.log)?)
    }
}
