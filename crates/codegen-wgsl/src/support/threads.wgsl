// Barriers that count, and warps of 32 lanes.

// Gives `id`, since `zero` is 0. Lavapipe would otherwise divide to find it after each barrier.
fn settled(id: vec3<u32>, zero: u32) -> vec3<u32> {
    var kept = id;
    for (var turn = 0u; turn < zero; turn++) {
        kept *= kept;
    }
    return kept;
}

var<workgroup> tally: atomic<i32>;

var<workgroup> tally_total: i32;

// A barrier that sums a number from each invocation. The result is provably uniform.
fn sum_over_block(first: bool, number: i32) -> i32 {
    if (number != 0) {
        atomicAdd(&tally, number);
    }
    workgroupBarrier();
    if (first) {
        tally_total = atomicExchange(&tally, 0);
    }
    return workgroupUniformLoad(&tally_total);
}

// Lanes trade through workgroup memory. Between operations it holds zeros.
var<workgroup> offers: array<i32, block_threads>;

var<workgroup> votes: array<atomic<i32>, 32>;

fn start_warp(rank: i32) {
    offers[rank] = 0;
    atomicStore(&votes[rank >> 5u], 0);
}

fn offer(rank: i32, value: i32) {
    offers[rank] = value;
}

fn take_offer(rank: i32, mask: i32, lane: i32) -> i32 {
    let source = (rank & -32) | lane;
    if (((mask >> u32(lane)) & 1) == 0 || source >= i32(block_threads)) {
        return 0;
    }
    return offers[source];
}

// Voting a second time takes the vote back.
fn vote(rank: i32, yes: bool) {
    if (yes) {
        atomicXor(&votes[rank >> 5u], 1i << u32(rank & 31));
    }
}

fn read_votes(rank: i32) -> i32 {
    return atomicLoad(&votes[rank >> 5u]);
}

// Where this thread's warp starts in its subgroup.
var<private> first_lane: u32;

@diagnostic(off, subgroup_uniformity)
fn warp_ballot(yes: bool) -> i32 {
    return i32(subgroupBallot(yes)[first_lane / 32u]);
}

@diagnostic(off, subgroup_uniformity)
fn warp_shuffle(mask: i32, value: i32, lane: i32) -> i32 {
    let present = ((mask & warp_ballot(true)) >> u32(lane)) & 1;
    return subgroupShuffle(value, first_lane + u32(lane)) & -present;
}
