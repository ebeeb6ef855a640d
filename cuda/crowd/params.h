// Data shared by the kernels and the Rust code. Lengths are in lattice units unless stated.
#pragma once

#include <stdint.h>

/// Threads per block of the step kernel.
constexpr uint32_t STEP_BLOCK = 128;
/// Neighbours that a thread loads at once. What they read is padded by this many.
constexpr uint32_t PAIR_BATCH = 4;

/// An empty entry of the log, or the cell of a slot that holds nobody.
constexpr uint32_t NONE = 0xffffffff;

/// Column of the log: the step in which a person left.
constexpr uint32_t LOG_DEPARTURE = 0;
/// Column of the log: the exit that a person took.
constexpr uint32_t LOG_EXIT = 1;
/// First of the log's columns that hold, for each line, the step of a person's first crossing.
constexpr uint32_t LOG_LINES = 2;

/// An edge that repels and cannot be crossed.
constexpr uint32_t EDGE_WALL = 0;
/// A wall inside an exit. It hides people as a wall does, but its face does not repel and whoever
/// reaches it has left, so that a shallow exit works.
constexpr uint32_t EDGE_SILL = 1;
/// An edge of an exit.
constexpr uint32_t EDGE_EXIT = 2;
/// A counting line.
constexpr uint32_t EDGE_LINE = 3;
/// An open door, which does nothing.
constexpr uint32_t EDGE_OPEN = 4;

/// A tile of a routing field is two to this power of squares wide.
constexpr uint32_t TILE_BITS = 4;
/// Spreads the keys of tiles over their table.
constexpr uint32_t TILE_HASH = 0x9e3779b1;
/// The length of a `Guide`'s direction.
constexpr float GUIDE_UNIT = 127.0f;
/// The `pace` of a `Guide` outside every speed zone.
constexpr uint32_t FULL_PACE = 200;
/// Marks a square without a way out that is a mere nook between obstacles.
constexpr uint8_t MARK_NOOK = 1;
/// Marks a square from which the route goes on at the same place on another floor.
constexpr uint8_t MARK_LANDING = 2;

/// Both coordinates of somebody who has left: the lattice's corner, which is out of anybody's
/// reach.
constexpr int32_t GONE = 0;

/// The desired speed of a leaver: somebody who has entered an exit, and walks straight on, through
/// anything, until out of sight. Without them, the next in line would rush into an empty doorway.
constexpr float LEAVER = -1.0f;
/// How far short of where a route seems to end a leaver is felt, in metres.
constexpr float LEAVER_SLACK = 0.25f;
/// A leaver is not felt whose heading is within this many quarter turns of the opposite of one's
/// own.
constexpr float ONCOMING = 0.75f;

/// A point of the lattice. Within a plan, both coordinates are positive.
struct alignas(8) Spot {
    int32_t x;
    int32_t y;
};

/// A displacement, velocity or acceleration.
struct alignas(8) Vector {
    float x;
    float y;
};

/// The part of a person that neighbours do not see. A step changes it only to make a leaver.
struct alignas(16) Intent {
    /// A place. In a routed run, `x` is the index of a field and `y` the first step to walk in, or
    /// a leaver's last.
    Vector goal;
    /// In m/s, or `LEAVER`.
    float desired_speed;
    uint32_t id;
};

/// A segment from `a` to `b`. People are to the left of walls and of exit edges.
struct alignas(16) Edge {
    Spot a;
    Spot b;
    /// The direction of the wall that ends at `a` if the corner juts out, else `b - a`.
    Vector before;
    uint32_t kind;
    /// Which exit, line or door this belongs to.
    uint32_t owner;
};

/// Maps a spot to the cell `((row * stride) & mask) + column`, so a row's cells are consecutive.
struct CellMap {
    uint32_t row_shift;
    uint32_t column_shift;
    uint32_t stride;
    uint32_t mask;
};

/// Which way to walk in one square of a routing field.
struct alignas(8) Guide {
    /// The cost of the remaining way in metres; infinite if there is none.
    float distance;
    int8_t x;
    int8_t y;
    /// The share of the desired speed, out of `FULL_PACE`.
    uint8_t pace;
    /// `MARK_NOOK`, `MARK_LANDING` or zero.
    uint8_t mark;
};

/// An entry of the open hash table of tiles.
struct alignas(8) TileEntry {
    /// The row in the high half and the column in the low half, or `NONE`.
    uint32_t key;
    /// The tile's first square in a field.
    uint32_t first;
};

/// Routing fields, one after another.
struct RoutesView {
    const Guide* guides;
    const TileEntry* tiles;
    /// Squares per field; zero if people walk straight to their goals.
    uint32_t squares;
    /// A square is two to this power of lattice units wide.
    uint32_t square_shift;
    /// The table has `2^(32 - hash_shift)` entries.
    uint32_t hash_shift;
};

/// A repulsion of `strength * 2^(decay * overlap)`, out to a distance.
struct Repulsion {
    float strength;
    float decay;
    float cutoff_squared;
};

/// What only the social force model needs. Its repulsions are in m/s^2.
struct Inertia {
    /// One over the relaxation time, in 1/s.
    float relaxation_rate;
    /// In m/s^2.
    float max_acceleration;
    /// The acceleration per unit of overlap.
    float stiffness;
    /// The rate at which sliding slows, per unit of overlap.
    float friction;
    /// The limit of that rate, so that friction never reverses the sliding.
    float max_friction;
};

/// What only the collision-free speed model needs.
struct Headway {
    /// The speed per unit of free distance ahead.
    float rate;
    /// Somebody ahead is in the way within this share of the distance kept from them, sideways.
    float lane;
    /// The share of the speed at which a person backs away.
    float retreat;
    /// The share of the sum of the radii that is kept from those who must give way.
    float squeeze;
    /// Those who must give way always seem at least this far off, so that they stop nobody for
    /// good.
    float creep;
    /// The part of the repulsion from ahead that turns a person to the right.
    float sidestep;
};

/// The model, in the form that the inner loops use.
struct Law {
    Repulsion people;
    Repulsion walls;
    Inertia inertia;
    Headway headway;
    /// In m/s.
    float max_speed;
    /// In s.
    float time_step;
    /// The length of a step at 1 m/s.
    float travel;
    /// The length of a metre.
    float metre;
    /// The distance from the goal at which people start to slow down.
    float arrival;
    /// No move may bring a person's centre closer to a wall than this.
    float wall_margin;
};

/// Runs that share the arrays. Each has its own range of ids and of cells.
struct Members {
    uint32_t people_each;
    uint32_t cells_each;
};

/// Where a person goes in the sort.
struct alignas(8) Ticket {
    uint32_t cell;
    /// The order of arrival in the cell, which differs from run to run.
    uint32_t place;
};

/// Arguments of `crowd_count`.
struct CountParams {
    const Spot* spots;
    const Intent* intents;
    const uint32_t* starts;
    uint32_t* counts;
    Ticket* tickets;
    CellMap map;
    Members members;
    uint32_t cells;
    uint32_t capacity;
};

/// Arguments of `crowd_scatter`.
struct ScatterParams {
    const Ticket* tickets;
    const uint32_t* starts;
    uint32_t* counts;
    uint32_t* members;
    uint32_t capacity;
};

/// Arguments of `crowd_reorder`.
struct ReorderParams {
    const Ticket* tickets;
    const uint32_t* starts;
    const uint32_t* members;
    const Spot* spots;
    const Vector* velocities;
    const float* radii;
    const Intent* intents;
    Spot* sorted_spots;
    Vector* sorted_velocities;
    float* sorted_radii;
    Intent* sorted_intents;
    uint32_t* sorts;
    uint32_t capacity;
};

/// Arguments of `crowd_rank` and of the `crowd_step` kernels.
struct StepParams {
    const Spot* spots;
    const float* radii;
    Intent* intents;
    /// The first slot of each cell, then the number of people at the last sort.
    const uint32_t* starts;
    const Edge* edges;
    const uint32_t* edge_starts;
    const uint32_t* edge_lists;
    /// The number of sorts so far.
    const uint32_t* sorts;
    /// In m/s. Only a model that reads its neighbours' velocities needs the next ones elsewhere.
    const Vector* velocities;
    Vector* next_velocities;
    Spot* next_spots;
    /// Each person's remaining way at the last sort; for a leaver, `LEAVER` minus their heading in
    /// quarter turns. The lower has the right of way.
    float* ranks;
    /// Columns of `capacity` entries, indexed by id.
    uint32_t* log;
    RoutesView routes;
    Law law;
    Members members;
    CellMap map;
    CellMap edge_map;
    uint32_t cells;
    uint32_t capacity;
    /// The cutoff, plus the distance that anybody can have moved since the last sort.
    int32_t reach;
    /// Steps between sorts.
    uint32_t period;
    /// Steps since the last sort.
    uint32_t age;
};
