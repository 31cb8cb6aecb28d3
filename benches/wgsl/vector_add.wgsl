// c = a + b, in workgroups of 256.

struct Params {
    // The runtime's launch record has the arguments from byte 48, starting with three pointers.
    @size(72) header: u32,
    n: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> a: array<f32>;
@group(0) @binding(2) var<storage, read> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;

@compute @workgroup_size(256)
fn vector_add(@builtin(global_invocation_id) id: vec3<u32>) {
    if (id.x < params.n) {
        c[id.x] = a[id.x] + b[id.x];
    }
}
