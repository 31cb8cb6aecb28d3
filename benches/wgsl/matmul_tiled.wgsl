// C (m x n) = A (m x k) * B (k x n), in tiles of 16 by 16.

const TILE = 16u;

struct Params {
    @size(72) header: u32,
    m: u32,
    n: u32,
    k: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> a: array<f32>;
@group(0) @binding(2) var<storage, read> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;

var<workgroup> tile_a: array<array<f32, TILE>, TILE>;
var<workgroup> tile_b: array<array<f32, TILE>, TILE>;

@compute @workgroup_size(TILE, TILE)
fn matmul_tiled(
    @builtin(global_invocation_id) id: vec3<u32>,
    @builtin(local_invocation_id) local: vec3<u32>,
) {
    let m = params.m;
    let n = params.n;
    let k = params.k;
    var sum = 0.0;
    for (var base = 0u; base < k; base += TILE) {
        // WGSL contains a stray read, so these need no branch.
        let from_a = a[id.y * k + base + local.x];
        let from_b = b[(base + local.y) * n + id.x];
        tile_a[local.y][local.x] = select(0.0, from_a, (id.y < m) & (base + local.x < k));
        tile_b[local.y][local.x] = select(0.0, from_b, (id.x < n) & (base + local.y < k));
        workgroupBarrier();
        for (var i = 0u; i < TILE; i++) {
            sum += tile_a[local.y][i] * tile_b[i][local.x];
        }
        workgroupBarrier();
    }
    if (id.y < m && id.x < n) {
        c[id.y * n + id.x] = sum;
    }
}
