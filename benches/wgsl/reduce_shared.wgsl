// One partial sum for each workgroup of 256, by a tree.

const SIZE = 256u;

struct Params {
    @size(64) header: u32,
    n: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<storage, read_write> sums: array<f32>;

var<workgroup> partial: array<f32, SIZE>;

@compute @workgroup_size(SIZE)
fn reduce_shared(
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(local_invocation_index) local: u32,
    @builtin(workgroup_id) group: vec3<u32>,
) {
    partial[local] = select(0.0, x[id.x], id.x < params.n);
    workgroupBarrier();
    for (var step = SIZE / 2; step > 0; step >>= 1) {
        if (local < step) {
            partial[local] += partial[local + step];
        }
        workgroupBarrier();
    }
    if (local == 0) {
        sums[group.x] = partial[0];
    }
}
