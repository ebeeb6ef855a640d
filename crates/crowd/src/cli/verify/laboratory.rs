//! Comparisons with laboratory measurements, and cases in which crowd models are known to fail.

use super::{
    Case, Trial, Verdict, all, exit, geometry, line, room_with_passage, scattered, standing,
};

pub(super) const CASES: [Case; 6] = [
    Case {
        name: "Narrow entrance",
        set_up: "75 people before a passage 0.5 m wide and 1 m long",
        criterion: "within 15% of the measured 1.16 per second",
        check: narrow_entrance,
    },
    Case {
        name: "Wide openings",
        set_up: "200 people before openings of 1.2, 1.8 and 2.4 m",
        criterion: "the measured 1.9 to 2.4 per metre and second, within 15%",
        check: wide_openings,
    },
    Case {
        name: "Corridor speeds",
        set_up: "a corridor 1.8 m wide, at four densities",
        criterion: "within 0.15 m/s of the measured 1.34, 1.20, 0.66 and 0.34 m/s",
        check: corridor_speeds,
    },
    Case {
        name: "Mirrored pair",
        set_up: "two people mirrored before a 0.5 m door",
        criterion: "both are out within 10 s",
        check: mirrored_pair,
    },
    Case {
        name: "Head-on pair",
        set_up: "two people head-on in a corridor 1.2 m wide and 10 m long",
        criterion: "both are out within 10 s",
        check: head_on_pair,
    },
    Case {
        name: "Wide bend",
        set_up: "500 people round a bend of a 6 m corridor",
        criterion: "at least a fifth pass the corner in the outer half",
        check: wide_bend,
    },
];

fn narrow_entrance(trial: &mut Trial) -> Verdict {
    let flow = trial
        .flow(room_with_passage([6.7, 5.6], 0.5, 1.0) + &scattered(75, [0.0, 0.0], [6.7, 5.6]))?;
    Ok((format!("{flow:.2} per second"), (flow / 1.16 - 1.0).abs() <= 0.15))
}

fn wide_openings(trial: &mut Trial) -> Verdict {
    all([1.2, 1.8, 2.4].into_iter().map(|width| {
        let text =
            room_with_passage([10.0, 7.0], width, 1.0) + &scattered(200, [0.0, 0.0], [10.0, 7.0]);
        let flow = trial.flow(text)? / width;
        Ok((format!("{flow:.2} at {width} m"), (1.9 * 0.85..=2.4 * 1.15).contains(&flow)))
    }))
}

fn corridor_speeds(trial: &mut Trial) -> Verdict {
    let measured = [(0.496, 1.339), (1.139, 1.201), (2.056, 0.655), (3.057, 0.338)];
    all(measured.into_iter().map(|(density, expected): (f64, f64)| {
        let group = scattered((density * 1.8 * 85.0).round() as usize, [0.0, 0.0], [85.0, 1.8]);
        let [line_density, speed] = trial.stream(1.8, &group, 27.0..62.0, 10.0..20.0)?;
        Ok((
            format!("{speed:.2} m/s at {:.2} per m²", line_density / 1.8),
            (speed - expected).abs() <= 0.15,
        ))
    }))
}

fn mirrored_pair(trial: &mut Trial) -> Verdict {
    let time = trial
        .time(room_with_passage([4.0, 4.0], 0.5, 0.2) + &standing(&[[3.0, 1.5], [3.0, 2.5]]))?;
    Ok((format!("{time:.1} s"), time < 10.0))
}

fn head_on_pair(trial: &mut Trial) -> Verdict {
    let text = geometry(&[[0.0, 0.0], [10.0, 0.0], [10.0, 1.2], [0.0, 1.2]])
        + &exit("west", [0.0, 0.0], [0.5, 1.2])
        + &exit("east", [9.5, 0.0], [10.0, 1.2])
        + &standing(&[[2.0, 0.6]])
        + "exit = \"east\"\n"
        + &standing(&[[8.0, 0.6]])
        + "exit = \"west\"\n";
    let time = trial.time(text)?;
    Ok((format!("{time:.1} s"), time < 10.0))
}

fn wide_bend(trial: &mut Trial) -> Verdict {
    let text =
        geometry(&[[0.0, 0.0], [50.0, 0.0], [50.0, 26.0], [44.0, 26.0], [44.0, 6.0], [0.0, 6.0]])
            + &exit("north", [44.0, 25.0], [50.0, 26.0])
            + &line([44.0, 0.0], [44.0, 3.0])
            + &scattered(500, [0.0, 0.0], [40.0, 6.0]);
    let outcome = trial.run(text)?;
    let outer = outcome.lines[0].times.len();
    Ok((
        format!("{outer} in the outer half; all out in {:.0} s", outcome.end_time),
        outcome.exited() == 500 && outer >= 100,
    ))
}
