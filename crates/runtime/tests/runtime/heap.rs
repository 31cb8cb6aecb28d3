//! The device heap, across launches and modules.

use cuda2wasm_runtime::{Error, Launch};

use crate::{devices, kernel};

const TAKE: &str = "__global__ void k(int** blocks, int size) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if ((blocks[i] = (int*)malloc(size))) *blocks[i] = i;
}";
const GIVE: &str = "__global__ void k(int** blocks, int* values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (blocks[i]) values[i] = *blocks[i];
    free(blocks[i]);
}";

#[test]
fn one_module_frees_what_another_allocated() {
    for device in devices() {
        device.set_heap_size(1 << 20).unwrap();
        let (take, give) = (kernel(&device, TAKE), kernel(&device, GIVE));
        let (blocks, launch) = (device.zeros::<u64>(512).unwrap(), Launch::new(16, 32));
        // The heap's own records take a 64th of it.
        for (size, fit) in [(1, 512), (4096, 252), (1_000_000, 1), (10_000, 103), (1 << 20, 0)] {
            let values = device.upload(&[-1; 512]).unwrap();
            take.launch(launch, (&blocks, size)).unwrap();
            give.launch(launch, (&blocks, &values)).unwrap();
            let mut starts = blocks.download().unwrap();
            for ((i, value), &start) in (0..).zip(values.download().unwrap()).zip(&starts) {
                assert_eq!(value, if start == 0 { -1 } else { i });
            }
            starts.retain(|&start| start != 0);
            starts.sort_unstable();
            assert_eq!(starts.len(), fit, "{size} on {device:?}");
            assert!(starts.is_sorted_by(|low, high| low + size as u64 <= *high));
        }
    }
}

#[test]
fn the_heap_is_made_and_its_size_fixed_by_the_first_kernel_that_uses_it() {
    for device in devices() {
        let module = device.compile(&format!("{TAKE} __global__ void plain() {{}}")).unwrap();
        let (one, blocks) = (Launch::new(1, 1), device.zeros::<u64>(1).unwrap());
        module.kernel("plain").unwrap().launch(one, ()).unwrap();
        assert!(device.heap_size() == 8 << 20 && device.statistics().in_use < 1000);
        assert!(matches!(device.set_heap_size(1 << 32), Err(Error::OutOfMemory { .. })));

        device.set_heap_size(32 << 20).unwrap();
        module.kernel("k").unwrap().launch(one, (&blocks, 30 << 20)).unwrap();
        assert_ne!(blocks.download().unwrap(), [0]);
        assert!(matches!(device.set_heap_size(64 << 20), Err(Error::HeapInUse)));
    }
}

#[test]
fn threads_that_allocate_and_free_at_once_never_share_bytes_or_lose_any() {
    let source = "__global__ void k(int rounds) {
        unsigned id = blockIdx.x * blockDim.x + threadIdx.x, random = id, sizes[4] = {};
        unsigned* held[4] = {};
        for (int round = 0; round < rounds + 4; round++) {
            random = random * 1664525 + 1013904223;
            int slot = round < rounds ? random >> 30 : round - rounds;
            for (int i = 0; held[slot] && i < sizes[slot]; i++) assert(held[slot][i] == id);
            free(held[slot]);
            sizes[slot] = 1 + (random >> 8) % 300;
            held[slot] = round < rounds ? (unsigned*)malloc(4 * sizes[slot]) : nullptr;
            for (int i = 0; held[slot] && i < sizes[slot]; i++) held[slot][i] = id;
        }
    }";
    let [device, _] = devices();
    // Too small for all of them, so that searches collide and fail.
    device.set_heap_size(200_000).unwrap();
    kernel(&device, source).launch(Launch::new(32, 64), (100,)).unwrap();
    let whole = device.zeros::<u64>(1).unwrap();
    kernel(&device, TAKE).launch(Launch::new(1, 1), (&whole, 384 * 512)).unwrap();
    assert_ne!(whole.download().unwrap(), [0]);
}
