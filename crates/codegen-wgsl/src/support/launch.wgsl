// What a launch decides, and how a thread reports to the host.

// blockDim, and the bytes of dynamic shared memory.
override block_x: u32 = 256;
override block_y: u32 = 1;
override block_z: u32 = 1;
override dynamic_shared: u32 = 0;
// Whether this device's `fma` rounds once.
override fused: bool = false;

override block_threads: u32 = block_x * block_y * block_z;

var<private> current_block: vec3<i32>;

@group(0) @binding(100) var<storage, read_write> report: array<atomic<u32>>;

// Whether this thread has faulted, or has seen that another has.
var<private> stopped: bool;

// Records the launch's first fault. A stray access came before whatever follows from it.
fn fault(site: i32) {
    stopped = true;
    if (atomicExchange(&report[6], 1u) == 0u) {
        atomicStore(&report[0], u32(select(site + 1, stray, stray != 0)));
        atomicStore(&report[1], u32(current_block.x));
        atomicStore(&report[2], u32(current_block.y));
        atomicStore(&report[3], u32(current_block.z));
    }
}

// One more than the site of an access far outside a buffer, or zero.
var<private> stray: i32;

fn watch_index(index: i32, length: i32, margin: i32, site: i32) {
    stray = select(stray, site + 1, u32(index + margin) >= u32(length + 2 * margin));
}

// In a first attempt at some arithmetic, this leaves a stray access to the second.
fn try_index(index: i32, length: i32) {
    tiny |= index | (length - 1 - index);
}

fn report_stray() {
    if (stray != 0) {
        fault(stray - 1);
    }
}

// Quarters of a turn that are not paid for yet, and the fuel used so far.
var<private> turns: vec2<u32>;

// A turn of a loop that counts, inside one that does not.
fn short_turn() {
    turns.x++;
}

// Whether a loop with no evident end should give up.
fn out_of_fuel(fuel: u32, site: i32) -> bool {
    turns.x += 4u;
    if (turns.x >= 4096u) {
        turns = vec2(0u, turns.y + turns.x / 4096u);
        if (stray != 0 || atomicLoad(&report[0]) != 0u || (fuel != 0u && turns.y >= fuel)) {
            fault(site);
        }
    }
    return stopped;
}

var<private> ticks: vec2<u32>;

// WGSL has no clock, so time passes only when a thread asks for it.
fn clock() -> vec2<u32> {
    ticks = long_add(ticks, vec2(64u, 0u));
    return ticks;
}

// The next word of this thread's record, or zero if the record was dropped.
var<private> cursor: u32;

fn record(word: u32) {
    if (cursor != 0u) {
        atomicStore(&report[cursor], word);
        cursor++;
    }
}

fn begin_record(kind: u32, contents: u32) {
    cursor = 0u;
    if (stopped || stray != 0 || atomicLoad(&report[5]) != 0u) {
        return;
    }
    let start = 8u + atomicAdd(&report[4], contents + 2u);
    if (start + contents + 2u <= arrayLength(&report)) {
        cursor = start;
        record(contents + 2u);
        record(kind);
        return;
    }
    atomicStore(&report[5], 1u);
    if (start < arrayLength(&report)) {
        atomicStore(&report[start], 0u);
    }
}

fn begin_print(count: i32) {
    begin_record(1u, 3u + 2u * u32(count));
    record(u32(current_block.x));
    record(u32(current_block.y));
    record(u32(current_block.z));
}

fn print_value(value: vec2<u32>) {
    record(value.x);
    record(value.y);
}

// Makes room for a string that the host cannot reach, and gives the copy's address.
fn begin_string(bytes: i32) -> vec2<u32> {
    let words = u32(bytes) / 4u + 1u;
    begin_record(2u, words);
    let start = cursor;
    for (var word = 0u; word < words; word++) {
        record(0u);
    }
    cursor = start;
    return vec2(4u * start, 0xffffffffu);
}

fn string_byte(at: i32, byte: i32) {
    if (cursor != 0u) {
        atomicOr(&report[cursor + u32(at) / 4u], u32(byte) << (8u * (u32(at) % 4u)));
    }
}

@group(0) @binding(101) var<storage, read> directory: array<vec2<u32>>;

// The offset in the heap of the allocation that a device address belongs to, and its size.
fn allocation_of(address: vec2<u32>) -> vec2<u32> {
    let number = address.y + (address.x >> 31u);
    return directory[select(0u, number, number < arrayLength(&directory))];
}

// Where the heap has the byte at a device address. As on a GPU, an access a little outside an
// allocation is harmless: it goes to the heap's first bytes, which hold nothing.
fn locate(address: vec2<u32>, site: i32) -> i32 {
    let entry = allocation_of(address);
    watch_index(i32(address.x), i32(entry.y), select(1 << 24u, 0, entry.y == 0u), site);
    return select(0, i32(entry.x + address.x), address.x < entry.y);
}

fn try_locate(address: vec2<u32>) -> i32 {
    let entry = allocation_of(address);
    try_index(i32(address.x), i32(entry.y));
    return select(0, i32(entry.x + address.x), address.x < entry.y);
}
