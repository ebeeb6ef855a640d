//! The scenario file.

mod tables;

use std::collections::HashMap;
use std::error::Error;
use std::ops::Range;
use std::path::Path;

use crowd::{
    Area, CollisionFreeSpeed, Door, ExitChoice, Floor, Group, Model, Placement, Plan, Point,
    SocialForce,
};
use gpu_core::cli::Failure;
use gpu_core::files;
use tables::{File, GroupTable, ModelName, Pair, Parameters, Shape};
use toml::Spanned;

/// The speed on a stair, measured in plan, as a share of the speed on the flat.
const STAIR_FACTOR: f64 = 0.5;

pub(super) struct Scenario {
    /// The file's name, without its folder.
    pub(super) name: String,
    pub(super) plan: Plan,
    pub(super) model: Model,
    pub(super) groups: Vec<Group>,
}

/// A fault and the line of the scenario that it is on.
#[derive(Debug, thiserror::Error)]
#[error("line {line}")]
struct Located {
    line: usize,
    source: Box<dyn Error>,
}

impl Scenario {
    pub(super) fn read(path: &Path) -> Result<Self, Failure> {
        Self::parse(&files::read_text(path)?, path)
    }

    /// `path` is where the text is from.
    pub(super) fn parse(text: &str, path: &Path) -> Result<Self, Failure> {
        let file: File =
            toml::from_str(text).map_err(|error| Failure::input(error).in_file(path))?;
        let source = Source { path, text };
        if let Some(version) = file.version.as_ref().filter(|version| *version.get_ref() != 1) {
            return Err(source.fault(version.span(), "this program reads only version 1"));
        }
        let mut plan = source.floors(&file)?;
        source.furnish(&file, &mut plan)?;
        let groups =
            file.groups.iter().map(|table| source.group(&plan, table)).collect::<Result<_, _>>()?;
        let name = path.file_name().unwrap_or_default().display().to_string();
        Ok(Self { name, plan, model: source.model(&file)?, groups })
    }
}

struct Source<'a> {
    path: &'a Path,
    text: &'a str,
}

/// The floor that a table is about, if the plan has floors.
struct On(Option<Floor>);

impl On {
    fn point(&self, Pair(point): Pair) -> crowd::Result<Point> {
        self.0.as_ref().map_or(Ok(point), |floor| floor.point(point))
    }

    fn area(&self, area: Area) -> Area {
        self.0.as_ref().map(|floor| floor.area(&area)).unwrap_or(area)
    }
}

impl Source<'_> {
    fn fault(&self, span: Range<usize>, error: impl Into<Box<dyn Error>>) -> Failure {
        let line = self.text[..span.start].matches('\n').count() + 1;
        Failure::input(Located { line, source: error.into() }).in_file(self.path)
    }

    fn at<T>(&self, item: &Spanned<T>) -> impl Fn(crowd::Error) -> Failure {
        let span = item.span();
        move |error| self.fault(span.clone(), error)
    }

    fn area(&self, value: &Shape) -> Result<Area, Failure> {
        let text = value.get_ref();
        let path = self.path.with_file_name("").join(text);
        if (text.contains('(') || text.contains("EMPTY")) && !path.is_file() {
            return text.parse().map_err(self.at(value));
        }
        let text = files::read_text(&path).map_err(|error| self.fault(value.span(), error))?;
        text.parse().map_err(|error: crowd::Error| Failure::input(error).in_file(&path))
    }

    fn on<T>(
        &self,
        plan: &Plan,
        table: &Spanned<T>,
        floor: Option<&String>,
    ) -> Result<On, Failure> {
        match (floor, plan.floors()) {
            (Some(name), _) => Ok(On(Some(plan.floor(name).map_err(self.at(table))?.clone()))),
            (None, [] | [_]) => Ok(On(None)),
            (None, _) => {
                Err(self.fault(table.span(), "the plan has several floors, so `floor` is needed"))
            }
        }
    }

    fn floors(&self, file: &File) -> Result<Plan, Failure> {
        match (&file.geometry, &file.floors[..]) {
            (Some(geometry), []) => Plan::new(self.area(geometry)?).map_err(self.at(geometry)),
            (None, [first, ..]) => {
                let floors = file.floors.iter().map(Spanned::get_ref);
                let floors =
                    floors.map(|floor| Ok((floor.name.clone(), self.area(&floor.geometry)?)));
                Plan::with_floors(floors.collect::<Result<_, Failure>>()?).map_err(self.at(first))
            }
            _ => Err(Failure::input("a scenario takes either `geometry` or [[floors]]")
                .in_file(self.path)),
        }
    }

    fn furnish(&self, file: &File, plan: &mut Plan) -> Result<(), Failure> {
        for table in &file.exits {
            let exit = table.get_ref();
            if matches!(&exit.name[..], "nearest" | "quickest") {
                return Err(
                    self.fault(table.span(), "`nearest` and `quickest` cannot name an exit")
                );
            }
            let area = self.on(plan, table, exit.floor.as_ref())?.area(self.area(&exit.area)?);
            plan.add_exit(&exit.name, &area).map_err(self.at(&exit.area))?;
        }
        for table in &file.waypoints {
            let waypoint = table.get_ref();
            let area =
                self.on(plan, table, waypoint.floor.as_ref())?.area(self.area(&waypoint.area)?);
            plan.add_waypoint(&waypoint.name, &area).map_err(self.at(&waypoint.area))?;
        }
        for table in &file.lines {
            let line = table.get_ref();
            let on = self.on(plan, table, line.floor.as_ref())?;
            plan.add_line(
                &line.name,
                on.point(line.from).map_err(self.at(table))?,
                on.point(line.to).map_err(self.at(table))?,
            )
            .map_err(self.at(table))?;
        }
        for table in &file.doors {
            let door = table.get_ref();
            let on = self.on(plan, table, door.floor.as_ref())?;
            let schedule = Door { shut: door.shut, changes: door.changes_at.clone() };
            plan.add_door(
                &door.name,
                on.point(door.from).map_err(self.at(table))?,
                on.point(door.to).map_err(self.at(table))?,
                schedule,
            )
            .map_err(self.at(table))?;
        }
        for table in &file.zones {
            let zone = table.get_ref();
            let area = self.on(plan, table, zone.floor.as_ref())?.area(self.area(&zone.area)?);
            plan.add_zone(&zone.name, &area, zone.speed_factor).map_err(self.at(table))?;
        }
        self.stairs(file, plan)
    }

    fn stairs(&self, file: &File, plan: &mut Plan) -> Result<(), Failure> {
        let (mut flights, bits) = (HashMap::new(), |corner: Point| corner.map(f64::to_bits));
        for table in &file.stairs {
            let (stair, flight) = (table.get_ref(), self.area(&table.get_ref().flight)?);
            // The two crowds would be on different floors, and never meet.
            if let Some(name) = flights.get(&(&stair.to, &stair.from, flight.corners().map(bits))) {
                let cause = format!("stair `{name}` has this flight, and already leads both ways");
                return Err(self.fault(table.span(), cause));
            }
            flights.insert((&stair.from, &stair.to, flight.corners().map(bits)), &stair.name);
            let flight = self.on(plan, table, Some(&stair.from))?.area(flight);
            plan.add_stair(&stair.name, &stair.from, &stair.to, &self.area(&stair.landing)?)
                .and_then(|()| {
                    plan.add_zone(&stair.name, &flight, stair.speed_factor.unwrap_or(STAIR_FACTOR))
                })
                .map_err(self.at(table))?;
        }
        Ok(())
    }

    fn model(&self, file: &File) -> Result<Model, Failure> {
        let speed_keys = (file.parameters.as_ref().map(Spanned::span))
            .or(file.collision_free_speed.as_ref().map(Spanned::span));
        match (&file.model, speed_keys, &file.social_force) {
            (ModelName::SocialForce, Some(span), _) => {
                Err(self.fault(span, "this applies only to the collision-free speed model"))
            }
            (ModelName::CollisionFreeSpeed, _, Some(table)) => {
                Err(self.fault(table.span(), "this needs model = \"social-force\""))
            }
            (ModelName::SocialForce, None, table) => {
                let model =
                    table.as_ref().map_or_else(SocialForce::default, |table| *table.get_ref());
                Ok(Model::SocialForce(SocialForce {
                    time_step: file.time_step.unwrap_or(model.time_step),
                    ..model
                }))
            }
            (ModelName::CollisionFreeSpeed, _, None) => {
                let base = match file.parameters.as_ref().map(Spanned::get_ref) {
                    Some(Parameters::Imo) => CollisionFreeSpeed::imo(),
                    Some(Parameters::Experiment) | None => CollisionFreeSpeed::default(),
                };
                let model = file
                    .collision_free_speed
                    .as_ref()
                    .map_or(base, |table| table.get_ref().over(base));
                let time_step = file.time_step.unwrap_or(model.time_step);
                Ok(Model::CollisionFreeSpeed(CollisionFreeSpeed { time_step, ..model }))
            }
        }
    }

    fn group(&self, plan: &Plan, table: &Spanned<GroupTable>) -> Result<Group, Failure> {
        let keys = table.get_ref();
        let on = self.on(plan, table, keys.floor.as_ref())?;
        let area = keys.area.as_ref().map(|area| self.area(area)).transpose()?;
        let placement = match (keys.count, area, &keys.positions, keys.rate, keys.start) {
            (Some(count), area, None, None, None) => {
                let area = area.or_else(|| Some(on.0.as_ref()?.walkable().clone()));
                Placement::Random { count, area: area.map(|area| on.area(area)) }
            }
            (Some(count), Some(area), None, Some(rate), start) => {
                Placement::Source { count, area: on.area(area), start: start.unwrap_or(0.0), rate }
            }
            (count, None, Some(positions), None, None)
                if count.is_none_or(|count| count == positions.len()) =>
            {
                let points: Result<_, _> = positions.iter().map(|&pair| on.point(pair)).collect();
                Placement::At(points.map_err(self.at(table))?)
            }
            _ => {
                let cause = "a group takes either `count`, with an optional `area`; or `positions`; \
                             or `count`, `area` and `rate`, with an optional `start`";
                return Err(self.fault(table.span(), cause));
            }
        };
        let mut group = Group::new(placement);
        group.desired_speed = keys.desired_speed.unwrap_or(group.desired_speed);
        group.radius = keys.radius.unwrap_or(group.radius);
        group.pre_movement = keys.pre_movement.unwrap_or(group.pre_movement);
        group.via.clone_from(&keys.via);
        group.exit = match keys.exit.as_deref() {
            None | Some("nearest") => ExitChoice::Nearest,
            Some("quickest") => ExitChoice::Quickest,
            Some(name) => ExitChoice::Named(name.to_owned()),
        };
        Ok(group)
    }
}
