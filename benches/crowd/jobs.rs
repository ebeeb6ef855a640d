//! Whole jobs in a terminal: a hall with rows of kiosks, and a gate in the south wall for each row.

use std::fmt::Write as _;
use std::fs;
use std::ops::ControlFlow;

use benches::{Job, Suite};
use crowd::{
    Area, Evacuation, ExitChoice, Group, Model, Person, Placement, Plan, Simulation, SocialForce,
};

/// Between gates, in metres.
const PITCH: f64 = 12.0;
const DEPTH: f64 = 40.0;

struct Terminal {
    wkt: String,
    gates: Vec<Area>,
    people: usize,
}

impl Terminal {
    fn new(gates: usize, people: usize) -> Self {
        let (mut south, mut kiosks, mut exits) = (String::new(), String::new(), Vec::new());
        for x in (0..gates).map(|gate| (gate as f64 + 0.4) * PITCH) {
            let _ = write!(south, "{x} 0, {x} -1, {0} -1, {0} 0, ", x + 1.8);
            exits.push(Area::rectangle([x, -1.0], [x + 1.8, -0.5]).unwrap());
            for y in [9.0, 19.0, 29.0] {
                let (west, east, top) = (x - 2.0, x + 3.0, y + 3.0);
                let _ = write!(kiosks, ", ({x} {y}, {west} {top}, {east} {top}, {x} {y})");
            }
        }
        let east = gates as f64 * PITCH;
        let wkt =
            format!("POLYGON ((0 0, {south}{east} 0, {east} {DEPTH}, 0 {DEPTH}, 0 0){kiosks})");
        Self { wkt, gates: exits, people }
    }

    fn write(&self, job: &Job, exit: &str) {
        let people = self.people;
        let mut text =
            format!("geometry = 'plan.wkt'\n[[groups]]\ncount = {people}\nexit = '{exit}'\n");
        for (index, gate) in self.gates.iter().enumerate() {
            let _ = writeln!(text, "[[exits]]\nname = '{index}'\narea = '{}'", gate.wkt());
        }
        fs::write(job.folder().join("plan.wkt"), &self.wkt).unwrap();
        fs::write(job.folder().join("scenario.toml"), text).unwrap();
    }

    fn plan(&self) -> Plan {
        let mut plan = Plan::new(self.wkt.parse().unwrap()).unwrap();
        for (index, gate) in self.gates.iter().enumerate() {
            plan.add_exit(&index.to_string(), gate).unwrap();
        }
        plan
    }

    /// Times as many seeds as `runs`, without output.
    fn evacuate(&self, job: &mut Job, exit: ExitChoice, runs: u64) {
        self.write(job, if exit == ExitChoice::Quickest { "quickest" } else { "nearest" });
        job.binary(&["run", "scenario.toml", "--runs", &runs.to_string()]);
        let mut groups = [Group::new(Placement::Random { count: self.people, area: None })];
        groups[0].exit = exit;
        job.library(|backend| {
            let plan = self.plan();
            let evacuation = Evacuation::new(&plan, Model::default(), &groups, None).unwrap();
            let runs =
                evacuation.ensemble(backend, 0..runs, |_| ControlFlow::Continue(())).unwrap();
            assert!(runs.iter().all(|run| run.evacuation_time.is_some()));
        });
    }
}

pub(crate) fn cases(suite: &mut Suite) {
    for (gates, people) in [(2, 200), (40, 10_000)] {
        let terminal = Terminal::new(gates, people);
        suite.job(&format!("crowd/job/run-{people}-people"), |job| {
            terminal.evacuate(job, ExitChoice::Nearest, 1);
        });
        suite.job(&format!("crowd/job/quickest-of-{gates}-exits"), |job| {
            terminal.evacuate(job, ExitChoice::Quickest, 1);
        });
        suite.job(&format!("crowd/job/report-{people}-people"), |job| {
            terminal.write(job, "nearest");
            job.binary(&["run", "scenario.toml", "--out", "out"]);
        });
        let east = gates as f64 * PITCH - 1.0;
        suite.job(&format!("crowd/job/route-{east}-m"), |job| {
            terminal.write(job, "nearest");
            job.binary(&["route", "plan.wkt", "--from=1,1", &format!("--to={east},39")]);
            job.library(|_| {
                let route = crowd::route(&terminal.plan(), [1.0, 1.0], [east, 39.0], 0.2).unwrap();
                assert!(route.length >= (east - 1.0).hypot(38.0) - 1e-6);
            });
        });
    }
    for runs in [10, 400] {
        suite.job(&format!("crowd/job/ensemble-{runs}-runs"), |job| {
            Terminal::new(2, 200).evacuate(job, ExitChoice::Nearest, runs);
        });
    }
    for count in [1000, 1_000_000] {
        suite.job(&format!("crowd/job/simulation-{count}-people"), |job| {
            let place = |id: usize| [id % 250, id / 250].map(|index| 1.0 + 0.8 * index as f64);
            let people: Vec<_> = (0..count).map(|id| Person::new(place(id), [0.0; 2])).collect();
            let area = Area::rectangle([0.0; 2], [202.0, place(count)[1]]).unwrap();
            let plan = Plan::new(area).unwrap();
            job.library(|backend| {
                let mut simulation =
                    Simulation::new(backend, &plan, SocialForce::default(), &people).unwrap();
                simulation.advance(100).unwrap();
                assert_eq!(simulation.present().unwrap().len(), count);
            });
        });
    }
    suite.job("crowd/job/verify", |job| job.binary(&["verify", "--out", "out"]));
}
