//! The GPU backend: everything stays on the device, and a sort with its steps is one graph.

pub(crate) mod params;
mod sort;
mod step;

use gpu_core::{Buffer, Graph, Stream};

use crate::error::Result;
use crate::setup::{Crowd, Rules, Setup};
use crate::simulation::Engine;
use params::{CellMap, Edge, Intent, PAIR_BATCH, Spot, Vector};
use sort::Sorter;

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
    /// The number of people at the start.
    capacity: usize,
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
        let Setup { rules, edges, crowd, log, .. } = setup;
        let capacity = crowd.spots.len();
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
            mixed_radii: crowd.radii.iter().any(|&radius| radius != crowd.radii[0]),
            spots: [stream.zeros("spots", padded)?, stream.zeros("spots", padded)?],
            details: [details()?, details()?],
            starts: stream.zeros("cell starts", rules.cells + 1)?,
            sorts: stream.zeros("sort count", 1)?,
            sorter: Sorter::new(stream, capacity, rules.cells)?,
            edges: stream.buffer_from("edges", &edges.edges)?,
            edge_map: edges.map,
            edge_starts: stream.buffer_from("edge starts", &edges.starts)?,
            edge_lists: stream.buffer_from("edge lists", &edges.lists)?,
            log: stream.buffer_from("log", &log)?,
        };
        let Details { velocities, radii, intents } = &mut memory.details[0];
        stream.upload(&crowd.spots, memory.spots[0].slice_mut(..capacity)?)?;
        stream.upload(&crowd.velocities, velocities)?;
        stream.upload(&crowd.radii, radii.slice_mut(..capacity)?)?;
        stream.upload(&crowd.intents, intents)?;
        stream.fill(memory.starts.slice_mut(rules.cells..)?, capacity as u32)?;
        let mut cycle = || {
            stream.record(|stream| {
                memory.sort(stream)?;
                (0..rules.period).try_for_each(|age| memory.step(stream, age))
            })
        };
        let cycles = [cycle()?, cycle()?];
        Ok(Self { stream: stream.clone(), memory, cycles })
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
        Ok(())
    }

    fn crowd(&self) -> Result<Crowd> {
        let Memory { rules, spots: [spots, _], details: [current, _], starts, .. } = &self.memory;
        let count = self.stream.to_vec(starts.slice(rules.cells..)?)?[0] as usize;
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

    fn log(&self) -> Result<Vec<u32>> {
        Ok(self.stream.to_vec(&self.memory.log)?)
    }
}
