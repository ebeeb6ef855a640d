//! WKT. A small plan must take an exit and a person, and be walked or refused.
#![no_main]

use std::ops::ControlFlow;

use crowd::{Area, Backend, Evacuation, Group, Model, Placement, Plan};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(area) = text.parse::<Area>() else { return };
    assert!(area.size().is_finite());
    let [low, high] = area.corners();
    let Ok(mut plan) = Plan::new(area) else { return };
    if high[0] - low[0] > 12.0 || high[1] - low[1] > 12.0 {
        return;
    }
    _ = Area::rectangle(low, [low[0] + 1.0, high[1]]).and_then(|exit| plan.add_exit("west", &exit));
    let group = Group::new(Placement::Random { count: 2, area: None });
    if let Ok(evacuation) = Evacuation::new(&plan, Model::default(), &[group], None) {
        let briefly = |time: f64, _: &[_]| match time < 0.5 {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        _ = evacuation.watch(&Backend::cpu(), 0, 50, briefly);
    }
});
