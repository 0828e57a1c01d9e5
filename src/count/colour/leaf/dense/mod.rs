//! The dense join: a count for every cell, 512 cells at a time.
//!
//! ```text
//! for each streamed row set, and each stream of its groups:
//!     for each pattern: filter the stream
//!         for each layer with that pattern: fill the tables and sweep
//!     drain the counters
//! ```

mod bitsets;
mod counters;
mod layers;
mod pool;
mod sink;
mod stream;
mod sweep;

use std::ops::Range;

pub(super) use layers::Layers;
pub(super) use pool::Pool;
pub(super) use sink::{Fill, Place, Sink, Sum};

use self::counters::Counters;
use self::stream::{PROBE_LOOKUPS, Stream};
use self::sweep::Sweep;
use super::table::{Squares, Table, lookups};
use crate::count::colour::evenly;
use crate::count::colour::family::Family;
use crate::count::colour::side::Side;
use crate::count::{Stop, Stopped};
use crate::simd::Backend;

/// The most queens in a streamed placement.
pub(super) const MAX_STREAMED_QUEENS: u32 = 2 * PROBE_LOOKUPS as u32;

/// The most groups in a stream. More share the cost of a table; fewer keep the counters in L2.
const STREAM_GROUPS: usize = 256;

/// The buffers of the dense join.
#[derive(Default)]
pub(super) struct Dense {
    family: Family,
    stream: Stream,
    table: Table,
    /// By block of lanes.
    counters: Vec<Counters>,
}

impl Dense {
    /// Gives `sink` the number of peaceful pairs between each lane of `layers` and each group of
    /// `side` whose column set is in `slab`.
    pub(super) fn join<B: Backend>(
        &mut self,
        backend: B,
        layers: &Layers,
        side: &Side,
        slab: Range<usize>,
        sink: &mut impl Sink,
        stop: &Stop,
    ) -> Result<(), Stopped> {
        assert!(side.queens() <= MAX_STREAMED_QUEENS);
        self.counters.resize_with(layers.blocks(), Counters::default);
        let groups = evenly(slab.len(), STREAM_GROUPS);
        for (row_set, &rows) in side.rows.iter().enumerate() {
            self.family.select(side, rows);
            let streams = side.columns[slab.clone()].chunks(groups);
            for (column_set, column_sets) in (0..).step_by(groups).zip(streams) {
                self.stream.clear();
                for &columns in column_sets {
                    self.stream.push(backend, self.family.group(backend, columns));
                }
                self.stream.seal(backend);
                let origin = Place { row_set, column_set, block: 0 };
                self.join_stream(backend, layers, side, origin, sink, stop)?;
            }
        }
        Ok(())
    }

    /// `origin` is the place of the stream's first group.
    fn join_stream<B: Backend>(
        &mut self,
        backend: B,
        layers: &Layers,
        side: &Side,
        origin: Place,
        sink: &mut impl Sink,
        stop: &Stop,
    ) -> Result<(), Stopped> {
        for counters in &mut self.counters {
            counters.reset(self.stream.groups());
        }
        for alike in layers.by_pattern() {
            stop.check()?;
            let squares = Squares::new(side, side.rows[origin.row_set], alike[0].pattern);
            layers.leaf(&alike[0]).prefetch(side.n);
            self.stream.filter(backend, alike[0].pattern);
            for (at, layer) in alike.iter().enumerate() {
                self.table.fill(backend, layers.leaf(layer), &squares);
                if let Some(next) = alike.get(at + 1) {
                    layers.leaf(next).prefetch(side.n);
                }
                let counters = &mut self.counters[layer.block];
                let sweep = Sweep {
                    table: &self.table,
                    stream: &self.stream,
                    counters: &mut counters.by_group,
                    carries: &mut counters.carries,
                };
                sweep.run(backend, lookups(side.queens()));
                if counters.should_drain() {
                    counters.drain(backend, Place { block: layer.block, ..origin }, sink);
                }
            }
        }
        for (block, counters) in self.counters.iter_mut().enumerate() {
            counters.drain(backend, Place { block, ..origin }, sink);
        }
        Ok(())
    }
}
