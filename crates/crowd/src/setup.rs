//! Checks a simulation's input and puts it in the form that both backends start from.

use rayon::prelude::*;

use crate::edges::EdgeIndex;
use crate::error::{Error, Places, Result, check_size};
use crate::gpu::params::{
    CellMap, Intent, LOG_DEPARTURE, LOG_EXIT, LOG_LINES, Law, NONE, Spot, Vector,
};
use crate::lattice::Lattice;
use crate::plan::TOUCH;
use crate::{Person, Plan, Point, SocialForce};

pub(crate) const MAX_PEOPLE: usize = 100_000_000;
const MAX_LOG_ENTRIES: usize = 1 << 30;
/// People in a square of 0.5 m. More are no crowd, and would make a step take quadratic time.
const MAX_STACK: usize = 32;

/// How far people may move between sorts, in metres. Each step since a sort widens the search.
const MAX_DRIFT: f64 = 0.355;
const MAX_PERIOD: u32 = 15;
/// From this many people per square metre, lower rows save more pairs than they cost.
const DENSE: f64 = 2.0;
/// Cells' width and height as powers of two, in metres.
const DENSE_CELL: [i32; 2] = [-2, 0];
const SPARSE_CELL: [i32; 2] = [-1, 1];

/// The constants of a simulation.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub(crate) law: Law,
    pub(crate) map: CellMap,
    pub(crate) cells: usize,
    /// Steps between sorts. It is odd, so a sort and its steps swap the spots an even number of
    /// times.
    pub(crate) period: u32,
}

impl Rules {
    /// How far to search for neighbours, `age` steps after a sort.
    pub(crate) fn reach(&self, age: u32) -> i32 {
        let drift = age as f32 * (self.law.max_speed * self.law.travel + 1.0);
        ((self.law.people.cutoff_squared.sqrt() + drift) * 1.0001) as i32
    }
}

/// People, slot by slot.
#[derive(Clone, Default)]
pub(crate) struct Crowd {
    pub(crate) spots: Vec<Spot>,
    pub(crate) velocities: Vec<Vector>,
    pub(crate) radii: Vec<f32>,
    pub(crate) intents: Vec<Intent>,
}

pub(crate) struct Setup {
    pub(crate) lattice: Lattice,
    pub(crate) rules: Rules,
    pub(crate) edges: EdgeIndex,
    pub(crate) crowd: Crowd,
    /// Columns with one entry per person; see `LOG_DEPARTURE`.
    pub(crate) log: Vec<u32>,
}

impl Setup {
    pub(crate) fn new(plan: &Plan, model: &SocialForce, people: &[Person]) -> Result<Self> {
        let count = people.len();
        let log_entries = count * (LOG_LINES as usize + plan.lines.len());
        check_size("the number of people", count, MAX_PEOPLE)?;
        check_size("people times (lines + 2)", log_entries, MAX_LOG_ENTRIES)?;
        check_people(plan, model, people)?;
        let lattice = Lattice::around(plan.walkable().bounds);
        let mut crowd = encode(&lattice, people);
        check_spacing(&lattice, &crowd.spots)?;

        let mut log = vec![NONE; log_entries];
        let inside: Vec<_> = (people.par_iter().enumerate())
            .filter_map(|(id, person)| Some((id, plan.exit_at(person.position)?)))
            .collect();
        for (id, exit) in inside {
            crowd.spots[id] = Spot::GONE;
            log[LOG_DEPARTURE as usize * count + id] = 0;
            log[LOG_EXIT as usize * count + id] = exit as u32;
        }

        let dense = count as f64 >= DENSE * plan.walkable().size();
        let budget = (2 * count).max((8 * count).min(1 << 20));
        let (map, cells) = lattice.cells(if dense { DENSE_CELL } else { SPARSE_CELL }, budget);
        let drifting = (MAX_DRIFT / (model.max_speed * model.time_step)) as u32;
        let period = (drifting / 2 * 2 + 1).min(MAX_PERIOD);
        Ok(Self {
            lattice,
            rules: Rules { law: model.law(lattice.scale()), map, cells, period },
            edges: EdgeIndex::new(plan, &lattice, model.wall_reach(), count),
            crowd,
            log,
        })
    }
}

fn encode(lattice: &Lattice, people: &[Person]) -> Crowd {
    let intent = |(id, person): (usize, &Person)| Intent {
        goal: encode_goal(lattice, person.goal),
        desired_speed: person.desired_speed,
        id: id as u32,
    };
    let people = || people.par_iter();
    Crowd {
        spots: people().map(|person| lattice.spot(person.position)).collect(),
        velocities: people().map(|&Person { velocity: [x, y], .. }| Vector { x, y }).collect(),
        radii: people().map(|person| person.radius * lattice.scale() as f32).collect(),
        intents: people().enumerate().map(intent).collect(),
    }
}

pub(crate) fn encode_goal(lattice: &Lattice, goal: Point) -> Vector {
    let [x, y] = lattice.units(goal).map(|value| value as f32);
    Vector { x, y }
}

pub(crate) fn check_people(plan: &Plan, model: &SocialForce, people: &[Person]) -> Result<()> {
    model.check()?;
    let invalid = (people.par_iter().enumerate())
        .find_map_first(|(index, person)| Some((index, person.check(model).err()?)));
    if let Some((index, error)) = invalid {
        return Err(Error::Person { index, source: Box::new(error) });
    }
    let positions = people.par_iter().map(|person| person.position);
    let outside: Vec<_> = positions.filter(|&point| !plan.floor.holds(point, TOUCH)).collect();
    if outside.is_empty() { Ok(()) } else { Err(Error::Outside(Places(outside))) }
}

/// Two people on one spot would feel no force from each other, and walk as one.
fn check_spacing(lattice: &Lattice, spots: &[Spot]) -> Result<()> {
    let shift = (lattice.scale() / 2.0).log2() as u32;
    let square = |x: i32, y: i32| ((y >> shift) as u64) << 32 | (x >> shift) as u64;
    let mut spots: Vec<_> = spots.par_iter().map(|at| (square(at.x, at.y), at.x, at.y)).collect();
    spots.par_sort_unstable();
    let stacked: Vec<_> = (1..spots.len())
        .into_par_iter()
        .filter(|&i| {
            spots[i] == spots[i - 1] || i >= MAX_STACK && spots[i].0 == spots[i - MAX_STACK].0
        })
        .map(|i| lattice.point(Spot { x: spots[i].1, y: spots[i].2 }))
        .collect();
    if stacked.is_empty() { Ok(()) } else { Err(Error::Stacked(Places(stacked))) }
}
