//! Which versions of a phase to emit, and how many lanes each has.

use cuda2wasm_format::abi::WARP_SIZE;
use cuda2wasm_ir::{Axis, Op, Special};
use cuda2wasm_opt::threads::Phase;

use super::cost::Pressure;
use super::rows::Pairing;
use super::version::{Assumes, Premises, Scale, Version};
use super::{Source, cost};

/// Up to this many instructions and without a loop, a step's overhead counts more than its lanes.
const LIGHT: usize = 120;
/// Up to this many, a phase may have versions for several rows at once and for known scales.
const MODEST: usize = 300;
/// Past this many, a version without masks is not worth its size.
const HEAVY: usize = 1200;

/// With up to this many instructions for each field of a record that it loads, a phase only streams.
const PER_FIELD: u32 = 10;

pub struct Strategy<'a> {
    pub order: Order<'a>,
    /// The version that assumes nothing, if a launch can need it.
    pub general: Option<Version<'a>>,
    /// Whether the phase tells the block's rows apart.
    pub has_rows: bool,
}

/// How steps cover a block.
pub enum Order<'a> {
    /// In the first of these ways whose scale the launch has.
    Rows(Vec<Rows<'a>>),
    /// Each step is one warp.
    Warps(Version<'a>),
}

/// The steps along a row, each taken for as long as it fits.
pub struct Rows<'a> {
    pub version: Version<'a>,
    /// The lanes of a step that takes several rows at once.
    pub pairs: Option<(Pairing, u32)>,
    /// The lanes of full steps, in falling order.
    pub full: Vec<u32>,
    pub rest: Rest<'a>,
}

/// How the threads that fill no step are run.
pub enum Rest<'a> {
    /// In steps of this many lanes, under a mask.
    Masked(u32),
    OneByOne(Version<'a>),
}

impl<'a> Strategy<'a> {
    pub fn choose(source: &Source, phase: &'a Phase) -> Self {
        let has = |test: fn(Op) -> bool| phase.body.contains(&|inst| test(inst.op));
        let version = |assumes: Assumes| Version::new(source, phase, assumes.into());
        let has_rows = has(|op| matches!(op, Op::Special(Special::ThreadIdx(_))));
        if has(Op::involves_warp) {
            let order = Order::Warps(version(Assumes::WholeWarps));
            return Self { order, general: Some(version(Assumes::Nothing)), has_rows };
        }
        let traits = Traits {
            size: phase.body.size() + phase.loads.len() + phase.stores.len(),
            loops: has(|op| op == Op::Loop),
            uses_y: has(|op| op == Op::Special(Special::ThreadIdx(Axis::Y))),
        };
        let assumes = if traits.is_light() { Assumes::Comparisons } else { Assumes::Guards };
        let plain = version(assumes);
        if cost::prefers_one_thread(source, &phase.body, &plain.shapes) {
            let rest = Rest::OneByOne(version(Assumes::Alone));
            let rows = Rows { version: plain, pairs: None, full: Vec::new(), rest };
            return Self { order: Order::Rows(vec![rows]), general: None, has_rows };
        }
        let scale = plain.likely_scale(source, phase).filter(|_| traits.size <= MODEST);
        let scaled =
            scale.into_iter().flat_map(|factor| [1, 2].map(|value| Scale { factor, value }));
        let premises = Premises::from(assumes);
        let scaled = scaled.map(|scale| Premises { scale: Some(scale), ..premises });
        let way = |premises| traits.rows(source, phase, Version::new(source, phase, premises));
        let mut ways: Vec<Rows> = scaled.map(way).collect();
        // The last divisor of a chain is the likeliest to be small, and a row's own needs no runs.
        let fewer = plain.divisions.checked_sub(1).filter(|&fewer| fewer > 0 || traits.uses_y);
        let fewer = fewer.filter(|_| traits.size <= MODEST && scale.is_none());
        ways.push(match scale {
            Some(_) => {
                Rows { version: plain, pairs: None, full: Vec::new(), rest: Rest::Masked(8) }
            }
            None => traits.rows(source, phase, plain),
        });
        ways.extend(fewer.map(|divisions| way(Premises { divisions, ..premises })));
        let needs_general = ways.iter().any(|rows| {
            !rows.version.divisors.is_empty()
                || traits.uses_y && matches!(rows.rest, Rest::Masked(5..))
        });
        Self {
            order: Order::Rows(ways),
            general: needs_general.then(|| version(Assumes::Nothing)),
            has_rows,
        }
    }

    /// The version that an ordinary launch runs, and the most threads that run at a time in it.
    pub fn usual(&self) -> (&Version<'a>, u32) {
        let rows = match &self.order {
            Order::Warps(version) => return (version, WARP_SIZE),
            Order::Rows(ways) => &ways[0],
        };
        match (&rows.pairs, rows.full.first(), &rows.rest) {
            (Some((pairing, width)), ..) if pairing.side_by_side => {
                (&rows.version, pairing.rows as u32 * width)
            }
            (_, Some(&width), _) | (.., &Rest::Masked(width)) => (&rows.version, width),
            (.., Rest::OneByOne(version)) => (version, 1),
        }
    }
}

/// What a phase is like, in any version.
struct Traits {
    size: usize,
    loops: bool,
    uses_y: bool,
}

impl Traits {
    fn is_light(&self) -> bool {
        self.size <= LIGHT && !self.loops
    }

    fn rows<'a>(&self, source: &Source, phase: &'a Phase, version: Version<'a>) -> Rows<'a> {
        // More vectors in a step hide latency and share scalar work, until they outnumber the registers.
        let Pressure { registers, tile, straggles, shared_loads, sifts, gathers, fields, live } =
            Pressure::of(source, &phase.body, &version.shapes);
        let width = match (registers, self.size) {
            // An engine makes all of a step's loads first, and short arithmetic has no latency to hide.
            _ if self.is_light() && self.size as u32 <= PER_FIELD * fields => 4,
            // So many values live in memory at any width.
            (16.., ..=HEAVY) if shared_loads >= 8 && gathers == 0 => 16,
            // A sum that is spilled sets the pace of its loop.
            _ if tile > 7 => 4,
            (_, ..=HEAVY) if tile > 3 => 8,
            (4..=8, ..=HEAVY) if straggles => 8,
            (..=5, ..=400) if gathers < 3 && !sifts && live <= 9 => 16,

            (..=8, ..=HEAVY) => 8,
            _ => 4,
        };

        let pairing = (self.uses_y && self.size <= MODEST && registers <= 1)
            .then(|| Pairing::new(source, phase, &version, self.is_light()))
            .flatten();
        let (full, rest) = match self.size {
            _ if self.is_light() => (
                if width > 4 { vec![width, 4] } else { vec![4] },
                Rest::OneByOne(Version::new(source, phase, Assumes::OneThread.into())),
            ),
            ..=HEAVY => (vec![width], Rest::Masked(if self.loops { width.min(8) } else { 4 })),
            _ => (Vec::new(), Rest::Masked(width)),
        };
        Rows { version, pairs: pairing.map(|pairing| (pairing, width)), full, rest }
    }
}
