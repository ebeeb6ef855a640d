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
