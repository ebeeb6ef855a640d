//! The squares of a routing field. Only tiles that meet the walkable area are kept.

use geo::{Coord, Rect};

use crate::Plan;
use crate::edges::cover;
use crate::error::{Result, check_size};
use crate::gpu::params::{NONE, Spot, TILE_BITS, TILE_HASH, TileEntry};
use crate::lattice::Lattice;

/// A square is two to the minus this metres wide.
const SQUARE_BITS: u32 = 3;
/// In metres.
pub(super) const SQUARE: f64 = 1.0 / (1 << SQUARE_BITS) as f64;
/// Squares along a tile.
pub(super) const SIDE: usize = 1 << TILE_BITS;
pub(super) const TILE: usize = SIDE * SIDE;
/// In square metres.
const MAX_AREA: usize = 4_000_000;

pub(crate) struct Tiles {
    lattice: Lattice,
    /// Each tile's row in the high half and column in the low half, ascending.
    keys: Vec<u32>,
    /// The first square of the tiles to the west, east, south and north, or `NONE`.
    around: Vec<[u32; 4]>,
    pub(crate) table: Vec<TileEntry>,
    pub(crate) square_shift: u32,
    pub(crate) hash_shift: u32,
}

impl Tiles {
    pub(crate) fn new(plan: &Plan) -> Result<Self> {
        let size = plan.walkable().size() as usize;
        check_size("the walkable area in m² (is the plan in metres?)", size, MAX_AREA)?;
        let lattice = plan.lattice();
        let square_shift = lattice.scale().log2() as u32 - SQUARE_BITS;
        let tile_shift = square_shift + TILE_BITS;
        let key = |at: Spot| ((at.y >> tile_shift) << 16 | at.x >> tile_shift) as u32;
        let mut keys: Vec<u32> = geo::LinesIter::lines_iter(&plan.walkable().polygons)
            .flat_map(|wall| {
                cover([wall.start, wall.end].map(|end| lattice.spot(end)), lattice.scale(), 0.01)
            })
            .map(key)
            .collect();
        keys.sort_unstable();
        keys.dedup();
        let mut tiles = Self {
            lattice,
            keys: Vec::new(),
            around: Vec::new(),
            table: Vec::new(),
            square_shift,
            hash_shift: 0,
        };

        // The tiles between two that hold walls are all inside or all outside.
        let is_inside = |key: u32| plan.floor.contains(tiles.corner(key).into());
        let gaps = keys.windows(2).filter(|pair| pair[0] >> 16 == pair[1] >> 16);
        let gaps = gaps
            .map(|pair| pair[0] + 1..pair[1])
            .filter(|gap| !gap.is_empty() && is_inside(gap.start));
        let inner: Vec<u32> = gaps.flatten().collect();
        keys.extend(inner);
        keys.sort_unstable();

        let entries = (2 * keys.len()).next_power_of_two();
        tiles.hash_shift = 32 - entries.ilog2();
        tiles.table = vec![TileEntry { key: NONE, first: 0 }; entries];
        for (index, &key) in keys.iter().enumerate() {
            let entry = tiles.entry(key);
            tiles.table[entry] = TileEntry { key, first: (index * TILE) as u32 };
        }
        let first = |key| tiles.first(key).map_or(NONE, |first| first as u32);
        tiles.around = keys
            .iter()
            .map(|key| [key - 1, key + 1, key - (1 << 16), key + (1 << 16)].map(first))
            .collect();
        Ok(Self { keys, ..tiles })
    }

    #[inline(always)]
    pub(crate) fn squares(&self) -> usize {
        self.keys.len() * TILE
    }

    /// Where the table has the key, or would put it.
    #[inline(always)]
    fn entry(&self, key: u32) -> usize {
        let mut index = (key.wrapping_mul(TILE_HASH) >> self.hash_shift) as usize;
        while self.table[index].key != key && self.table[index].key != NONE {
            index = (index + 1) & (self.table.len() - 1);
        }
        index
    }

    #[inline(always)]
    fn first(&self, key: u32) -> Option<usize> {
        let entry = self.table[self.entry(key)];
        (entry.key == key).then_some(entry.first as usize)
    }

    #[inline(always)]
    pub(crate) fn square_at(&self, at: Spot) -> Option<usize> {
        let (x, y) = ((at.x >> self.square_shift) as usize, (at.y >> self.square_shift) as usize);
        Some(self.first((((y / SIDE) << 16) | (x / SIDE)) as u32)? + y % SIDE * SIDE + x % SIDE)
    }

    pub(crate) fn square_of(&self, point: Coord) -> Option<usize> {
        self.square_at(self.lattice.spot(point))
    }

    /// The squares to the west, east, south and north.
    #[inline(always)]
    pub(super) fn neighbours(&self, square: usize) -> [Option<usize>; 4] {
        let (x, y, within) = (square % SIDE, square % TILE / SIDE, square % TILE);
        let beyond = |way: usize, within: usize| {
            let first = self.around[square / TILE][way];
            (first != NONE).then_some(first as usize + within)
        };
        [
            if x > 0 { Some(square - 1) } else { beyond(0, within + SIDE - 1) },
            if x < SIDE - 1 { Some(square + 1) } else { beyond(1, within + 1 - SIDE) },
            if y > 0 { Some(square - SIDE) } else { beyond(2, within + TILE - SIDE) },
            if y < SIDE - 1 { Some(square + SIDE) } else { beyond(3, x) },
        ]
    }

    fn corner(&self, key: u32) -> Coord {
        let units = |tile: u32| (tile << (self.square_shift + TILE_BITS)) as i32;
        self.lattice.point(Spot { x: units(key & 0xffff), y: units(key >> 16) }).into()
    }

    pub(super) fn bounds(&self, tile: usize) -> Rect {
        let (corner, width) = (self.corner(self.keys[tile]), SIDE as f64 * SQUARE);
        Rect::new(corner, corner + Coord { x: width, y: width })
    }

    pub(crate) fn centre(&self, square: usize) -> Coord {
        let [x, y] = [square % SIDE, square % TILE / SIDE].map(|k| (k as f64 + 0.5) * SQUARE);
        self.corner(self.keys[square / TILE]) + Coord { x, y }
    }

    /// The squares of all tiles that meet `bounds`.
    pub(super) fn squares_in(&self, bounds: Rect) -> impl Iterator<Item = usize> {
        let [low, high] = [bounds.min(), bounds.max()].map(|corner| {
            let at = self.lattice.spot(corner);
            [at.x, at.y].map(|units| (units >> (self.square_shift + TILE_BITS)) as u32)
        });
        (low[1]..=high[1]).flat_map(move |row| {
            let before =
                |column: u32| TILE * self.keys.partition_point(|&key| key < (row << 16) + column);
            before(low[0])..before(high[0] + 1)
        })
    }
}
