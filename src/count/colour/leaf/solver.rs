//! The tuned value of a tile.
//!
//! ```text
//! drop the sets that fail the moment bound, and choose the heavy colour's join
//! for each panel of even column sets: index both colours
//!     for each slab of odd column sets:
//!         fill the matrix with the light colour's counts, by the dense join
//!         add up the heavy colour's counts against it
//! ```

use super::dense::{Dense, Fill, Layers, Pool, Sum};
use super::matrix::Matrix;
use super::phase::{Phase, PhaseListener};
use super::settings::{Join, JoinSettings};
use super::sparse::Sparse;
use crate::count::colour::family::Family;
use crate::count::colour::limits::Limits;
use crate::count::colour::prefix::PrefixJoin;
use crate::count::colour::side::Colour;
use crate::count::colour::v1::Tile;
use crate::count::{Stop, Stopped};
use crate::simd::Backend;

/// The buffers for a tile, kept from one to the next.
pub(super) struct Solver {
    family: Family,
    pool: Pool,
    light: Layers,
    heavy: Layers,
    dense: Dense,
    sparse: Sparse,
    /// For saturated cells, once there is one.
    wide: Option<PrefixJoin>,
    pub(super) matrix: Matrix,
    /// The join to use wherever it can be. Tests set it.
    pub(super) forced: Option<Join>,
    /// Matrix entries from this up are counted one by one. Tests lower it.
    pub(super) saturation: u16,
}

impl Default for Solver {
    fn default() -> Self {
        Self {
            family: Family::default(),
            pool: Pool::default(),
            light: Layers::default(),
            heavy: Layers::default(),
            dense: Dense::default(),
            sparse: Sparse::default(),
            wide: None,
            matrix: Matrix::default(),
            forced: None,
            saturation: u16::MAX,
        }
    }
}

impl Solver {
    /// The sum over the cells of `tile` of weight × black ways × white ways.
    pub(super) fn value<B: Backend>(
        &mut self,
        backend: B,
        tile: Tile,
        stop: &Stop,
    ) -> Result<u128, Stopped> {
        let Some(tile) = tile.trimmed() else { return Ok(0) };
        let settings = self.settings(backend, &tile, stop)?;
        let mut total = 0;
        for columns in tile.even_columns.chunks(settings.panel) {
            let panel = Tile { even_columns: columns.to_vec(), ..tile.clone() };
            let colours = settings.colours(&panel);
            total += self.panel(backend, &panel, &colours, &settings, &mut |_| {}, stop)?;
        }
        Ok(total)
    }

    /// The join and the sizes that suit `tile`.
    pub(super) fn settings<B: Backend>(
        &mut self,
        backend: B,
        tile: &Tile,
        stop: &Stop,
    ) -> Result<JoinSettings, Stopped> {
        JoinSettings::choose(backend, tile, self.forced, &mut self.family, stop)
    }

    /// Solves a tile that is one panel wide, over the row sets that the colours have.
    pub(super) fn panel<B: Backend>(
        &mut self,
        backend: B,
        tile: &Tile,
        [light, heavy]: &[Colour; 2],
        settings: &JoinSettings,
        enter: PhaseListener<'_>,
        stop: &Stop,
    ) -> Result<u128, Stopped> {
        enter(Phase::Indexing);
        self.pool.list(backend, &light.indexed, &mut self.family, stop)?;
        self.pool.cut(backend, &settings.light, &mut self.light, stop)?;
        if settings.join == Join::Dense {
            self.pool.list(backend, &heavy.indexed, &mut self.family, stop)?;
            self.pool.cut(backend, &settings.heavy, &mut self.heavy, stop)?;
        }

        let (mut weighted, mut saturated) = (0, 0);
        for start in (0..tile.odd_columns.len()).step_by(settings.slab) {
            enter(Phase::Streaming);
            let slab = start..tile.odd_columns.len().min(start + settings.slab);
            self.matrix.select(tile, slab.clone());
            let mut fill = Fill::new(&mut self.matrix, tile, light);
            self.dense.join(
                backend,
                &self.light,
                &light.streamed,
                slab.clone(),
                &mut fill,
                stop,
            )?;
            if fill.may_have_reached(self.saturation) {
                for cell in self.matrix.take_saturated(tile, self.saturation) {
                    saturated += self.one_cell(backend, &tile.only(cell), stop)?;
                }
            }
            weighted += match settings.join {
                Join::Dense => {
                    let mut sum = Sum::new(&self.matrix, heavy);
                    self.dense.join(backend, &self.heavy, &heavy.streamed, slab, &mut sum, stop)?;
                    sum.total
                }
                Join::Sparse(_) => {
                    self.sparse.join(backend, heavy, &settings.heavy, &self.matrix, enter, stop)?
                }
            };
        }
        Ok(weighted * u128::from(tile.factor) + saturated)
    }

    /// The value of a tile of one cell, in counters that are wide enough for any.
    #[cold]
    fn one_cell<B: Backend>(
        &mut self,
        backend: B,
        tile: &Tile,
        stop: &Stop,
    ) -> Result<u128, Stopped> {
        let join = self.wide.get_or_insert_with(|| PrefixJoin::new(Limits::default()));
        let mut value = tile.weight([0; 4]);
        for colour in tile.colours() {
            value *= u128::from(join.ways(backend, &colour, stop)?);
        }
        Ok(value)
    }
}
