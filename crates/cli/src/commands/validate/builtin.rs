//! The checks that need no file. The host works out what each must give.

use std::iter::{self, zip};
use std::time::Instant;

use anyhow::Result;
use cuda2wasm_runtime::{Device, Launch};

use super::compare::Snapshot;
use super::{Check, Ran};

const SOURCE: &str = include_str!("builtin.cu");
/// No multiple of a block, so that the last one is partly idle.
const ELEMENTS: usize = 100_003;
/// The same, for a tile.
const SIDE: usize = 50;
const TILE: usize = 16;

pub(super) fn checks() -> Vec<Check<'static>> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut floats =
        |count| iter::repeat_with(|| random.f32() - 0.5).take(count).collect::<Vec<_>>();
    let [a, b, left, right] = [ELEMENTS, ELEMENTS, SIDE * SIDE, SIDE * SIDE].map(&mut floats);
    let bytes: Vec<_> = iter::repeat_with(|| random.u8(..)).take(ELEMENTS).collect();

    let sum: Vec<_> = zip(&a, &b).map(|(a, b)| a + b).collect();
    let dot = |at: usize| {
        let (row, column) =
            (&left[at / SIDE * SIDE..][..SIDE], right[at % SIDE..].iter().step_by(SIDE));
        zip(row, column).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>() as f32
    };
    let product: Vec<_> = (0..SIDE * SIDE).map(dot).collect();
    let tiles = SIDE.div_ceil(TILE) as u32;
    let tiled = Launch::new((tiles, tiles), (TILE as u32, TILE as u32));
    vec![
        kernel_check("add", Launch::cover(ELEMENTS), [a, b], ELEMENTS, &sum),
        kernel_check("matmul", tiled, [left, right], SIDE, &product),
        Check {
            name: "memory".into(),
            expected: vec![Snapshot::of("bytes", &bytes)],
            run: Box::new(move |device| round_trip(device, &bytes)),
        },
    ]
}

/// A check of `name(a, b, c, n)`, which must leave `expected` in `c`.
fn kernel_check(
    name: &'static str,
    launch: Launch,
    [a, b]: [Vec<f32>; 2],
    n: usize,
    expected: &[f32],
) -> Check<'static> {
    let run = move |device: &Device| {
        let kernel = device.compile(SOURCE)?.kernel(name)?;
        let (a, b, mut c) = (device.upload(&a)?, device.upload(&b)?, device.zeros::<f32>(a.len())?);
        let time = kernel.time(launch, (&a, &b, &mut c, n as i32))?;
        Ok((vec![Snapshot::of("c", &c.download()?)], time))
    };
    Check { name: name.into(), expected: vec![Snapshot::of("c", expected)], run: Box::new(run) }
}

/// To the device, within it, and back.
fn round_trip(device: &Device, bytes: &[u8]) -> Result<Ran> {
    let (mut copy, start) = (device.zeros(bytes.len())?, Instant::now());
    copy.copy_from_buffer(&device.upload(bytes)?)?;
    let returned = copy.download()?;
    Ok((vec![Snapshot::of("bytes", &returned)], start.elapsed()))
}
