//! Checks a simulation's input and puts it in the form that both backends start from.

use std::sync::Arc;

use rayon::prelude::*;

use crate::edges::EdgeIndex;
use crate::error::{Error, Result, check_size};
use crate::gpu::params::{
    CellMap, Intent, LOG_DEPARTURE, LOG_EXIT, Law, Members, NONE, Spot, Vector,
};
use crate::lattice::Lattice;
use crate::model::{Extremes, Kind};
use crate::plan::TOUCH;
use crate::routing::Routes;
use crate::{Model, Person, Plan, Point, State};

pub(crate) const MAX_PEOPLE: usize = 100_000_000;
/// In the arrays of either backend, without cells and the log.
const BYTES_PER_PERSON: usize = 108;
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
    pub(crate) kind: Kind,
    pub(crate) law: Law,
    pub(crate) map: CellMap,
    pub(crate) members: Members,
    pub(crate) runs: usize,
    /// The people of all runs, including those who have yet to enter.
    pub(crate) capacity: usize,
    /// Steps between sorts. It is odd, so a sort and its steps swap the spots an even number of
    /// times.
    pub(crate) period: u32,
}

impl Rules {
    /// For one run of `count` people.
    pub(crate) fn new(
        plan: &Plan,
        model: &Model,
        extremes: Extremes,
        count: usize,
    ) -> Result<Self> {
        check_size("the number of people", count, MAX_PEOPLE)?;
        check_size("people times (lines + 2)", count * plan.log_columns(), MAX_LOG_ENTRIES)?;
        plan.check_before_exits()?;
        let lattice = plan.lattice();
        let dense = count as f64 >= DENSE * plan.walkable().size();
        let budget = (2 * count).max((8 * count).min(1 << 20));
        let (map, cells) = lattice.cells(if dense { DENSE_CELL } else { SPARSE_CELL }, budget);
        let (kind, law) = model.law(lattice.scale(), extremes);
        let drifting = (MAX_DRIFT / (f64::from(law.max_speed) * model.time_step())) as u32;
        let period = (drifting.min(MAX_PERIOD) / 2 * 2 + 1).min(MAX_PERIOD);
        let members = Members { people_each: count.max(1) as u32, cells_each: cells as u32 };
        Ok(Self { kind, law, map, members, runs: 1, capacity: count, period })
    }

    /// The same for several runs side by side.
    pub(crate) fn times(self, runs: usize) -> Self {
        Self { runs, capacity: self.capacity * runs, ..self }
    }

    pub(crate) fn cells(&self) -> usize {
        self.members.cells_each as usize * self.runs
    }

    /// An upper estimate of the memory for people, cells and the log.
    pub(crate) fn bytes(&self, plan: &Plan) -> u64 {
        (self.capacity * (BYTES_PER_PERSON + 4 * plan.log_columns()) + 8 * self.cells()) as u64
    }

    /// Lists the edges within reach of each place. A wall matters by repelling or by hiding somebody.
    pub(crate) fn edges(&self, plan: &Plan) -> EdgeIndex {
        let (lattice, Law { people, walls, .. }) = (plan.lattice(), self.law);
        let reach = f64::from(people.cutoff_squared.max(walls.cutoff_squared)).sqrt();
        EdgeIndex::new(plan, &lattice, reach / lattice.scale(), self.capacity)
    }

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

impl Crowd {
    /// Those who have not left, in order of id. All ids are below `capacity`.
    pub(crate) fn states(&self, lattice: &Lattice, capacity: usize) -> Vec<State> {
        let mut states = vec![None; capacity];
        for ((&at, velocity), intent) in self.spots.iter().zip(&self.velocities).zip(&self.intents)
        {
            let (id, position) = (intent.id as usize, lattice.point(at));
            let velocity = [velocity.x, velocity.y];
            states[id] =
                (!at.is_gone() && !intent.is_leaver()).then_some(State { id, position, velocity });
        }
        states.into_iter().flatten().collect()
    }
}

/// What people walk in. Doors change it, but never its size.
#[derive(Clone)]
pub(crate) struct Scene {
    pub(crate) edges: Arc<EdgeIndex>,
    /// `None` if people walk straight to their goals.
    pub(crate) routes: Option<Arc<Routes>>,
}

pub(crate) struct Setup {
    pub(crate) rules: Rules,
    pub(crate) scene: Scene,
    pub(crate) crowd: Crowd,
    /// Columns with one entry per person; see `LOG_DEPARTURE`.
    pub(crate) log: Vec<u32>,
}

impl Setup {
    /// For people who walk straight to their goals.
    pub(crate) fn new(plan: &Plan, model: &Model, people: &[Person]) -> Result<Self> {
        check_people(plan, model, people)?;
        let extremes = people.iter().fold(Extremes::default(), |most, person| Extremes {
            desired_speed: most.desired_speed.max(person.desired_speed.into()),
            radius: most.radius.max(person.radius.into()),
        });
        let (lattice, count) = (plan.lattice(), people.len());
        let rules = Rules::new(plan, model, extremes, count)?;
        let mut crowd = encode(&lattice, people);
        check_spacing(plan, &crowd.spots)?;

        let mut log = vec![NONE; count * plan.log_columns()];
        let inside: Vec<_> = (people.par_iter().enumerate())
            .filter_map(|(id, person)| Some((id, plan.exit_at(person.position)?)))
            .collect();
        for (id, exit) in inside {
            crowd.spots[id] = Spot::GONE;
            log[LOG_DEPARTURE as usize * count + id] = 0;
            log[LOG_EXIT as usize * count + id] = exit as u32;
        }

        let scene = Scene { edges: Arc::new(rules.edges(plan)), routes: None };
        Ok(Self { rules, scene, crowd, log })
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

fn check_people(plan: &Plan, model: &Model, people: &[Person]) -> Result<()> {
    model.check()?;
    let invalid = (people.par_iter().enumerate())
        .find_map_first(|(index, person)| Some((index, person.check(model).err()?)));
    if let Some((index, error)) = invalid {
        return Err(Error::Person { index, source: Box::new(error) });
    }
    let positions = people.par_iter().map(|person| person.position);
    let outside: Vec<_> = positions.filter(|&point| !plan.floor.holds(point, TOUCH)).collect();
    if outside.is_empty() { Ok(()) } else { Err(Error::Outside(plan.places(outside))) }
}

/// Two people on one spot would feel no force from each other, and walk as one.
fn check_spacing(plan: &Plan, spots: &[Spot]) -> Result<()> {
    let lattice = plan.lattice();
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
    if stacked.is_empty() { Ok(()) } else { Err(Error::Stacked(plan.places(stacked))) }
}
