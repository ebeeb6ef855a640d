//! The test cases of the RiMEA guideline and of IMO MSC.1/Circ.1533.

use std::fmt::Write as _;

use crowd::Point;

use super::{
    Case, Trial, Verdict, all, exit, geometry, line, rectangle, room_with_passage, scattered,
    standing,
};

pub(super) const CASES: [Case; 11] = [
    Case {
        name: "RiMEA 1",
        set_up: "one person at 1.33 m/s in a corridor of 2 × 40 m",
        criterion: "26 to 34 s",
        check: |trial| corridor(trial, 1.33, [26.0, 34.0]),
    },
    Case {
        name: "IMO 1",
        set_up: "the same at 1 m/s",
        criterion: "40 s, within 1%",
        check: |trial| corridor(trial, 1.0, [39.6, 40.4]),
    },
    Case {
        name: "RiMEA 2 and 3",
        set_up: "a stair of 10 m between two floors, up at 0.5 m/s and down at 0.7 m/s",
        criterion: "the assigned speed, within 2%",
        check: stairs,
    },
    Case {
        name: "RiMEA 4",
        set_up: "a corridor 4 m wide at 0.5 to 6 people per m²",
        criterion: "speed falls as density rises; the guideline sets no tolerance for Weidmann's curve, given in brackets",
        check: fundamental_diagram,
    },
    Case {
        name: "IMO 4",
        set_up: "100 people in a room of 8 × 5 m with a 1 m door, with the IMO parameters; the exit 2 m behind the door, then in it",
        criterion: "at most 1.33 per second",
        check: door_cap,
    },
    Case {
        name: "RiMEA 5",
        set_up: "10 people with pre-movement times from 10 to 100 s",
        criterion: "each sets off on time, within the 0.1 s between frames",
        check: pre_movement,
    },
    Case {
        name: "RiMEA 6",
        set_up: "20 people round the corner of a 2 m corridor",
        criterion: "all get out, and nobody is ever outside the corridor",
        check: corner,
    },
    Case {
        name: "IMO 8",
        set_up: "100 people cross a corridor of 2 × 10 m between two rooms against 0, 10, 50 and 100",
        criterion: "the time rises with the counterflow",
        check: counterflow,
    },
    Case {
        name: "RiMEA 9",
        set_up: "1,000 people in a room of 30 × 20 m with four 1 m doors, then with two shut",
        criterion: "the time about doubles: 1.7 to 2.3 times",
        check: shut_doors,
    },
    Case {
        name: "RiMEA 10",
        set_up: "23 people in 12 cabins, with two exits",
        criterion: "everybody takes the assigned exit",
        check: cabins,
    },
    Case {
        name: "RiMEA 16",
        set_up: "single file at 0.5 to 2.1 people per metre",
        criterion: "between the 10th and 90th percentile of measured speeds",
        check: single_file,
    },
];

fn corridor(trial: &mut Trial, speed: f64, [low, high]: [f64; 2]) -> Verdict {
    let text = geometry(&[[-1.0, 0.0], [41.0, 0.0], [41.0, 2.0], [-1.0, 2.0]])
        + &exit("end", [40.0, 0.0], [41.0, 2.0])
        + &standing(&[[0.0, 1.0]])
        + &format!("desired_speed = {speed}\n");
    let time = trial.time(text)?;
    Ok((format!("{time:.2} s"), (low..=high).contains(&time)))
}

fn stairs(trial: &mut Trial) -> Verdict {
    all([("lower", "upper", 0.5), ("upper", "lower", 0.7)].into_iter().map(
        |(from, to, speed): (_, _, f64)| {
            let floor = |name, west, east| {
                format!(
                    "[[floors]]\nname = \"{name}\"\ngeometry = {}\n",
                    rectangle([west, 0.0], [east, 2.0])
                )
            };
            let (flight, landing) =
                (rectangle([0.0, 0.0], [10.0, 2.0]), rectangle([10.0, 0.0], [11.0, 2.0]));
            let text = floor(from, -2.0, 11.0)
                + &floor(to, 9.0, 14.0)
                + &format!("[[stairs]]\nname = \"stair\"\nfrom = \"{from}\"\nto = \"{to}\"\n")
                + &format!("flight = {flight}\nlanding = {landing}\nspeed_factor = {speed}\n")
                + &exit("end", [13.0, 0.0], [14.0, 2.0])
                + &format!("floor = \"{to}\"\n")
                + &[0.0, 9.9]
                    .map(|x| line([x, 0.0], [x, 2.0]) + &format!("floor = \"{from}\"\n"))
                    .concat()
                + &standing(&[[-1.0, 1.0]])
                + &format!("floor = \"{from}\"\ndesired_speed = 1.0\n");
            let outcome = trial.run(text)?;
            let [first, last] =
                [0, 1].map(|index| outcome.lines[index].times.first().copied().unwrap_or(f64::NAN));
            let found = 9.9 / (last - first);
            Ok((
                format!("{found:.3} m/s"),
                outcome.exited() == 1 && (found / speed - 1.0).abs() <= 0.02,
            ))
        },
    ))
}

fn fundamental_diagram(trial: &mut Trial) -> Verdict {
    let mut last = f64::MAX;
    all([0.5, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0].into_iter().map(|density: f64| {
        // Beyond three per square metre, people no longer fit at random.
        let count = (density * 4.0 * 50.0) as usize;
        let staggered = |index: usize| {
            [
                0.3 + (index / 9) as f64 * 9.0 / (4.0 * density) + (index % 9 % 2) as f64 * 0.18,
                0.24 + (index % 9) as f64 * 0.44,
            ]
        };
        let group = match density > 3.0 {
            true => standing(&(0..count).map(staggered).collect::<Vec<_>>()),
            false => scattered(count, [0.0, 0.0], [50.0, 4.0]),
        };
        let [_, speed] = trial.stream(4.0, &group, 15.0..35.0, 5.0..10.0)?;
        let weidmann = (1.34 * (1.0 - (-1.913 * (1.0 / density - 1.0 / 5.4)).exp())).max(0.0);
        Ok((
            format!("{speed:.2} ({weidmann:.2}) m/s at {density}"),
            speed > -0.05 && speed < std::mem::replace(&mut last, speed),
        ))
    }))
}

fn door_cap(trial: &mut Trial) -> Verdict {
    let room = room_with_passage([8.0, 5.0], 1.0, 0.2) + &scattered(100, [0.0, 0.0], [8.0, 5.0]);
    all([String::new(), exit("door", [8.0, 2.0], [8.2, 3.0])].into_iter().map(|nearer| {
        let outcome = trial.run(format!("parameters = \"imo\"\n{room}{nearer}"))?;
        let times = outcome.departures.iter().map(|left| left.map_or(f64::NAN, |left| left.time));
        let flow = 99.0 / (outcome.end_time - times.fold(f64::MAX, f64::min));
        Ok((format!("{flow:.2} per second"), outcome.exited() == 100 && flow <= 1.33))
    }))
}

fn pre_movement(trial: &mut Trial) -> Verdict {
    let text = room_with_passage([8.0, 5.0], 1.0, 0.2)
        + &scattered(10, [0.0, 0.0], [6.0, 5.0])
        + "pre_movement = { min = 10, max = 100 }\n";
    let (mut starts, mut moved) = (Vec::new(), [f64::INFINITY; 10]);
    let outcome = trial.watch(text, f64::INFINITY, |time, present| {
        if starts.is_empty() {
            starts = present.to_vec();
        }
        for now in present.iter().filter(|now| now.position != starts[now.id].position) {
            moved[now.id] = moved[now.id].min(time);
        }
    })?;
    let late = outcome.people.iter().zip(moved).map(|(person, moved)| moved - person.pre_movement);
    let (least, most) =
        late.fold((f64::MAX, f64::MIN), |(least, most), late| (least.min(late), most.max(late)));
    Ok((
        format!("first seen moving {least:.2} to {most:.2} s after their time"),
        least >= 0.0 && most <= 0.11,
    ))
}

fn corner(trial: &mut Trial) -> Verdict {
    let text =
        geometry(&[[0.0, 0.0], [12.0, 0.0], [12.0, 12.0], [10.0, 12.0], [10.0, 2.0], [0.0, 2.0]])
            + &exit("north", [10.0, 11.5], [12.0, 12.0])
            + &scattered(20, [0.0, 0.0], [6.0, 2.0]);
    let mut outside = 0;
    let is_inside = |[x, y]: Point| x > 0.0 && x < 12.0 && y > 0.0 && (y < 2.0 || x > 10.0);
    let outcome = trial.watch(text, f64::INFINITY, |_, present| {
        outside += present.iter().filter(|now| !is_inside(now.position)).count();
    })?;
    Ok((
        format!("{} out; {outside} positions outside", outcome.exited()),
        outcome.exited() == 20 && outside == 0,
    ))
}

fn counterflow(trial: &mut Trial) -> Verdict {
    let south = [[0.0, 0.0], [10.0, 0.0], [10.0, 4.0], [20.0, 4.0], [20.0, 0.0], [30.0, 0.0]];
    let plan = geometry(&[south, south.map(|[x, y]| [30.0 - x, 10.0 - y])].concat())
        + &exit("west", [0.0, 0.0], [0.5, 10.0])
        + &exit("east", [29.5, 0.0], [30.0, 10.0])
        + &scattered(100, [1.0, 0.0], [6.0, 10.0])
        + "exit = \"east\"\n";
    let mut last = 0.0;
    all([0, 10, 50, 100].into_iter().map(|against| {
        let outcome = trial.run(
            plan.clone() + &scattered(against, [24.0, 0.0], [29.0, 10.0]) + "exit = \"west\"\n",
        )?;
        let times = outcome.departures[..100]
            .iter()
            .map(|left| left.map_or(f64::INFINITY, |left| left.time));
        let time = times.fold(0.0, f64::max);
        Ok((
            format!("{time:.0} s against {against}"),
            outcome.present() == 0 && time > std::mem::replace(&mut last, time),
        ))
    }))
}

fn shut_doors(trial: &mut Trial) -> Verdict {
    let stub = |x: f64| [[x, 0.0], [x, -2.0], [x + 1.0, -2.0], [x + 1.0, 0.0]];
    let south = [&[[0.0, 0.0]][..], &stub(7.5), &stub(21.5), &[[30.0, 0.0]]].concat();
    let north = south.iter().map(|[x, y]| [30.0 - x, 20.0 - y]).collect();
    let (mut open, mut doors) = (geometry(&[south, north].concat()), String::new());
    for x in [7.5, 21.5] {
        open += &exit(&format!("south {x}"), [x, -2.0], [x + 1.0, -1.5]);
        open += &exit(&format!("north {x}"), [x, 21.5], [x + 1.0, 22.0]);
        let _ = writeln!(
            doors,
            "[[doors]]\nname = \"{x}\"\nfrom = [{x}, 20]\nto = [{}, 20]\nshut = true",
            x + 1.0
        );
    }
    open += &scattered(1000, [0.0, 0.0], [30.0, 19.8]);
    let (four, two) = (trial.time(open.clone())?, trial.time(open + &doors)?);
    Ok((
        format!("{four:.0} s, then {two:.0} s: {:.2} times", two / four),
        (1.7..=2.3).contains(&(two / four)),
    ))
}

fn cabins(trial: &mut Trial) -> Verdict {
    let block = |[x0, y0]: Point, [x1, y1]: Point| {
        format!("(({x0} {y0}, {x1} {y0}, {x1} {y1}, {x0} {y1}, {x0} {y0}))")
    };
    let mut blocks = vec![block([0.0, 5.0], [19.0, 6.2]), block([9.0, 6.0], [10.0, 12.0])];
    let (mut groups, mut assigned) = (String::new(), Vec::new());
    for cabin in 0..12 {
        let column = cabin % 6;
        let (x, y) = (
            3.0 * column as f64 + if column > 2 { 1.0 } else { 0.0 },
            if cabin < 6 { 6.4 } else { 0.0 },
        );
        blocks.extend([
            block([x + 0.1, y], [x + 2.9, y + 4.8]),
            block([x + 1.0, 4.5], [x + 1.9, 6.7]),
        ]);
        let (count, taken) = (if cabin == 2 { 1 } else { 2 }, usize::from(column > 3));
        groups += &scattered(count, [x + 0.1, y], [x + 2.9, y + 4.8]);
        let _ = writeln!(groups, "exit = \"{}\"", ["main", "secondary"][taken]);
        assigned.extend(std::iter::repeat_n(taken, count));
    }
    let text = format!("geometry = \"MULTIPOLYGON ({})\"\n", blocks.join(", "))
        + &exit("main", [9.0, 11.5], [10.0, 12.0])
        + &exit("secondary", [18.5, 5.0], [19.0, 6.2])
        + &groups;
    let outcome = trial.run(text)?;
    let right = outcome
        .departures
        .iter()
        .zip(assigned)
        .filter(|(left, exit)| left.is_some_and(|left| left.exit == *exit))
        .count();
    Ok((format!("{right} of {}", outcome.entered()), right == 23))
}

fn single_file(trial: &mut Trial) -> Verdict {
    // People per metre, and the guideline's band in m/s.
    let bands = [
        (0.5, 0.71, 1.39),
        (0.9, 0.45, 1.10),
        (1.3, 0.19, 0.61),
        (1.7, 0.07, 0.38),
        (2.1, 0.03, 0.27),
    ];
    all(bands.into_iter().map(|(density, low, high): (f64, f64, f64)| {
        let file: Vec<Point> = (0..(density * 60.0) as u32)
            .map(|index| [0.5 + f64::from(index) / density, 0.3])
            .collect();
        let [_, speed] = trial.stream(0.6, &standing(&file), 15.0..40.0, 5.0..10.0)?;
        Ok((format!("{speed:.2} m/s at {density}"), (low..=high).contains(&speed)))
    }))
}
