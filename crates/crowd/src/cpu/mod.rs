//! The CPU backend: the kernels' algorithm, on threads and vector instructions.

mod collision_free;
mod edges;
mod pairs;
mod social_force;
mod sort;
mod step;

use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use crate::error::Result;
use crate::gpu::params::{Intent, LEAVER, Vector};
use crate::model::Kind;
use crate::setup::{Crowd, Rules, Scene, Setup};
use crate::simulation::Engine;
use pairs::{MAX_LANES, Neighbours};
use sort::Sorter;
use step::Step;

/// People per parallel task. A crowd smaller than this stays on the caller's thread.
pub(crate) const TASK: usize = 512;

pub(crate) struct Resident {
    rules: Rules,
    scene: Scene,
    /// The remaining way of each person at the last sort, padded like `seen`.
    ranks: Vec<f32>,
    /// The velocities before the step, if the model reads those of neighbours.
    velocities: Vec<Vector>,
    crowd: Crowd,
    /// What people see of each other during a step, and what they will see in the next.
    seen: [Neighbours; 2],
    sorter: Sorter,
    log: Vec<AtomicU32>,
    entered: usize,
    steps: u32,
    level: Level,
}

impl Resident {
    pub(crate) fn new(Setup { rules, scene, crowd, log, .. }: Setup) -> Self {
        let entered = rules.capacity;
        Self {
            rules,
            scene,
            ranks: Vec::new(),
            velocities: Vec::new(),
            seen: [Neighbours::new(entered), Neighbours::new(entered)],
            sorter: Sorter::new(rules.cells()),
            crowd,
            log: log.into_iter().map(AtomicU32::new).collect(),
            entered,
            steps: 0,
            level: Level::new(),
        }
    }
}

impl Engine for Resident {
    fn sort(&mut self) -> Result<()> {
        self.sorter.sort(&self.rules.map, &mut self.crowd);
        let people = (self.crowd.spots.par_chunks(TASK), self.crowd.radii.par_chunks(TASK));
        let tasks = self.seen[0].tasks().zip(people);
        tasks.for_each(|(mut seen, (spots, radii))| seen.record(spots, radii));
        if self.rules.kind == Kind::CollisionFree {
            let Crowd { spots, velocities, intents, .. } = &self.crowd;
            let people = (spots, velocities, intents).into_par_iter().with_min_len(TASK);
            let rank = |(&at, velocity, intent): (_, &Vector, &Intent)| match intent.is_leaver() {
                true => LEAVER - velocity.quarter_turns(),
                false => step::wish(&self.rules, &self.scene, self.steps + 1, at, intent).1,
            };
            people.map(rank).collect_into_vec(&mut self.ranks);
            self.ranks.extend([0.0; MAX_LANES]);
        }
        Ok(())
    }

    fn step(&mut self, age: u32) -> Result<()> {
        self.steps += 1;
        if self.rules.kind == Kind::Contact {
            self.velocities.clone_from(&self.crowd.velocities);
        }
        let [seen, next] = &mut self.seen;
        let step = Step {
            rules: &self.rules,
            reach: self.rules.reach(age),
            scene: &self.scene,
            ranks: &self.ranks,
            velocities: &self.velocities,
            starts: self.sorter.starts(),
            seen,
            log: &self.log,
            entered: self.entered,
            number: self.steps,
        };
        let Crowd { spots, velocities, radii, intents } = &mut self.crowd;
        let moving = (spots.par_chunks_mut(TASK), velocities.par_chunks_mut(TASK));
        let tasks = (next.tasks(), moving, radii.par_chunks(TASK), intents.par_chunks_mut(TASK));
        tasks.into_par_iter().enumerate().for_each(|(task, share)| {
            let (mut next, (spots, velocities), radii, intents) = share;
            dispatch!(self.level, simd => step.advance(simd, task * TASK, spots, velocities, radii, intents));
            next.record(spots, radii);
        });
        self.seen.swap(0, 1);
        Ok(())
    }

    fn cycle(&mut self) -> Result<()> {
        let parallel = self.crowd.spots.len() > TASK;
        let mut cycle = || {
            self.sort()?;
            (0..self.rules.period).try_for_each(|age| self.step(age))
        };
        // From inside the pool, a step starts without waking a thread and ends without a sleep.
        if parallel { rayon::scope(|_| cycle()) } else { cycle() }
    }

    fn crowd(&self) -> Result<Crowd> {
        Ok(self.crowd.clone())
    }

    fn set_intents(&mut self, intents: &[Intent]) -> Result<()> {
        self.crowd.intents.copy_from_slice(intents);
        Ok(())
    }

    fn load(&mut self, crowd: Crowd) -> Result<()> {
        self.crowd = crowd;
        Ok(())
    }

    fn set_scene(&mut self, scene: Scene) -> Result<()> {
        self.scene = scene;
        Ok(())
    }

    fn log(&self) -> Result<Vec<u32>> {
        Ok(self.log.iter().map(|entry| entry.load(Ordering::Relaxed)).collect())
    }
}
