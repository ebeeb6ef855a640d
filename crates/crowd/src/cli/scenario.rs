//! The scenario file.

use std::error::Error;
use std::ops::Range;
use std::path::Path;

use crowd::{Area, Distribution, Group, Placement, Plan, Point, SocialForce};
use gpu_core::cli::Failure;
use gpu_core::files;
use serde::Deserialize;
use toml::Spanned;

pub(super) struct Scenario {
    pub(super) plan: Plan,
    pub(super) model: SocialForce,
    pub(super) groups: Vec<Group>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: Option<Spanned<u32>>,
    geometry: Spanned<String>,
    #[serde(default)]
    model: Model,
    time_step: Option<f64>,
    #[serde(default)]
    social_force: SocialForce,
    exits: Vec<ExitTable>,
    groups: Vec<Spanned<GroupTable>>,
    #[serde(default)]
    lines: Vec<Spanned<LineTable>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Model {
    #[default]
    SocialForce,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExitTable {
    name: String,
    area: Spanned<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GroupTable {
    count: Option<usize>,
    area: Option<Spanned<String>>,
    positions: Option<Vec<Pair>>,
    desired_speed: Option<Distribution>,
    radius: Option<Distribution>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LineTable {
    name: String,
    from: Pair,
    to: Pair,
}

/// Exactly two numbers. A plain array would drop any more, and so misread decimal commas.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<f64>")]
struct Pair(Point);

impl TryFrom<Vec<f64>> for Pair {
    type Error = &'static str;

    fn try_from(values: Vec<f64>) -> Result<Self, Self::Error> {
        values.try_into().map(Self).map_err(|_| "expected two numbers, [x, y]")
    }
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
        let text = files::read_text(path)?;
        let file: File =
            toml::from_str(&text).map_err(|error| Failure::input(error).in_file(path))?;
        let source = Source { path, text: &text };
        if let Some(version) = file.version.filter(|version| *version.get_ref() != 1) {
            return Err(source.fault(version.span(), "this program reads only version 1"));
        }

        let walkable = source.area(&file.geometry)?;
        let mut plan =
            Plan::new(walkable).map_err(|error| source.fault(file.geometry.span(), error))?;
        for ExitTable { name, area } in &file.exits {
            plan.add_exit(name, &source.area(area)?)
                .map_err(|error| source.fault(area.span(), error))?;
        }
        for table in &file.lines {
            let LineTable { name, from, to } = table.get_ref();
            plan.add_line(name, from.0, to.0).map_err(|error| source.fault(table.span(), error))?;
        }
        let groups =
            file.groups.iter().map(|table| source.group(table)).collect::<Result<_, _>>()?;
        let Model::SocialForce = file.model;
        let time_step = file.time_step.unwrap_or(file.social_force.time_step);
        Ok(Self { plan, model: SocialForce { time_step, ..file.social_force }, groups })
    }
}

struct Source<'a> {
    path: &'a Path,
    text: &'a str,
}

impl Source<'_> {
    fn fault(&self, span: Range<usize>, error: impl Into<Box<dyn Error>>) -> Failure {
        let line = self.text[..span.start].matches('\n').count() + 1;
        Failure::input(Located { line, source: error.into() }).in_file(self.path)
    }

    /// The value is WKT, or else names a file of it.
    fn area(&self, value: &Spanned<String>) -> Result<Area, Failure> {
        let text = value.get_ref();
        let path = self.path.with_file_name("").join(text);
        if (text.contains('(') || text.contains("EMPTY")) && !path.is_file() {
            return text.parse().map_err(|error: crowd::Error| self.fault(value.span(), error));
        }
        let text = files::read_text(&path).map_err(|error| self.fault(value.span(), error))?;
        text.parse().map_err(|error: crowd::Error| Failure::input(error).in_file(&path))
    }

    fn group(&self, table: &Spanned<GroupTable>) -> Result<Group, Failure> {
        let GroupTable { count, area, positions, desired_speed, radius } = table.get_ref();
        let placement = match (*count, area, positions) {
            (Some(count), _, None) => Placement::Random {
                count,
                area: area.as_ref().map(|area| self.area(area)).transpose()?,
            },
            (_, None, Some(positions)) if count.is_none_or(|count| count == positions.len()) => {
                Placement::At(positions.iter().map(|pair| pair.0).collect())
            }
            _ => {
                let cause = "a group takes either `count`, with an optional `area`, or `positions`";
                return Err(self.fault(table.span(), cause));
            }
        };
        let mut group = Group::new(placement);
        group.desired_speed = desired_speed.unwrap_or(group.desired_speed);
        group.radius = radius.unwrap_or(group.radius);
        Ok(group)
    }
}
