//! What the suite measures: each operator, at each of its sizes.

use cuda2wasm::ops::{BatchNorm, Ops, Sliding, Tensor};

use super::baseline::{self, Array, Cpu};

pub(super) const EPSILON: f32 = 1e-5;
pub(super) const POOL_STRIDE: usize = 2;
/// The length of the rows that softmax and the reductions along an axis work on.
const ROW: usize = 1024;
const CHANNELS: usize = 8;
const FILTERS: usize = 16;
const K: usize = 1 << 10;
const M: usize = 1 << 20;

/// An operator at one size.
pub(super) struct Case {
    pub group: &'static str,
    pub operator: Operator,
    pub size: Size,
}

impl Case {
    pub fn name(&self) -> String {
        format!("{}/{}/{}", self.group, self.operator.name, self.size.label)
    }

    /// The least that must be read and written. A copy counts once.
    pub fn bytes(&self) -> u64 {
        let read: usize =
            self.size.inputs.iter().map(|shape| shape.iter().product::<usize>()).sum();
        let is_copy = !matches!(self.operator.on_device, OnDevice::Operator(_));
        (size_of::<f32>() * (read + if is_copy { 0 } else { self.size.outputs })) as u64
    }
}

#[derive(Clone)]
pub(super) struct Size {
    pub label: String,
    /// Whether a quick run has it.
    pub quick: bool,
    pub inputs: Vec<Vec<usize>>,
    pub outputs: usize,
    /// The side of a pooling window.
    pub window: usize,
    /// Arithmetic in the operator's formula, where a function such as `exp` counts as one.
    pub flops: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Operator {
    pub name: &'static str,
    /// The range of its random inputs.
    pub range: [f32; 2],
    pub on_device: OnDevice,
    pub baseline: Baseline,
}

type Run = fn(&Ops, &[Tensor<f32>], &Size) -> cuda2wasm::Result<Tensor<f32>>;
type Baseline = fn(&Cpu, &[Array], &Size, &mut [f32]);

#[derive(Clone, Copy)]
pub(super) enum OnDevice {
    Operator(Run),
    Upload,
    Download,
    Copy,
}

impl Operator {
    fn new(name: &'static str, run: Run, baseline: Baseline) -> Self {
        Self { name, range: [-1.0, 3.0], on_device: OnDevice::Operator(run), baseline }
    }

    fn between(self, low: f32, high: f32) -> Self {
        Self { range: [low, high], ..self }
    }
}

/// Every case, with an operator's sizes together and rising.
pub(super) fn all() -> Vec<Case> {
    let groups = [
        ("elementwise", elementwise()),
        ("matrix", matrix()),
        ("reduction", reductions()),
        ("activation", activations()),
        ("image", images()),
        ("copy", copies()),
    ];
    let mut cases = Vec::new();
    for (group, operators) in groups {
        for (operator, sizes) in operators {
            cases.extend(sizes.into_iter().map(|size| Case { group, operator, size }));
        }
    }
    cases
}

type Shapes = Vec<Vec<usize>>;
type Operators = Vec<(Operator, Vec<Size>)>;

/// Sizes of `counts` elements, whose inputs and number of outputs follow from that.
fn counted(
    counts: &[usize],
    flops_each: u64,
    operands: fn(usize) -> (Vec<Vec<usize>>, usize),
) -> Vec<Size> {
    let size = |&count: &usize| {
        let label = if count < M { format!("{}K", count / K) } else { format!("{}M", count / M) };
        let ((inputs, outputs), quick) = (operands(count), [K, M].contains(&count));
        Size { label, quick, inputs, outputs, window: 0, flops: flops_each * count as u64 }
    };
    counts.iter().map(size).collect()
}

fn elementwise() -> Operators {
    let operators = [
        Operator::new(
            "add",
            |ops, x, _| ops.add(&x[0], &x[1]),
            |cpu, x, _, out| cpu.zip(x, out, |a, b| a + b),
        ),
        Operator::new(
            "subtract",
            |ops, x, _| ops.subtract(&x[0], &x[1]),
            |cpu, x, _, out| cpu.zip(x, out, |a, b| a - b),
        ),
        Operator::new(
            "multiply",
            |ops, x, _| ops.multiply(&x[0], &x[1]),
            |cpu, x, _, out| cpu.zip(x, out, |a, b| a * b),
        ),
        Operator::new(
            "divide",
            |ops, x, _| ops.divide(&x[0], &x[1]),
            |cpu, x, _, out| cpu.zip(x, out, |a, b| a / b),
        )
        .between(0.5, 2.0),
    ];
    let sizes = counted(&[K, 32 * K, M, 4 * M, 16 * M, 64 * M], 1, |n| (vec![vec![n]; 2], n));
    operators.map(|operator| (operator, sizes.clone())).into()
}

fn matrix() -> Operators {
    let product = |n: usize| Size {
        label: format!("{n}x{n}x{n}"),
        quick: [64, 512].contains(&n),
        inputs: vec![vec![n, n]; 2],
        outputs: n * n,
        window: 0,
        flops: 2 * (n as u64).pow(3),
    };
    let transposed = |rows: usize| Size {
        label: format!("{rows}x{}", 2 * rows),
        quick: rows <= 512,
        inputs: vec![vec![rows, 2 * rows]],
        outputs: 2 * rows * rows,
        window: 0,
        flops: 0,
    };
    let matmul = Operator::new("matmul", |ops, x, _| ops.matmul(&x[0], &x[1]), baseline::matmul);
    let transpose =
        Operator::new("transpose", |ops, x, _| ops.transpose(&x[0]), baseline::transpose);
    vec![
        (matmul, [64, 128, 256, 512, 1024, 2048].map(product).into()),
        (transpose, [256, 512, 1024].map(transposed).into()),
    ]
}

fn reductions() -> Operators {
    const COUNTS: &[usize] = &[K, 32 * K, M, 4 * M, 16 * M];
    let whole = |flops_each| counted(COUNTS, flops_each, |n| (vec![vec![n]], 1));
    let product = Operator::new("product", |ops, x, _| ops.product(&x[0], None), baseline::product);
    let std = Operator::new(
        "std",
        |ops, x, _| ops.standard_deviation(&x[0], None, 0),
        baseline::standard_deviation,
    );
    vec![
        (Operator::new("sum", |ops, x, _| ops.sum(&x[0], None), baseline::sum), whole(1)),
        (Operator::new("mean", |ops, x, _| ops.mean(&x[0], None), baseline::mean), whole(1)),
        (Operator::new("max", |ops, x, _| ops.max(&x[0], None), baseline::max), whole(1)),
        (Operator::new("min", |ops, x, _| ops.min(&x[0], None), baseline::min), whole(1)),
        (product.between(0.997, 1.003), whole(1)),
        (
            Operator::new("variance", |ops, x, _| ops.variance(&x[0], None, 0), baseline::variance),
            whole(4),
        ),
        (std, whole(4)),
        (
            Operator::new("row_sums", |ops, x, _| ops.sum(&x[0], 1), baseline::row_sums),
            counted(COUNTS, 1, |n| (vec![vec![n / ROW, ROW]], n / ROW)),
        ),
        (
            Operator::new("column_sums", |ops, x, _| ops.sum(&x[0], 0), baseline::column_sums),
            counted(COUNTS, 1, |n| (vec![vec![n / ROW, ROW]], ROW)),
        ),
    ]
}

fn activations() -> Operators {
    const COUNTS: &[usize] = &[K, 32 * K, M, 4 * M];
    let rows = |flops_each| counted(COUNTS, flops_each, |n| (vec![vec![n / ROW, ROW]], n));
    let with_channels =
        |n| ([vec![vec![1, CHANNELS, n / CHANNELS]], vec![vec![CHANNELS]; 4]].concat(), n);
    let batch_norm: Run = |ops, x, _| {
        let [mean, variance, scale, bias] = [1, 2, 3, 4].map(|index| &x[index]);
        ops.batch_norm(&x[0], BatchNorm { mean, variance, scale, bias, epsilon: EPSILON })
    };
    vec![
        (Operator::new("relu", |ops, x, _| ops.relu(&x[0]), baseline::relu), rows(1)),
        (Operator::new("gelu", |ops, x, _| ops.gelu(&x[0]), baseline::gelu), rows(5)),
        (
            Operator::new("gelu_tanh", |ops, x, _| ops.gelu_tanh(&x[0]), baseline::gelu_tanh),
            rows(9),
        ),
        (Operator::new("softmax", |ops, x, _| ops.softmax(&x[0], 1), baseline::softmax), rows(5)),
        (
            Operator::new("batch_norm", batch_norm, baseline::batch_norm).between(0.5, 2.0),
            counted(COUNTS, 3, with_channels),
        ),
    ]
}

fn images() -> Operators {
    let sizes = |operands: fn(usize, usize) -> (Shapes, usize, usize)| {
        let size = |(side, window)| {
            let (inputs, outputs, flops_each) = operands(side, window);
            let (label, quick) =
                (format!("{side}x{side},{window}x{window}"), [32, 128].contains(&side));
            Size { label, quick, inputs, outputs, window, flops: (outputs * flops_each) as u64 }
        };
        [(32, 3), (64, 3), (128, 5), (256, 5), (512, 7)].map(size).into()
    };
    let convolve: Run =
        |ops, x, size| ops.conv2d(&x[0], &x[1], Some(&x[2]), Sliding::new(1, size.window / 2));
    let convolved = sizes(|side, window| {
        let inputs = vec![
            vec![1, CHANNELS, side, side],
            vec![FILTERS, CHANNELS, window, window],
            vec![FILTERS],
        ];
        (inputs, FILTERS * side * side, 2 * CHANNELS * window * window)
    });
    let pool: Run =
        |ops, x, size| ops.max_pool2d(&x[0], [size.window; 2], Sliding::new(POOL_STRIDE, 0));
    let pooled = sizes(|side, window| {
        let outputs = FILTERS * ((side - window) / POOL_STRIDE + 1).pow(2);
        (vec![vec![1, FILTERS, side, side]], outputs, window * window)
    });
    vec![
        (Operator::new("conv2d", convolve, baseline::conv2d), convolved),
        (Operator::new("max_pool2d", pool, baseline::max_pool2d), pooled),
    ]
}

fn copies() -> Operators {
    let size = |megabytes: usize| {
        let outputs = megabytes * M / size_of::<f32>();
        let label =
            if megabytes < K { format!("{megabytes}MiB") } else { format!("{}GiB", megabytes / K) };
        Size {
            label,
            quick: megabytes <= 16,
            inputs: vec![vec![outputs]],
            outputs,
            window: 0,
            flops: 0,
        }
    };
    let kinds = [
        ("upload", OnDevice::Upload),
        ("download", OnDevice::Download),
        ("within", OnDevice::Copy),
    ];
    let copy = |(name, on_device)| Operator {
        name,
        range: [-1.0, 1.0],
        on_device,
        baseline: baseline::copy,
    };
    kinds.map(|kind| (copy(kind), [1, 16, 128, 1024].map(size).into())).into()
}
