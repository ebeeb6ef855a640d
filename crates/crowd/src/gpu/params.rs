//! Kernel parameters and constants. `cargo xtask bindings` generates this from `params.h`.

#![allow(dead_code, missing_docs, non_camel_case_types, unreachable_pub, clippy::all)]

#[doc = " Threads per block of the step kernel."]
pub const STEP_BLOCK: u32 = 128;
#[doc = " Neighbours that a thread loads at once. Spots and radii are padded by this many."]
pub const PAIR_BATCH: u32 = 4;
#[doc = " An empty entry of the log, or the cell of a slot that holds nobody."]
pub const NONE: u32 = 4294967295;
#[doc = " Column of the log: the step in which a person left."]
pub const LOG_DEPARTURE: u32 = 0;
#[doc = " Column of the log: the exit that a person took."]
pub const LOG_EXIT: u32 = 1;
#[doc = " First of the log's columns that hold, for each line, the step of a person's first crossing."]
pub const LOG_LINES: u32 = 2;
#[doc = " An edge that repels and cannot be crossed."]
pub const EDGE_WALL: u32 = 0;
#[doc = " A wall inside an exit. Its face does not repel, so that a shallow exit can be reached."]
pub const EDGE_DOOR: u32 = 1;
#[doc = " An edge of an exit."]
pub const EDGE_EXIT: u32 = 2;
#[doc = " A counting line."]
pub const EDGE_LINE: u32 = 3;
#[doc = " Both coordinates of somebody who has left: the lattice's corner, which is out of anybody's\n reach."]
pub const GONE: i32 = 0;
#[doc = " A point of the lattice. Within a plan, both coordinates are positive."]
#[repr(C)]
#[repr(align(8))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Spot {
    pub x: i32,
    pub y: i32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Spot"][::std::mem::size_of::<Spot>() - 8usize];
    ["Alignment of Spot"][::std::mem::align_of::<Spot>() - 8usize];
    ["Offset of field: Spot::x"][::std::mem::offset_of!(Spot, x) - 0usize];
    ["Offset of field: Spot::y"][::std::mem::offset_of!(Spot, y) - 4usize];
};
#[doc = " A displacement, velocity or acceleration."]
#[repr(C)]
#[repr(align(8))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Vector {
    pub x: f32,
    pub y: f32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Vector"][::std::mem::size_of::<Vector>() - 8usize];
    ["Alignment of Vector"][::std::mem::align_of::<Vector>() - 8usize];
    ["Offset of field: Vector::x"][::std::mem::offset_of!(Vector, x) - 0usize];
    ["Offset of field: Vector::y"][::std::mem::offset_of!(Vector, y) - 4usize];
};
#[doc = " The part of a person that steps neither change nor show to neighbours."]
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Intent {
    pub goal: Vector,
    #[doc = " In m/s."]
    pub desired_speed: f32,
    pub id: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Intent"][::std::mem::size_of::<Intent>() - 16usize];
    ["Alignment of Intent"][::std::mem::align_of::<Intent>() - 16usize];
    ["Offset of field: Intent::goal"][::std::mem::offset_of!(Intent, goal) - 0usize];
    ["Offset of field: Intent::desired_speed"]
        [::std::mem::offset_of!(Intent, desired_speed) - 8usize];
    ["Offset of field: Intent::id"][::std::mem::offset_of!(Intent, id) - 12usize];
};
#[doc = " A segment from `a` to `b`. People are to the left of walls and of exit edges."]
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Edge {
    pub a: Spot,
    pub b: Spot,
    #[doc = " The direction of the wall that ends at `a` if the corner juts out, else `b - a`."]
    pub before: Vector,
    pub kind: u32,
    #[doc = " Which exit or line this belongs to."]
    pub owner: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Edge"][::std::mem::size_of::<Edge>() - 32usize];
    ["Alignment of Edge"][::std::mem::align_of::<Edge>() - 16usize];
    ["Offset of field: Edge::a"][::std::mem::offset_of!(Edge, a) - 0usize];
    ["Offset of field: Edge::b"][::std::mem::offset_of!(Edge, b) - 8usize];
    ["Offset of field: Edge::before"][::std::mem::offset_of!(Edge, before) - 16usize];
    ["Offset of field: Edge::kind"][::std::mem::offset_of!(Edge, kind) - 24usize];
    ["Offset of field: Edge::owner"][::std::mem::offset_of!(Edge, owner) - 28usize];
};
#[doc = " Maps a spot to the cell `((row * stride) & mask) + column`, so a row's cells are consecutive."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct CellMap {
    pub row_shift: u32,
    pub column_shift: u32,
    pub stride: u32,
    pub mask: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of CellMap"][::std::mem::size_of::<CellMap>() - 16usize];
    ["Alignment of CellMap"][::std::mem::align_of::<CellMap>() - 4usize];
    ["Offset of field: CellMap::row_shift"][::std::mem::offset_of!(CellMap, row_shift) - 0usize];
    ["Offset of field: CellMap::column_shift"]
        [::std::mem::offset_of!(CellMap, column_shift) - 4usize];
    ["Offset of field: CellMap::stride"][::std::mem::offset_of!(CellMap, stride) - 8usize];
    ["Offset of field: CellMap::mask"][::std::mem::offset_of!(CellMap, mask) - 12usize];
};
#[doc = " A repulsion of `strength * 2^(decay * overlap)` m/s^2, out to a distance."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Repulsion {
    pub strength: f32,
    pub decay: f32,
    pub cutoff_squared: f32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Repulsion"][::std::mem::size_of::<Repulsion>() - 12usize];
    ["Alignment of Repulsion"][::std::mem::align_of::<Repulsion>() - 4usize];
    ["Offset of field: Repulsion::strength"][::std::mem::offset_of!(Repulsion, strength) - 0usize];
    ["Offset of field: Repulsion::decay"][::std::mem::offset_of!(Repulsion, decay) - 4usize];
    ["Offset of field: Repulsion::cutoff_squared"]
        [::std::mem::offset_of!(Repulsion, cutoff_squared) - 8usize];
};
#[doc = " The social force model, in the form that the inner loops use."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Law {
    pub people: Repulsion,
    pub walls: Repulsion,
    #[doc = " One over the relaxation time, in 1/s."]
    pub relaxation_rate: f32,
    #[doc = " In m/s^2."]
    pub max_acceleration: f32,
    #[doc = " In m/s."]
    pub max_speed: f32,
    #[doc = " In s."]
    pub time_step: f32,
    #[doc = " The length of a step at 1 m/s."]
    pub travel: f32,
    #[doc = " The distance from the goal at which people start to slow down."]
    pub arrival: f32,
    #[doc = " No move may bring a person's centre closer to a wall than this."]
    pub wall_margin: f32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Law"][::std::mem::size_of::<Law>() - 52usize];
    ["Alignment of Law"][::std::mem::align_of::<Law>() - 4usize];
    ["Offset of field: Law::people"][::std::mem::offset_of!(Law, people) - 0usize];
    ["Offset of field: Law::walls"][::std::mem::offset_of!(Law, walls) - 12usize];
    ["Offset of field: Law::relaxation_rate"]
        [::std::mem::offset_of!(Law, relaxation_rate) - 24usize];
    ["Offset of field: Law::max_acceleration"]
        [::std::mem::offset_of!(Law, max_acceleration) - 28usize];
    ["Offset of field: Law::max_speed"][::std::mem::offset_of!(Law, max_speed) - 32usize];
    ["Offset of field: Law::time_step"][::std::mem::offset_of!(Law, time_step) - 36usize];
    ["Offset of field: Law::travel"][::std::mem::offset_of!(Law, travel) - 40usize];
    ["Offset of field: Law::arrival"][::std::mem::offset_of!(Law, arrival) - 44usize];
    ["Offset of field: Law::wall_margin"][::std::mem::offset_of!(Law, wall_margin) - 48usize];
};
#[doc = " Where a person goes in the sort."]
#[repr(C)]
#[repr(align(8))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Ticket {
    pub cell: u32,
    #[doc = " The order of arrival in the cell, which differs from run to run."]
    pub place: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Ticket"][::std::mem::size_of::<Ticket>() - 8usize];
    ["Alignment of Ticket"][::std::mem::align_of::<Ticket>() - 8usize];
    ["Offset of field: Ticket::cell"][::std::mem::offset_of!(Ticket, cell) - 0usize];
    ["Offset of field: Ticket::place"][::std::mem::offset_of!(Ticket, place) - 4usize];
};
#[doc = " Arguments of `crowd_count`."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct CountParams {
    pub spots: *const Spot,
    pub starts: *const u32,
    pub counts: *mut u32,
    pub tickets: *mut Ticket,
    pub map: CellMap,
    pub cells: u32,
    pub capacity: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of CountParams"][::std::mem::size_of::<CountParams>() - 56usize];
    ["Alignment of CountParams"][::std::mem::align_of::<CountParams>() - 8usize];
    ["Offset of field: CountParams::spots"][::std::mem::offset_of!(CountParams, spots) - 0usize];
    ["Offset of field: CountParams::starts"][::std::mem::offset_of!(CountParams, starts) - 8usize];
    ["Offset of field: CountParams::counts"][::std::mem::offset_of!(CountParams, counts) - 16usize];
    ["Offset of field: CountParams::tickets"]
        [::std::mem::offset_of!(CountParams, tickets) - 24usize];
    ["Offset of field: CountParams::map"][::std::mem::offset_of!(CountParams, map) - 32usize];
    ["Offset of field: CountParams::cells"][::std::mem::offset_of!(CountParams, cells) - 48usize];
    ["Offset of field: CountParams::capacity"]
        [::std::mem::offset_of!(CountParams, capacity) - 52usize];
};
#[doc = " Arguments of `crowd_scatter`."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ScatterParams {
    pub tickets: *const Ticket,
    pub starts: *const u32,
    pub counts: *mut u32,
    pub members: *mut u32,
    pub capacity: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of ScatterParams"][::std::mem::size_of::<ScatterParams>() - 40usize];
    ["Alignment of ScatterParams"][::std::mem::align_of::<ScatterParams>() - 8usize];
    ["Offset of field: ScatterParams::tickets"]
        [::std::mem::offset_of!(ScatterParams, tickets) - 0usize];
    ["Offset of field: ScatterParams::starts"]
        [::std::mem::offset_of!(ScatterParams, starts) - 8usize];
    ["Offset of field: ScatterParams::counts"]
        [::std::mem::offset_of!(ScatterParams, counts) - 16usize];
    ["Offset of field: ScatterParams::members"]
        [::std::mem::offset_of!(ScatterParams, members) - 24usize];
    ["Offset of field: ScatterParams::capacity"]
        [::std::mem::offset_of!(ScatterParams, capacity) - 32usize];
};
#[doc = " Arguments of `crowd_reorder`."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ReorderParams {
    pub tickets: *const Ticket,
    pub starts: *const u32,
    pub members: *const u32,
    pub spots: *const Spot,
    pub velocities: *const Vector,
    pub radii: *const f32,
    pub intents: *const Intent,
    pub sorted_spots: *mut Spot,
    pub sorted_velocities: *mut Vector,
    pub sorted_radii: *mut f32,
    pub sorted_intents: *mut Intent,
    pub sorts: *mut u32,
    pub capacity: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of ReorderParams"][::std::mem::size_of::<ReorderParams>() - 104usize];
    ["Alignment of ReorderParams"][::std::mem::align_of::<ReorderParams>() - 8usize];
    ["Offset of field: ReorderParams::tickets"]
        [::std::mem::offset_of!(ReorderParams, tickets) - 0usize];
    ["Offset of field: ReorderParams::starts"]
        [::std::mem::offset_of!(ReorderParams, starts) - 8usize];
    ["Offset of field: ReorderParams::members"]
        [::std::mem::offset_of!(ReorderParams, members) - 16usize];
    ["Offset of field: ReorderParams::spots"]
        [::std::mem::offset_of!(ReorderParams, spots) - 24usize];
    ["Offset of field: ReorderParams::velocities"]
        [::std::mem::offset_of!(ReorderParams, velocities) - 32usize];
    ["Offset of field: ReorderParams::radii"]
        [::std::mem::offset_of!(ReorderParams, radii) - 40usize];
    ["Offset of field: ReorderParams::intents"]
        [::std::mem::offset_of!(ReorderParams, intents) - 48usize];
    ["Offset of field: ReorderParams::sorted_spots"]
        [::std::mem::offset_of!(ReorderParams, sorted_spots) - 56usize];
    ["Offset of field: ReorderParams::sorted_velocities"]
        [::std::mem::offset_of!(ReorderParams, sorted_velocities) - 64usize];
    ["Offset of field: ReorderParams::sorted_radii"]
        [::std::mem::offset_of!(ReorderParams, sorted_radii) - 72usize];
    ["Offset of field: ReorderParams::sorted_intents"]
        [::std::mem::offset_of!(ReorderParams, sorted_intents) - 80usize];
    ["Offset of field: ReorderParams::sorts"]
        [::std::mem::offset_of!(ReorderParams, sorts) - 88usize];
    ["Offset of field: ReorderParams::capacity"]
        [::std::mem::offset_of!(ReorderParams, capacity) - 96usize];
};
#[doc = " Arguments of `crowd_step_equal` and `crowd_step_mixed`."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct StepParams {
    pub spots: *const Spot,
    pub radii: *const f32,
    pub intents: *const Intent,
    #[doc = " The first slot of each cell, then the number of people at the last sort."]
    pub starts: *const u32,
    pub edges: *const Edge,
    pub edge_starts: *const u32,
    pub edge_lists: *const u32,
    #[doc = " The number of sorts so far."]
    pub sorts: *const u32,
    pub next_spots: *mut Spot,
    #[doc = " In m/s."]
    pub velocities: *mut Vector,
    #[doc = " Columns of `capacity` entries, indexed by id."]
    pub log: *mut u32,
    pub law: Law,
    pub map: CellMap,
    pub edge_map: CellMap,
    pub cells: u32,
    pub capacity: u32,
    #[doc = " The cutoff, plus the distance that anybody can have moved since the last sort."]
    pub reach: i32,
    #[doc = " Steps between sorts."]
    pub period: u32,
    #[doc = " Steps since the last sort."]
    pub age: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of StepParams"][::std::mem::size_of::<StepParams>() - 192usize];
    ["Alignment of StepParams"][::std::mem::align_of::<StepParams>() - 8usize];
    ["Offset of field: StepParams::spots"][::std::mem::offset_of!(StepParams, spots) - 0usize];
    ["Offset of field: StepParams::radii"][::std::mem::offset_of!(StepParams, radii) - 8usize];
    ["Offset of field: StepParams::intents"][::std::mem::offset_of!(StepParams, intents) - 16usize];
    ["Offset of field: StepParams::starts"][::std::mem::offset_of!(StepParams, starts) - 24usize];
    ["Offset of field: StepParams::edges"][::std::mem::offset_of!(StepParams, edges) - 32usize];
    ["Offset of field: StepParams::edge_starts"]
        [::std::mem::offset_of!(StepParams, edge_starts) - 40usize];
    ["Offset of field: StepParams::edge_lists"]
        [::std::mem::offset_of!(StepParams, edge_lists) - 48usize];
    ["Offset of field: StepParams::sorts"][::std::mem::offset_of!(StepParams, sorts) - 56usize];
    ["Offset of field: StepParams::next_spots"]
        [::std::mem::offset_of!(StepParams, next_spots) - 64usize];
    ["Offset of field: StepParams::velocities"]
        [::std::mem::offset_of!(StepParams, velocities) - 72usize];
    ["Offset of field: StepParams::log"][::std::mem::offset_of!(StepParams, log) - 80usize];
    ["Offset of field: StepParams::law"][::std::mem::offset_of!(StepParams, law) - 88usize];
    ["Offset of field: StepParams::map"][::std::mem::offset_of!(StepParams, map) - 140usize];
    ["Offset of field: StepParams::edge_map"]
        [::std::mem::offset_of!(StepParams, edge_map) - 156usize];
    ["Offset of field: StepParams::cells"][::std::mem::offset_of!(StepParams, cells) - 172usize];
    ["Offset of field: StepParams::capacity"]
        [::std::mem::offset_of!(StepParams, capacity) - 176usize];
    ["Offset of field: StepParams::reach"][::std::mem::offset_of!(StepParams, reach) - 180usize];
    ["Offset of field: StepParams::period"][::std::mem::offset_of!(StepParams, period) - 184usize];
    ["Offset of field: StepParams::age"][::std::mem::offset_of!(StepParams, age) - 188usize];
};
