// Data shared by the kernels and the Rust code. Lengths are in lattice units unless stated.
#pragma once

#include <stdint.h>

/// Threads per block of the step kernel.
constexpr uint32_t STEP_BLOCK = 128;
/// Neighbours that a thread loads at once. Spots and radii are padded by this many.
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
/// A wall inside an exit. Its face does not repel, so that a shallow exit can be reached.
constexpr uint32_t EDGE_DOOR = 1;
/// An edge of an exit.
constexpr uint32_t EDGE_EXIT = 2;
/// A counting line.
constexpr uint32_t EDGE_LINE = 3;

/// Both coordinates of somebody who has left: the lattice's corner, which is out of anybody's
/// reach.
constexpr int32_t GONE = 0;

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

/// The part of a person that steps neither change nor show to neighbours.
struct alignas(16) Intent {
    Vector goal;
    /// In m/s.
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
    /// Which exit or line this belongs to.
    uint32_t owner;
};

/// Maps a spot to the cell `((row * stride) & mask) + column`, so a row's cells are consecutive.
struct CellMap {
    uint32_t row_shift;
    uint32_t column_shift;
    uint32_t stride;
    uint32_t mask;
};

/// A repulsion of `strength * 2^(decay * overlap)` m/s^2, out to a distance.
struct Repulsion {
    float strength;
    float decay;
    float cutoff_squared;
};

/// The social force model, in the form that the inner loops use.
struct Law {
    Repulsion people;
    Repulsion walls;
    /// One over the relaxation time, in 1/s.
    float relaxation_rate;
    /// In m/s^2.
    float max_acceleration;
    /// In m/s.
    float max_speed;
    /// In s.
    float time_step;
    /// The length of a step at 1 m/s.
    float travel;
    /// The distance from the goal at which people start to slow down.
    float arrival;
    /// No move may bring a person's centre closer to a wall than this.
    float wall_margin;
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
    const uint32_t* starts;
    uint32_t* counts;
    Ticket* tickets;
    CellMap map;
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

/// Arguments of `crowd_step_equal` and `crowd_step_mixed`.
struct StepParams {
    const Spot* spots;
    const float* radii;
    const Intent* intents;
    /// The first slot of each cell, then the number of people at the last sort.
    const uint32_t* starts;
    const Edge* edges;
    const uint32_t* edge_starts;
    const uint32_t* edge_lists;
    /// The number of sorts so far.
    const uint32_t* sorts;
    Spot* next_spots;
    /// In m/s.
    Vector* velocities;
    /// Columns of `capacity` entries, indexed by id.
    uint32_t* log;
    Law law;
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
