//! Routes, and what shapes them: body width, doors, waypoints, zones, stairs and queues.

use crowd::{Backend, Distribution, Door, ExitChoice, Plan};

use crate::oracle::Floor;
use crate::{evacuate, plan, rectangle, room_with_door, scattered, standing};

/// The lobby is exit 0; exit 1 is at the far end of the room.
fn two_ways(width: f64) -> Plan {
    let mut plan = room_with_door(width);
    plan.add_exit("west", &rectangle([0.0, 0.0], [0.5, 5.0])).unwrap();
    plan
}

#[test]
fn a_route_rounds_a_block_at_a_bodys_distance() {
    let floor = Floor::room([0.0, 0.0], [20.0, 20.0]).with_block([8.0, 4.0], [12.0, 13.0]);
    let route = crowd::route(&plan(&floor), [4.0, 10.0], [16.0, 10.0], 0.2).unwrap();
    // Two legs of 5 m, the block's 4 m, and two arcs of 0.2 m through atan(3 / 4).
    assert!((route.length - 14.0 - 0.4 * 0.75_f64.atan()).abs() < 0.1, "{route:?}");
    assert!(route.points.iter().all(|&point| floor.clearance(point) > 0.19));
}

#[test]
fn a_gap_is_taken_only_by_those_who_fit() {
    for (width, radius, exit) in [(0.13, 0.2, 1), (0.42, 0.2, 0), (0.6, 0.2, 0), (0.6, 0.4, 1)] {
        let mut group = standing(&[[6.5, 2.0]]);
        group.radius = Distribution::Constant(radius);
        let outcome = evacuate(&Backend::cpu(), &two_ways(width), &[group]).unwrap();
        assert_eq!(outcome.departures[0].unwrap().exit, exit, "{width} {radius}");
    }
}

#[test]
fn routes_take_memory_by_the_walkable_area() {
    let street = Floor(vec![vec![[0.0, 0.0], [4.0, 0.0], [3004.0, 3000.0], [3000.0, 3000.0]]]);
    let mut plan = plan(&street);
    plan.add_exit("end", &rectangle([2990.0, 2990.0], [3004.0, 3000.0])).unwrap();
    let group = standing(&[[2972.0, 2970.0]]);
    // The box around it would take 4.6 GB.
    let evacuation =
        crowd::Evacuation::new(&plan, crowd::Model::default(), &[group], Some(20 << 20)).unwrap();
    assert!(evacuation.run(&Backend::cpu(), 0).unwrap().end_time < 22.0);
}

gpu_core::backend_tests! {
    fn large_routes_follow_the_doors(backend) {
        let leaves = |plan: &mut Plan, shut, changes: &[f64]| {
            plan.add_door("door", [8.0, 2.0], [8.0, 3.0], Door { shut, changes: changes.to_vec() }).unwrap();
            evacuate(backend, plan, &[standing(&[[6.0, 2.5]])]).unwrap().departures[0].unwrap()
        };
        assert_eq!(leaves(&mut two_ways(1.0), true, &[]).exit, 1);
        assert_eq!(leaves(&mut two_ways(1.0), true, &[0.2]).exit, 0);
        // One second towards the door, one back, and the 5.5 m to the west.
        assert!((leaves(&mut two_ways(1.0), false, &[1.0]).time - 2.0 - 5.5 / 1.34).abs() < 0.05);
        // With no other way, they wait at the door.
        assert!((70.5..71.0).contains(&leaves(&mut room_with_door(1.0), true, &[70.0]).time));
    }

    fn whoever_stands_in_a_door_that_shuts_leaves_on_their_own_side_large(backend) {
        for (door, offset) in [8.03, 8.06, 8.1, 8.125].into_iter().flat_map(|x| [(x, -0.02), (x, 0.02)]) {
            let mut plan = two_ways(1.0);
            plan.add_door("door", [door, 2.0], [door, 3.0], Door { shut: false, changes: vec![0.01] }).unwrap();
            let mut group = standing(&[[door + offset, 2.7]]);
            group.pre_movement = Distribution::Constant(0.1);
            let left = evacuate(backend, &plan, &[group]).unwrap().departures[0].unwrap();
            assert!(left.exit == usize::from(offset < 0.0) && left.time < 7.0, "{door} {offset} {left:?}");
        }
    }

    /// The same passage on one floor is the reference.
    fn two_large_crowds_meet_on_a_stair_as_they_would_in_a_passage(backend) {
        let lower = "POLYGON ((0 0, 8 0, 8 2, 9 2, 9 4, 8 4, 8 6, 0 6, 0 0))";
        let upper = "POLYGON ((8 2, 14 2, 14 0, 22 0, 22 6, 14 6, 14 4, 8 4, 8 2))";
        let floors = [("lower", lower), ("upper", upper)].map(|(name, wkt)| (name.to_owned(), wkt.parse().unwrap()));
        let mut stair = Plan::with_floors(floors.to_vec()).unwrap();
        stair.add_stair("stair", "upper", "lower", &rectangle([8.0, 2.0], [9.0, 4.0])).unwrap();
        let shift = stair.floor("upper").unwrap().point([20.0, 0.0]).unwrap()[0] - 20.0;
        let flat = Plan::new(format!("GEOMETRYCOLLECTION ({lower}, {upper})").parse().unwrap()).unwrap();
        let [stair, flat] = [(stair, shift), (flat, 0.0)].map(|(mut plan, shift)| {
            plan.add_exit("west", &rectangle([0.0, 0.0], [1.0, 6.0])).unwrap();
            plan.add_exit("east", &rectangle([21.0 + shift, 0.0], [22.0 + shift, 6.0])).unwrap();
            let groups = [("east", 2.0), ("west", 14.0 + shift)].map(|(exit, x)| {
                let mut group = scattered(60, [x, 0.0], [x + 6.0, 6.0]);
                group.exit = ExitChoice::Named(exit.into());
                group
            });
            evacuate(backend, &plan, &groups).unwrap().end_time
        });
        assert!((0.6..1.6).contains(&(stair / flat)), "{stair} {flat}");
    }

    fn large_detours_visit_waypoints_and_slow_down_in_zones(backend) {
        let mut plan = plan(&Floor::room([0.0, 0.0], [20.0, 4.0]));
        plan.add_exit("west", &rectangle([0.0, 0.0], [1.0, 4.0])).unwrap();
        plan.add_waypoint("desk", &rectangle([15.0, 0.0], [16.0, 4.0])).unwrap();
        plan.add_zone("sand", &rectangle([6.0, 0.0], [8.0, 4.0]), 0.25).unwrap();
        let mut group = standing(&[[2.0, 2.0]]);
        (group.via, group.desired_speed) = (vec!["desk".into()], Distribution::Constant(1.0));
        // 13 m out and 14 m back, with 6 s lost in the sand each way.
        let time = evacuate(backend, &plan, &[group]).unwrap().end_time;
        assert!((time - 39.0).abs() < 0.4, "{time}");
    }

    fn a_large_crowd_comes_down_two_flights(backend) {
        let floor = |name: &str| (name.to_owned(), rectangle([0.0, 0.0], [10.0, 4.0]));
        let mut plan = Plan::with_floors(["ground", "first", "second"].map(floor).to_vec()).unwrap();
        plan.add_stair("upper", "second", "first", &rectangle([9.0, 0.0], [10.0, 1.5])).unwrap();
        plan.add_stair("lower", "first", "ground", &rectangle([0.0, 0.0], [1.0, 1.5])).unwrap();
        plan.add_exit("out", &rectangle([9.0, 0.0], [10.0, 1.5])).unwrap();
        let top = plan.floor("second").unwrap();
        assert!(top.point([-15.0, 1.0]).is_err());
        let lone = evacuate(backend, &plan, &[standing(&[top.point([1.0, 0.75]).unwrap()])]).unwrap();
        assert!((lone.end_time - 24.0 / 1.34).abs() < 0.8, "{}", lone.end_time);
        let groups = plan.floors().iter().map(|floor| scattered(60, floor.corners()[0], floor.point([9.0, 4.0]).unwrap()));
        assert_eq!(evacuate(backend, &plan, &groups.collect::<Vec<_>>()).unwrap().exited(), 180);
    }

    fn a_large_queue_sends_the_quickest_to_the_far_exit(backend) {
        let [nearest, quickest] = [ExitChoice::Nearest, ExitChoice::Quickest].map(|exit| {
            let mut group = scattered(40, [5.0, 0.0], [8.0, 5.0]);
            group.exit = exit;
            evacuate(backend, &two_ways(0.5), &[group]).unwrap().end_time
        });
        assert!(quickest < 0.5 * nearest, "{quickest} {nearest}");
    }
}
