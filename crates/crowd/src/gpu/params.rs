//! Kernel parameters and constants. `cargo xtask bindings` generates this from `params.h`.

#![allow(dead_code, missing_docs, non_camel_case_types, unreachable_pub, clippy::all)]

#[doc = " Threads per block of the step kernel."]
pub const STEP_BLOCK: u32 = 128;
#[doc = " Neighbours that a thread loads at once. What they read is padded by this many."]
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
#[doc = " A wall inside an exit. It hides people as a wall does, but its face does not repel and whoever\n reaches it has left, so that a shallow exit works."]
pub const EDGE_SILL: u32 = 1;
#[doc = " An edge of an exit."]
pub const EDGE_EXIT: u32 = 2;
#[doc = " A counting line."]
pub const EDGE_LINE: u32 = 3;
#[doc = " An open door, which does nothing."]
pub const EDGE_OPEN: u32 = 4;
#[doc = " A tile of a routing field is two to this power of squares wide."]
pub const TILE_BITS: u32 = 4;
#[doc = " Spreads the keys of tiles over their table."]
pub const TILE_HASH: u32 = 2654435761;
#[doc = " The length of a `Guide`'s direction."]
pub const GUIDE_UNIT: f32 = 127.0;
#[doc = " The `pace` of a `Guide` outside every speed zone."]
pub const FULL_PACE: u32 = 200;
#[doc = " Marks a square without a way out that is a mere nook between obstacles."]
pub const MARK_NOOK: u8 = 1;
#[doc = " Marks a square from which the route goes on at the same place on another floor."]
pub const MARK_LANDING: u8 = 2;
#[doc = " Both coordinates of somebody who has left: the lattice's corner, which is out of anybody's\n reach."]
pub const GONE: i32 = 0;
#[doc = " The desired speed of a leaver: somebody who has entered an exit, and walks straight on, through\n anything, until out of sight. Without them, the next in line would rush into an empty doorway."]
pub const LEAVER: f32 = -1.0;
#[doc = " How far short of where a route seems to end a leaver is felt, in metres."]
pub const LEAVER_SLACK: f32 = 0.25;
#[doc = " A leaver is not felt whose heading is within this many quarter turns of the opposite of one's\n own."]
pub const ONCOMING: f32 = 0.75;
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
#[doc = " The part of a person that neighbours do not see. A step changes it only to make a leaver."]
#[repr(C)]
#[repr(align(16))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Intent {
    #[doc = " A place. In a routed run, `x` is the index of a field and `y` the first step to walk in, or\n a leaver's last."]
    pub goal: Vector,
    #[doc = " In m/s, or `LEAVER`."]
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
    #[doc = " Which exit, line or door this belongs to."]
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
#[doc = " Which way to walk in one square of a routing field."]
#[repr(C)]
#[repr(align(8))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Guide {
    #[doc = " The cost of the remaining way in metres; infinite if there is none."]
    pub distance: f32,
    pub x: i8,
    pub y: i8,
    #[doc = " The share of the desired speed, out of `FULL_PACE`."]
    pub pace: u8,
    #[doc = " `MARK_NOOK`, `MARK_LANDING` or zero."]
    pub mark: u8,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Guide"][::std::mem::size_of::<Guide>() - 8usize];
    ["Alignment of Guide"][::std::mem::align_of::<Guide>() - 8usize];
    ["Offset of field: Guide::distance"][::std::mem::offset_of!(Guide, distance) - 0usize];
    ["Offset of field: Guide::x"][::std::mem::offset_of!(Guide, x) - 4usize];
    ["Offset of field: Guide::y"][::std::mem::offset_of!(Guide, y) - 5usize];
    ["Offset of field: Guide::pace"][::std::mem::offset_of!(Guide, pace) - 6usize];
    ["Offset of field: Guide::mark"][::std::mem::offset_of!(Guide, mark) - 7usize];
};
#[doc = " An entry of the open hash table of tiles."]
#[repr(C)]
#[repr(align(8))]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct TileEntry {
    #[doc = " The row in the high half and the column in the low half, or `NONE`."]
    pub key: u32,
    #[doc = " The tile's first square in a field."]
    pub first: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of TileEntry"][::std::mem::size_of::<TileEntry>() - 8usize];
    ["Alignment of TileEntry"][::std::mem::align_of::<TileEntry>() - 8usize];
    ["Offset of field: TileEntry::key"][::std::mem::offset_of!(TileEntry, key) - 0usize];
    ["Offset of field: TileEntry::first"][::std::mem::offset_of!(TileEntry, first) - 4usize];
};
#[doc = " Routing fields, one after another."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct RoutesView {
    pub guides: *const Guide,
    pub tiles: *const TileEntry,
    #[doc = " Squares per field; zero if people walk straight to their goals."]
    pub squares: u32,
    #[doc = " A square is two to this power of lattice units wide."]
    pub square_shift: u32,
    #[doc = " The table has `2^(32 - hash_shift)` entries."]
    pub hash_shift: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of RoutesView"][::std::mem::size_of::<RoutesView>() - 32usize];
    ["Alignment of RoutesView"][::std::mem::align_of::<RoutesView>() - 8usize];
    ["Offset of field: RoutesView::guides"][::std::mem::offset_of!(RoutesView, guides) - 0usize];
    ["Offset of field: RoutesView::tiles"][::std::mem::offset_of!(RoutesView, tiles) - 8usize];
    ["Offset of field: RoutesView::squares"][::std::mem::offset_of!(RoutesView, squares) - 16usize];
    ["Offset of field: RoutesView::square_shift"]
        [::std::mem::offset_of!(RoutesView, square_shift) - 20usize];
    ["Offset of field: RoutesView::hash_shift"]
        [::std::mem::offset_of!(RoutesView, hash_shift) - 24usize];
};
#[doc = " A repulsion of `strength * 2^(decay * overlap)`, out to a distance."]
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
#[doc = " What only the social force model needs. Its repulsions are in m/s^2."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Inertia {
    #[doc = " One over the relaxation time, in 1/s."]
    pub relaxation_rate: f32,
    #[doc = " In m/s^2."]
    pub max_acceleration: f32,
    #[doc = " The acceleration per unit of overlap."]
    pub stiffness: f32,
    #[doc = " The rate at which sliding slows, per unit of overlap."]
    pub friction: f32,
    #[doc = " The limit of that rate, so that friction never reverses the sliding."]
    pub max_friction: f32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Inertia"][::std::mem::size_of::<Inertia>() - 20usize];
    ["Alignment of Inertia"][::std::mem::align_of::<Inertia>() - 4usize];
    ["Offset of field: Inertia::relaxation_rate"]
        [::std::mem::offset_of!(Inertia, relaxation_rate) - 0usize];
    ["Offset of field: Inertia::max_acceleration"]
        [::std::mem::offset_of!(Inertia, max_acceleration) - 4usize];
    ["Offset of field: Inertia::stiffness"][::std::mem::offset_of!(Inertia, stiffness) - 8usize];
    ["Offset of field: Inertia::friction"][::std::mem::offset_of!(Inertia, friction) - 12usize];
    ["Offset of field: Inertia::max_friction"]
        [::std::mem::offset_of!(Inertia, max_friction) - 16usize];
};
#[doc = " What only the collision-free speed model needs."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Headway {
    #[doc = " The speed per unit of free distance ahead."]
    pub rate: f32,
    #[doc = " Somebody ahead is in the way within this share of the distance kept from them, sideways."]
    pub lane: f32,
    #[doc = " The share of the speed at which a person backs away."]
    pub retreat: f32,
    #[doc = " The share of the sum of the radii that is kept from those who must give way."]
    pub squeeze: f32,
    #[doc = " Those who must give way always seem at least this far off, so that they stop nobody for\n good."]
    pub creep: f32,
    #[doc = " The part of the repulsion from ahead that turns a person to the right."]
    pub sidestep: f32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Headway"][::std::mem::size_of::<Headway>() - 24usize];
    ["Alignment of Headway"][::std::mem::align_of::<Headway>() - 4usize];
    ["Offset of field: Headway::rate"][::std::mem::offset_of!(Headway, rate) - 0usize];
    ["Offset of field: Headway::lane"][::std::mem::offset_of!(Headway, lane) - 4usize];
    ["Offset of field: Headway::retreat"][::std::mem::offset_of!(Headway, retreat) - 8usize];
    ["Offset of field: Headway::squeeze"][::std::mem::offset_of!(Headway, squeeze) - 12usize];
    ["Offset of field: Headway::creep"][::std::mem::offset_of!(Headway, creep) - 16usize];
    ["Offset of field: Headway::sidestep"][::std::mem::offset_of!(Headway, sidestep) - 20usize];
};
#[doc = " The model, in the form that the inner loops use."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Law {
    pub people: Repulsion,
    pub walls: Repulsion,
    pub inertia: Inertia,
    pub headway: Headway,
    #[doc = " In m/s."]
    pub max_speed: f32,
    #[doc = " In s."]
    pub time_step: f32,
    #[doc = " The length of a step at 1 m/s."]
    pub travel: f32,
    #[doc = " The length of a metre."]
    pub metre: f32,
    #[doc = " The distance from the goal at which people start to slow down."]
    pub arrival: f32,
    #[doc = " No move may bring a person's centre closer to a wall than this."]
    pub wall_margin: f32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Law"][::std::mem::size_of::<Law>() - 92usize];
    ["Alignment of Law"][::std::mem::align_of::<Law>() - 4usize];
    ["Offset of field: Law::people"][::std::mem::offset_of!(Law, people) - 0usize];
    ["Offset of field: Law::walls"][::std::mem::offset_of!(Law, walls) - 12usize];
    ["Offset of field: Law::inertia"][::std::mem::offset_of!(Law, inertia) - 24usize];
    ["Offset of field: Law::headway"][::std::mem::offset_of!(Law, headway) - 44usize];
    ["Offset of field: Law::max_speed"][::std::mem::offset_of!(Law, max_speed) - 68usize];
    ["Offset of field: Law::time_step"][::std::mem::offset_of!(Law, time_step) - 72usize];
    ["Offset of field: Law::travel"][::std::mem::offset_of!(Law, travel) - 76usize];
    ["Offset of field: Law::metre"][::std::mem::offset_of!(Law, metre) - 80usize];
    ["Offset of field: Law::arrival"][::std::mem::offset_of!(Law, arrival) - 84usize];
    ["Offset of field: Law::wall_margin"][::std::mem::offset_of!(Law, wall_margin) - 88usize];
};
#[doc = " Runs that share the arrays. Each has its own range of ids and of cells."]
#[repr(C)]
#[derive(Debug, Copy, Clone, PartialEq, bytemuck :: Pod, bytemuck :: Zeroable)]
pub struct Members {
    pub people_each: u32,
    pub cells_each: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of Members"][::std::mem::size_of::<Members>() - 8usize];
    ["Alignment of Members"][::std::mem::align_of::<Members>() - 4usize];
    ["Offset of field: Members::people_each"]
        [::std::mem::offset_of!(Members, people_each) - 0usize];
    ["Offset of field: Members::cells_each"][::std::mem::offset_of!(Members, cells_each) - 4usize];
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
    pub intents: *const Intent,
    pub starts: *const u32,
    pub counts: *mut u32,
    pub tickets: *mut Ticket,
    pub map: CellMap,
    pub members: Members,
    pub cells: u32,
    pub capacity: u32,
}
#[allow(clippy::unnecessary_operation, clippy::identity_op)]
const _: () = {
    ["Size of CountParams"][::std::mem::size_of::<CountParams>() - 72usize];
    ["Alignment of CountParams"][::std::mem::align_of::<CountParams>() - 8usize];
    ["Offset of field: CountParams::spots"][::std::mem::offset_of!(CountParams, spots) - 0usize];
    ["Offset of field: CountParams::intents"]
        [::std::mem::offset_of!(CountParams, intents) - 8usize];
    ["Offset of field: CountParams::starts"][::std::mem::offset_of!(CountParams, starts) - 16usize];
    ["Offset of field: CountParams::counts"][::std::mem::offset_of!(CountParams, counts) - 24usize];
    ["Offset of field: CountParams::tickets"]
        [::std::mem::offset_of!(CountParams, tickets) - 32usize];
    ["Offset of field: CountParams::map"][::std::mem::offset_of!(CountParams, map) - 40usize];
    ["Offset of field: CountParams::members"]
        [::std::mem::offset_of!(CountParams, members) - 56usize];
    ["Offset of field: CountParams::cells"][::std::mem::offset_of!(CountParams, cells) - 64usize];
    ["Offset of field: CountParams::capacity"]
        [::std::mem::offset_of!(CountParams, capacity) - 68usize];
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
#[doc = " Arguments of `crowd_rank` and of the `crowd_step` kernels."]
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct StepParams {
    pub spots: *const Spot,
    pub radii: *const f32,
    pub intents: *mut Intent,
    #[doc = " The first slot of each cell, then the number of people at the last sort."]
    pub starts: *const u32,
    pub edges: *const Edge,
    pub edge_starts: *const u32,
    pub edge_lists: *const u32,
    #[doc = " The number of sorts so far."]
    pub sorts: *const u32,
    #[doc = " In m/s. Only a model that reads its neighbours' velocities needs the next ones elsewhere."]
    pub velocities: *const Vector,
    pub next_velocities: *mut Vector,
    pub next_spots: *mut Spot,
    #[doc = " Each person's remaining way at the last sort; for a leaver, `LEAVER` minus their heading in\n quarter turns. The lower has the right of way."]
    pub ranks: *mut f32,
    #[doc = " Columns of `capacity` entries, indexed by id."]
    pub log: *mut u32,
    pub routes: RoutesView,
    pub law: Law,
    pub members: Members,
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
    ["Size of StepParams"][::std::mem::size_of::<StepParams>() - 288usize];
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
    ["Offset of field: StepParams::velocities"]
        [::std::mem::offset_of!(StepParams, velocities) - 64usize];
    ["Offset of field: StepParams::next_velocities"]
        [::std::mem::offset_of!(StepParams, next_velocities) - 72usize];
    ["Offset of field: StepParams::next_spots"]
        [::std::mem::offset_of!(StepParams, next_spots) - 80usize];
    ["Offset of field: StepParams::ranks"][::std::mem::offset_of!(StepParams, ranks) - 88usize];
    ["Offset of field: StepParams::log"][::std::mem::offset_of!(StepParams, log) - 96usize];
    ["Offset of field: StepParams::routes"][::std::mem::offset_of!(StepParams, routes) - 104usize];
    ["Offset of field: StepParams::law"][::std::mem::offset_of!(StepParams, law) - 136usize];
    ["Offset of field: StepParams::members"]
        [::std::mem::offset_of!(StepParams, members) - 228usize];
    ["Offset of field: StepParams::map"][::std::mem::offset_of!(StepParams, map) - 236usize];
    ["Offset of field: StepParams::edge_map"]
        [::std::mem::offset_of!(StepParams, edge_map) - 252usize];
    ["Offset of field: StepParams::cells"][::std::mem::offset_of!(StepParams, cells) - 268usize];
    ["Offset of field: StepParams::capacity"]
        [::std::mem::offset_of!(StepParams, capacity) - 272usize];
    ["Offset of field: StepParams::reach"][::std::mem::offset_of!(StepParams, reach) - 276usize];
    ["Offset of field: StepParams::period"][::std::mem::offset_of!(StepParams, period) - 280usize];
    ["Offset of field: StepParams::age"][::std::mem::offset_of!(StepParams, age) - 284usize];
};
