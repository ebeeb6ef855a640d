//! The models at their plainest: `f64`, every pair and every wall.

use crowd::{CollisionFreeSpeed, Person, Point, SocialForce};

/// An outline that runs anticlockwise, then holes that run clockwise.
pub(crate) struct Floor(pub(crate) Vec<Vec<Point>>);

impl Floor {
    pub(crate) fn room([x0, y0]: Point, [x1, y1]: Point) -> Self {
        Self(vec![vec![[x0, y0], [x1, y0], [x1, y1], [x0, y1]]])
    }

    pub(crate) fn with_block(mut self, [x0, y0]: Point, [x1, y1]: Point) -> Self {
        self.0.push(vec![[x0, y0], [x0, y1], [x1, y1], [x1, y0]]);
        self
    }

    pub(crate) fn wkt(&self) -> String {
        let ring = |ring: &Vec<Point>| {
            let vertices = ring.iter().chain(&ring[..1]).map(|[x, y]| format!("{x} {y}"));
            format!("({})", vertices.collect::<Vec<_>>().join(", "))
        };
        format!("POLYGON ({})", self.0.iter().map(ring).collect::<Vec<_>>().join(", "))
    }

    /// Each wall's two ends, and the far end of the next wall.
    fn walls(&self) -> impl Iterator<Item = [Point; 3]> {
        (self.0.iter())
            .flat_map(|ring| (0..ring.len()).map(|i| [0, 1, 2].map(|k| ring[(i + k) % ring.len()])))
    }

    pub(crate) fn contains(&self, point: Point) -> bool {
        let far = [point[0] + 1e5, point[1] + 31_415.9];
        self.walls().filter(|&[a, b, _]| cross(a, b, point, far)).count() % 2 == 1
    }

    pub(crate) fn clearance(&self, point: Point) -> f64 {
        let to_wall = |[a, b, _]: [Point; 3]| between(a, b, foot(a, b, point).clamp(0.0, 1.0));
        self.walls().map(|wall| distance(point, to_wall(wall))).fold(f64::INFINITY, f64::min)
    }

    pub(crate) fn separates(&self, p: Point, q: Point) -> bool {
        self.walls().any(|[a, b, _]| cross(a, b, p, q))
    }

    /// The points where the distance along the boundary has a local minimum, seen from the front.
    fn nearest_points(&self, point: Point) -> impl Iterator<Item = Point> {
        self.walls().filter_map(move |[a, b, c]| match foot(a, b, point) {
            0.0..1.0 if turn(a, b, point) > 0.0 => Some(between(a, b, foot(a, b, point))),
            1.0.. if foot(b, c, point) < 0.0 && turn(a, b, c) < 0.0 => Some(b),
            _ => None,
        })
    }
}

pub(crate) fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

fn turn(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

fn cross(a: Point, b: Point, p: Point, q: Point) -> bool {
    turn(a, b, p) * turn(a, b, q) < 0.0 && turn(p, q, a) * turn(p, q, b) < 0.0
}

fn foot(a: Point, b: Point, p: Point) -> f64 {
    ((p[0] - a[0]) * (b[0] - a[0]) + (p[1] - a[1]) * (b[1] - a[1])) / distance(a, b).powi(2)
}

fn between(a: Point, b: Point, share: f64) -> Point {
    [0, 1].map(|axis| a[axis] + share * (b[axis] - a[axis]))
}

fn capped(vector: Point, limit: f64) -> Point {
    vector.map(|part| part * (limit / distance(vector, [0.0; 2])).min(1.0))
}

/// The velocity of person `index` under the collision-free speed model, within `sight` of others.
pub(crate) fn collision_free(
    floor: &Floor,
    model: &CollisionFreeSpeed,
    people: &[Person],
    index: usize,
    sight: f64,
) -> Point {
    let (me, dot) = (people[index], |u: Point, v: Point| u[0] * v[0] + u[1] * v[1]);
    let towards =
        |to: Point| [0, 1].map(|axis| (to[axis] - me.position[axis]) / distance(to, me.position));
    let (route, remaining) =
        (towards(me.goal), |person: &Person| distance(person.position, person.goal));
    let others = || {
        let seen = |other: &&Person| {
            distance(other.position, me.position) < sight
                && !floor.separates(other.position, me.position)
        };
        let others = people.iter().filter(|other| other.position != me.position).filter(seen);
        others.map(|other| {
            (other.position, f64::from(me.radius + other.radius), remaining(other) < remaining(&me))
        })
    };
    let mut pushes = [[0.0; 2]; 3];
    let mut repel = |sum: usize, from: Point, span: f64, strength: f64, range: f64| {
        let size = strength * ((span - distance(from, me.position)) / range).exp();
        pushes[sum] = [0, 1].map(|axis| pushes[sum][axis] - size * towards(from)[axis]);
    };
    others().for_each(|(at, span, first)| {
        repel(usize::from(!first), at, span, model.strength, model.range)
    });
    for point in floor
        .nearest_points(me.position)
        .filter(|&at| distance(at, me.position) < f64::from(me.radius) + 5.0 * model.wall_range)
    {
        repel(2, point, me.radius.into(), model.wall_strength, model.wall_range);
    }
    let [first, rest, walls] = pushes;
    let (held_back, sidestep) =
        (dot(rest, route).min(0.0), -0.1 * (dot(first, route) + dot(rest, route)).min(0.0));
    let right = [route[1], -route[0]];
    let sum = [0, 1].map(|k| {
        route[k] * (1.0 - held_back) + first[k] + rest[k] + walls[k] + sidestep * right[k]
    });
    let heading = sum.map(|part| part / distance(sum, [0.0; 2]));
    let mut speed = f64::from(me.desired_speed) * (remaining(&me) / 0.3).min(1.0);
    for (at, span, first) in others() {
        let (d, (span, least)) =
            (distance(at, me.position), if first { (span, 0.0) } else { (0.7 * span, 0.04) });
        let sideways = d * dot(towards(at), [heading[1], -heading[0]]).abs();
        if dot(towards(at), heading) > 0.0 && sideways < model.lane * span {
            speed = speed.min((d - span).max(least) / model.time_gap);
        }
    }
    heading.map(|part| part * speed * if dot(heading, route) < 0.0 { 0.5 } else { 1.0 })
}

/// Person `index` after one step of the social force model.
pub(crate) fn next(floor: &Floor, model: &SocialForce, people: &[Person], index: usize) -> Person {
    let me = people[index];
    let (at, radius, velocity) = (me.position, f64::from(me.radius), me.velocity.map(f64::from));
    let pace = f64::from(me.desired_speed) / distance(at, me.goal).max(0.3);
    let wanted = [0, 1].map(|axis| pace * (me.goal[axis] - at[axis]));
    let mut force = [0, 1].map(|k| model.mass * (wanted[k] - velocity[k]) / model.relaxation_time);
    let mut repel = |from: Point, moving: [f32; 2], radii: f64, strength: f64, range: f64| {
        let d = distance(at, from);
        let (n, overlap) = ([0, 1].map(|axis| (at[axis] - from[axis]) / d), (radii - d).max(0.0));
        let size = strength * ((radii - d) / range).exp() + model.contact * overlap;
        let tangent = [-n[1], n[0]];
        let slip: f64 = (0..2).map(|k| (f64::from(moving[k]) - velocity[k]) * tangent[k]).sum();
        let drag = (model.friction * overlap).min(0.25 * model.mass / model.time_step) * slip;
        force = [0, 1].map(|axis| force[axis] + size * n[axis] + drag * tangent[axis]);
    };
    for (other_index, other) in people.iter().enumerate() {
        let near = distance(at, other.position) < 8.0 * model.range + 1.0;
        if near && other_index != index && !floor.separates(at, other.position) {
            repel(
                other.position,
                other.velocity,
                radius + f64::from(other.radius),
                model.strength,
                model.range,
            );
        }
    }
    for point in floor.nearest_points(at) {
        if distance(at, point) < 8.0 * model.wall_range + 1.0 {
            repel(point, [0.0; 2], radius, model.wall_strength, model.wall_range);
        }
    }
    let acceleration = capped(force.map(|part| part / model.mass), model.max_acceleration);
    let velocity = [0, 1].map(|axis| velocity[axis] + acceleration[axis] * model.time_step);
    let velocity = capped(velocity, model.max_speed);
    let position = [0, 1].map(|axis| at[axis] + velocity[axis] * model.time_step);
    Person { position, velocity: velocity.map(|part| part as f32), ..me }
}
