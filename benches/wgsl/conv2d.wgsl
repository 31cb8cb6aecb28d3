// Direct NCHW convolution with bias, with one invocation for each output.

struct Params {
    @size(80) header: u32,
    batch: u32,
    in_c: u32,
    in_h: u32,
    in_w: u32,
    out_c: u32,
    out_h: u32,
    out_w: u32,
    ksize: u32,
    stride: u32,
    pad: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read> input: array<f32>;
@group(0) @binding(2) var<storage, read> weight: array<f32>;
@group(0) @binding(3) var<storage, read> bias: array<f32>;
@group(0) @binding(4) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(256)
fn conv2d(@builtin(global_invocation_id) id: vec3<u32>) {
    let p = params;
    let row = id.x / p.out_w;
    let plane = row / p.out_h;
    let image = plane / p.out_c;
    if (image >= p.batch) {
        return;
    }
    let channel = plane - image * p.out_c;
    // Left of or above the image these wrap, so one comparison tests both edges.
    let left = (id.x - row * p.out_w) * p.stride - p.pad;
    let top = (row - plane * p.out_h) * p.stride - p.pad;

    var sum = bias[channel];
    for (var ic = 0u; ic < p.in_c; ic++) {
        for (var ky = 0u; ky < p.ksize; ky++) {
            let y = top + ky;
            let pixels = ((image * p.in_c + ic) * p.in_h + y) * p.in_w;
            let weights = ((channel * p.in_c + ic) * p.ksize + ky) * p.ksize;
            for (var kx = 0u; kx < p.ksize; kx++) {
                let x = left + kx;
                if ((y < p.in_h) & (x < p.in_w)) {
                    sum += input[pixels + x] * weight[weights + kx];
                }
            }
        }
    }
    output[id.x] = sum;
}
