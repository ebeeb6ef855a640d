//! Groups of people, and their seeded placement in a plan.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use geo::{
    Area as _, BooleanOps, LinesIter, MultiPolygon, Triangle, TriangulateEarcut, unary_union,
};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::error::{Error, Result, check_range, check_size};
use crate::model::RADIUS_RANGE;
use crate::setup::MAX_PEOPLE;
use crate::{Area, Person, Plan, Point, SocialForce};

/// An area is full once this many tries in a row find no room.
const MAX_TRIES: usize = 20_000;
/// Random placement jams when bodies cover 55% of an area, and is slow above this.
const MAX_COVER: f64 = 0.52;
/// The slowest desired speed of a group's member, in m/s.
pub(crate) const MIN_SPEED: f64 = 0.1;

/// How a quantity varies from person to person.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(
    feature = "cli",
    derive(serde::Deserialize),
    serde(untagged, deny_unknown_fields),
    serde(expecting = "expected a number, { min = .., max = .. } or { mean = .., sd = .. }")
)]
pub enum Distribution {
    /// The same for everybody.
    Constant(f64),
    /// Uniform between two bounds.
    Uniform {
        /// The lower bound.
        min: f64,
        /// The upper bound.
        max: f64,
    },
    /// Normal, cut off at three standard deviations and at the quantity's own limits.
    Normal {
        /// The mean before cutting.
        mean: f64,
        /// The standard deviation before cutting.
        sd: f64,
    },
}

impl Distribution {
    fn check(self, name: &'static str, range: [f64; 2]) -> Result<()> {
        match self {
            Self::Constant(value) => check_range(name, value, range),
            Self::Uniform { min, max } => {
                check_range(name, min, range)?;
                check_range(name, max, [min, range[1]])
            }
            Self::Normal { mean, sd } => {
                check_range(name, mean, range)?;
                check_range("sd", sd, [0.0, range[1] - range[0]])
            }
        }
    }

    fn sample(self, random: &mut Xoshiro256PlusPlus, [low, high]: [f64; 2]) -> f32 {
        let mut unit = || random.random::<f64>();
        match self {
            Self::Constant(value) => value as f32,
            Self::Uniform { min, max } => (min + (max - min) * unit()) as f32,
            Self::Normal { mean, sd } => loop {
                let deviation = (-2.0 * (1.0 - unit()).ln()).sqrt() * (TAU * unit()).cos();
                let value = mean + sd * deviation;
                if deviation.abs() <= 3.0 && (low..=high).contains(&value) {
                    break value as f32;
                }
            },
        }
    }
}

/// Where a group starts.
#[derive(Debug, Clone)]
pub enum Placement {
    /// At random, clear of walls, exits and other people.
    Random {
        /// How many people.
        count: usize,
        /// Where; `None` is anywhere in the plan.
        area: Option<Area>,
    },
    /// One person at each position.
    At(Vec<Point>),
}

/// People who are alike.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Group {
    /// Where they start.
    pub placement: Placement,
    /// In m/s, from 0.1 to the model's `max_speed`.
    pub desired_speed: Distribution,
    /// In metres.
    pub radius: Distribution,
}

impl Group {
    /// A group with the default radius and desired speed.
    pub fn new(placement: Placement) -> Self {
        Self {
            placement,
            desired_speed: Distribution::Constant(Person::DESIRED_SPEED.into()),
            radius: Distribution::Constant(Person::RADIUS.into()),
        }
    }

    fn count(&self) -> usize {
        match &self.placement {
            Placement::Random { count, .. } => *count,
            Placement::At(positions) => positions.len(),
        }
    }
}

/// Places the groups' members at rest, group after group. Each one's goal is where they stand.
///
/// The same seed gives the same people.
pub fn populate(
    plan: &Plan,
    model: &SocialForce,
    groups: &[Group],
    seed: u64,
) -> Result<Vec<Person>> {
    model.check()?;
    let total = groups.iter().map(Group::count).fold(0, usize::saturating_add);
    check_size("the number of people", total, MAX_PEOPLE)?;
    let mut placer = Placer {
        plan,
        speeds: [MIN_SPEED, model.max_speed],
        random: Xoshiro256PlusPlus::seed_from_u64(seed),
        taken: HashMap::new(),
    };
    // Given positions go first, so that random ones keep clear of them.
    let mut order: Vec<usize> = (0..groups.len()).collect();
    order.sort_by_key(|&index| matches!(groups[index].placement, Placement::Random { .. }));
    let mut members = vec![Vec::new(); groups.len()];
    for index in order {
        members[index] = (placer.place(&groups[index]))
            .map_err(|error| Error::Group { number: index + 1, source: Box::new(error) })?;
    }
    Ok(members.concat())
}

struct Placer<'a> {
    plan: &'a Plan,
    speeds: [f64; 2],
    random: Xoshiro256PlusPlus,
    /// The centres and radii in each square metre.
    taken: HashMap<[i32; 2], Vec<(Point, f64)>>,
}

impl Placer<'_> {
    fn place(&mut self, group: &Group) -> Result<Vec<Person>> {
        group.desired_speed.check("desired_speed", self.speeds)?;
        group.radius.check("radius", RADIUS_RANGE)?;
        let (count, area) = match &group.placement {
            Placement::Random { count, area } => (*count, area),
            Placement::At(positions) => {
                let place = |&position| {
                    let person = self.draw(group);
                    self.settle(person, position)
                };
                return Ok(positions.iter().map(place).collect());
            }
        };
        let ground = Ground::new(&self.start_area(area.as_ref()));
        let full = || Error::NoRoom { count, area: ground.size };
        let mut cover = 0.0;
        let mut people = Vec::new();
        for _ in 0..count {
            let person = self.draw(group);
            if ground.size == 0.0 || cover > MAX_COVER * (ground.size + ground.rim) {
                return Err(full());
            }
            cover += PI * f64::from(person.radius).powi(2);
            people.push(person);
        }
        for person in &mut people {
            let position = self.find_room(&ground, person.radius.into()).ok_or_else(full)?;
            *person = self.settle(*person, position);
        }
        Ok(people)
    }

    fn start_area(&self, area: Option<&Area>) -> MultiPolygon {
        let exits = unary_union(self.plan.exits.iter().map(|exit| &exit.region.area.polygons));
        let floor = self.plan.walkable().polygons.difference(&exits);
        area.map(|area| area.polygons.intersection(&floor)).unwrap_or(floor)
    }

    fn draw(&mut self, group: &Group) -> Person {
        Person {
            desired_speed: group.desired_speed.sample(&mut self.random, self.speeds),
            radius: group.radius.sample(&mut self.random, RADIUS_RANGE),
            ..Person::new([0.0; 2], [0.0; 2])
        }
    }

    fn settle(&mut self, person: Person, position: Point) -> Person {
        self.taken.entry(square(position)).or_default().push((position, person.radius.into()));
        Person { position, goal: position, ..person }
    }

    fn find_room(&mut self, ground: &Ground, radius: f64) -> Option<Point> {
        (0..MAX_TRIES).find_map(|_| {
            let point = ground.sample(&mut self.random);
            (self.is_free(point, radius) && self.plan.floor.holds(point, radius)).then_some(point)
        })
    }

    fn is_free(&self, [x, y]: Point, radius: f64) -> bool {
        let reach = radius + RADIUS_RANGE[1];
        let (low, high) = (square([x - reach, y - reach]), square([x + reach, y + reach]));
        let squares = (low[0]..=high[0]).flat_map(|i| (low[1]..=high[1]).map(move |j| [i, j]));
        (squares.filter_map(|key| self.taken.get(&key)).flatten()).all(|(at, other)| {
            (at[0] - x).powi(2) + (at[1] - y).powi(2) >= (radius + other).powi(2)
        })
    }
}

fn square(point: Point) -> [i32; 2] {
    point.map(|value| value.floor() as i32)
}

/// An area cut into triangles, to draw uniform points from.
struct Ground {
    /// Each triangle, with the size of all up to and including it.
    triangles: Vec<(Triangle, f64)>,
    size: f64,
    /// The area beyond its outline that bodies can cover while their centres are inside.
    rim: f64,
}

impl Ground {
    fn new(polygons: &MultiPolygon) -> Self {
        let mut size = 0.0;
        let triangles = polygons.iter().flat_map(|part| part.earcut_triangles()).map(|triangle| {
            size += triangle.unsigned_area();
            (triangle, size)
        });
        let outline: f64 = polygons.lines_iter().map(|line| line.dx().hypot(line.dy())).sum();
        Self { triangles: triangles.collect(), size, rim: outline * RADIUS_RANGE[1] + 1.0 }
    }

    fn sample(&self, random: &mut Xoshiro256PlusPlus) -> Point {
        let [share, u, v]: [f64; 3] = random.random();
        let index = self.triangles.partition_point(|&(_, sum)| sum < share * self.size);
        let [a, b, c] = self.triangles[index].0.to_array();
        let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
        (a + (b - a) * u + (c - a) * v).into()
    }
}
