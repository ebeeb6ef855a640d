//! The GPU backend: everything stays on the device, and a sort with its steps is one graph.

pub(crate) mod params;
mod sort;
mod step;

use gpu_core::{Buffer, Graph, Stream};

use crate::error::Result;
use crate::setup::{Crowd, Rules, Setup};
use crate::simulation::Engine;
use params::{Body, Edge, Motion, PAIR_BATCH};
use sort::Sorter;

/// One of the two copies of everybody's state. Each sort or step reads one and writes the other.
struct Frame {
    /// Padded by `PAIR_BATCH`.
    bodies: Buffer<Body>,
    motions: Buffer<Motion>,
}

/// The device's memory.
struct Memory {
    rules: Rules,
    /// The number of people at the start.
    capacity: usize,
    /// The current frame, then the spare one.
    frames: [Frame; 2],
    ids: Buffer<u32>,
    /// The first slot of each cell, then the number of people at the last sort.
    starts: Buffer<u32>,
    /// How many sorts there have been, which tells a replayed step its number.
    sorts: Buffer<u32>,
    sorter: Sorter,
    edges: Buffer<Edge>,
    edge_map: params::CellMap,
    edge_starts: Buffer<u32>,
    edge_lists: Buffer<u32>,
    log: Buffer<u32>,
}

pub(crate) struct Resident {
    stream: Stream,
    memory: Memory,
    cycle: Graph,
}

impl Resident {
    pub(crate) fn new(stream: &Stream, setup: Setup) -> Result<Self> {
        let Setup { rules, edges, crowd, log, .. } = setup;
        let capacity = crowd.ids.len();
        let frame = || -> Result<Frame> {
            let bodies = stream.zeros("bodies", capacity + PAIR_BATCH as usize)?;
            Ok(Frame { bodies, motions: stream.zeros("motions", capacity)? })
        };
        let mut memory = Memory {
            rules,
            capacity,
            frames: [frame()?, frame()?],
            ids: stream.buffer_from("ids", &crowd.ids)?,
            starts: stream.zeros("cell starts", rules.cells + 1)?,
            sorts: stream.zeros("sort count", 1)?,
            sorter: Sorter::new(stream, capacity, rules.cells)?,
            edges: stream.buffer_from("edges", &edges.edges)?,
            edge_map: edges.map,
            edge_starts: stream.buffer_from("edge starts", &edges.starts)?,
            edge_lists: stream.buffer_from("edge lists", &edges.lists)?,
            log: stream.buffer_from("log", &log)?,
        };
        stream.upload(&crowd.bodies, memory.frames[0].bodies.slice_mut(..capacity)?)?;
        stream.upload(&crowd.motions, &mut memory.frames[0].motions)?;
        stream.fill(memory.starts.slice_mut(rules.cells..)?, capacity as u32)?;
        let cycle = stream.record(|stream| {
            memory.sort(stream)?;
            (0..rules.period).try_for_each(|age| memory.step(stream, age))
        })?;
        Ok(Self { stream: stream.clone(), memory, cycle })
    }
}

impl Engine for Resident {
    fn sort(&mut self) -> Result<()> {
        Ok(self.memory.sort(&self.stream)?)
    }

    fn step(&mut self, age: u32) -> Result<()> {
        Ok(self.memory.step(&self.stream, age)?)
    }

    fn cycle(&mut self, _period: u32) -> Result<()> {
        Ok(self.stream.replay(&self.cycle)?)
    }

    fn crowd(&self) -> Result<Crowd> {
        let Memory { rules, frames: [current, _], ids, starts, .. } = &self.memory;
        let count = self.stream.to_vec(starts.slice(rules.cells..)?)?[0] as usize;
        Ok(Crowd {
            bodies: self.stream.to_vec(current.bodies.slice(..count)?)?,
            motions: self.stream.to_vec(current.motions.slice(..count)?)?,
            ids: self.stream.to_vec(ids.slice(..count)?)?,
        })
    }

    fn set_motions(&mut self, motions: &[Motion]) -> Result<()> {
        let current = self.memory.frames[0].motions.slice_mut(..motions.len())?;
        Ok(self.stream.upload(motions, current)?)
    }

    fn log(&self) -> Result<Vec<u32>> {
        Ok(self.stream.to_vec(&self.memory.log)?)
    }
}
