//! Runs a target under libFuzzer, in the current folder.

use std::collections::BTreeSet;
use std::ffi::{CString, c_char, c_int, c_uint};
use std::path::Path;
use std::sync::{Mutex, OnceLock};
use std::{fs, panic, slice};

use anyhow::Result;
use fastrand::Rng;

use crate::{Target, mutate};

const CORPUS: &str = "corpus";
const FINDINGS: &str = "findings/";
/// The user's own flags come later, and so win.
const FLAGS: [&str; 3] = ["-timeout=20", "-rss_limit_mb=4096", "-print_funcs=0"];

static TARGET: OnceLock<&Target> = OnceLock::new();
/// What is being run, for the panic hook.
static INPUT: Mutex<Vec<u8>> = Mutex::new(Vec::new());

type Test = unsafe extern "C" fn(*const u8, usize) -> c_int;

unsafe extern "C" {
    fn LLVMFuzzerRunDriver(argc: &mut c_int, argv: &mut *const *const c_char, test: Test) -> c_int;
    fn LLVMFuzzerMutate(data: *mut u8, size: usize, room: usize) -> usize;
}

/// Continues from the corpus, which starts as the target's seeds.
pub fn fuzz(target: &'static Target, flags: impl Iterator<Item = String>) -> Result<()> {
    TARGET.get_or_init(|| target);
    fs::create_dir_all(FINDINGS)?;
    if !Path::new(CORPUS).exists() {
        fs::create_dir(CORPUS)?;
        for (index, seed) in (target.seeds)()?.into_iter().enumerate() {
            fs::write(format!("{CORPUS}/seed-{index}"), seed)?;
        }
    }
    keep_panics();
    let own = [target.name, CORPUS].into_iter().chain(FLAGS).map(String::from);
    let words = own.chain([format!("-artifact_prefix={FINDINGS}")]).chain(flags);
    let words = words.map(CString::new).collect::<Result<Vec<_>, _>>()?;
    let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
    // SAFETY: the words outlive the call.
    unsafe { LLVMFuzzerRunDriver(&mut (words.len() as c_int), &mut pointers.as_ptr(), test) };
    Ok(())
}

/// Keeps the first input for each place that panics, so that one fault does not end the run.
fn keep_panics() {
    let (show, seen) = (panic::take_hook(), Mutex::new(BTreeSet::new()));
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let path = format!("{FINDINGS}panic-{}", place.replace(['/', ':'], "-"));
        if seen.lock().unwrap().insert(place) {
            show(panic);
            fs::write(path, &*INPUT.lock().unwrap()).unwrap();
        }
    }));
}

fn target() -> &'static Target {
    TARGET.wait()
}

/// An input that panics stays out of the corpus.
unsafe extern "C" fn test(data: *const u8, size: usize) -> c_int {
    // SAFETY: libFuzzer lends that many bytes.
    let input = unsafe { slice::from_raw_parts(data, size) };
    input.clone_into(&mut INPUT.lock().unwrap());
    panic::catch_unwind(|| (target().run)(input)).map_or(-1, |()| 0)
}

#[unsafe(export_name = "LLVMFuzzerCustomMutator")]
unsafe extern "C" fn mutator(data: *mut u8, size: usize, room: usize, seed: c_uint) -> usize {
    let mut random = Rng::with_seed(seed.into());
    // SAFETY: libFuzzer lends `size` bytes, in a buffer with room for `room`.
    unsafe {
        if random.u8(..5) == 0 {
            return LLVMFuzzerMutate(data, size, room);
        }
        let input = slice::from_raw_parts(data, size);
        give(&mutate::words(input, target().words, &mut random), data, room)
    }
}

#[unsafe(export_name = "LLVMFuzzerCustomCrossOver")]
unsafe extern "C" fn crossover(
    first: *const u8,
    first_size: usize,
    second: *const u8,
    second_size: usize,
    output: *mut u8,
    room: usize,
    seed: c_uint,
) -> usize {
    // SAFETY: libFuzzer lends each of the three with its size.
    unsafe {
        let first = slice::from_raw_parts(first, first_size);
        let second = slice::from_raw_parts(second, second_size);
        give(&mutate::lines(first, second, &mut Rng::with_seed(seed.into())), output, room)
    }
}

/// Copies what fits, and gives its size. `output` must have room for `room` bytes.
unsafe fn give(bytes: &[u8], output: *mut u8, room: usize) -> usize {
    let size = bytes.len().min(room);
    // SAFETY: as the caller promises.
    unsafe { output.copy_from_nonoverlapping(bytes.as_ptr(), size) };
    size
}
