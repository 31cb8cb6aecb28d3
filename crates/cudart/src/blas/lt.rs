//! cuBLASLt's matrix product. Its descriptors are lists of attributes, and it has one algorithm.

use std::collections::BTreeMap;

use super::handle::{self, Queue, cublasHandle_t};
use super::operands::Matrices;
use super::product::{Epilogue, Product, Types};
use super::types::{
    INVALID, Number, Result, UNSUPPORTED, cublasComputeType_t, cublasOperation_t, cublasStatus_t,
    cudaDataType,
};
use crate::c::{
    Address, CType, ConstAddress, Header, In, Out, Status, c_enum, c_handle, c_struct, calls,
};
use crate::context::Context;
use crate::error::require;
use crate::registry::{self, Registry};
use crate::runtime::stream::cudaStream_t;

calls![
    cublasLtCreate,
    cublasLtDestroy,
    cublasLtGetVersion,
    cublasLtMatmulDescCreate = describe_product::<Out<_>>,
    cublasLtMatmulDescInit = describe_product::<cublasLtMatmulDesc_t>,
    cublasLtMatmulDescDestroy = destroy::<cublasLtMatmulDesc_t>,
    cublasLtMatmulDescSetAttribute = set::<cublasLtMatmulDesc_t>,
    cublasLtMatmulDescGetAttribute = get::<cublasLtMatmulDesc_t>,
    cublasLtMatrixLayoutCreate = describe_layout::<Out<_>>,
    cublasLtMatrixLayoutInit = describe_layout::<cublasLtMatrixLayout_t>,
    cublasLtMatrixLayoutDestroy = destroy::<cublasLtMatrixLayout_t>,
    cublasLtMatrixLayoutSetAttribute = set::<cublasLtMatrixLayout_t>,
    cublasLtMatrixLayoutGetAttribute = get::<cublasLtMatrixLayout_t>,
    cublasLtMatmulPreferenceCreate = describe_preference::<Out<_>>,
    cublasLtMatmulPreferenceInit = describe_preference::<cublasLtMatmulPreference_t>,
    cublasLtMatmulPreferenceDestroy = destroy::<cublasLtMatmulPreference_t>,
    cublasLtMatmulPreferenceSetAttribute = set::<cublasLtMatmulPreference_t>,
    cublasLtMatmulPreferenceGetAttribute = get::<cublasLtMatmulPreference_t>,
    cublasLtMatmulAlgoGetHeuristic,
    cublasLtMatmul,
];

c_handle!(cublasLtHandle_t = "cublasLtContext");
c_struct!(cublasLtMatmulAlgo_t { data: [u64; 8] });
c_struct!(cublasLtMatmulHeuristicResult_t {
    algo: cublasLtMatmulAlgo_t,
    workspaceSize: usize,
    state: cublasStatus_t,
    wavesCount: f32,
    reserved: [i32; 4]
});

c_enum!(cublasLtOrder_t { CUBLASLT_ORDER_COL = 0, CUBLASLT_ORDER_ROW = 1 });
c_enum!(cublasLtPointerMode_t { CUBLASLT_POINTER_MODE_HOST = 0, CUBLASLT_POINTER_MODE_DEVICE = 1 });
c_enum!(cublasLtEpilogue_t {
    CUBLASLT_EPILOGUE_DEFAULT = 1,
    CUBLASLT_EPILOGUE_RELU = RELU,
    CUBLASLT_EPILOGUE_BIAS = BIAS,
    CUBLASLT_EPILOGUE_RELU_BIAS = RELU | BIAS,
    CUBLASLT_EPILOGUE_GELU = GELU,
    CUBLASLT_EPILOGUE_GELU_BIAS = GELU | BIAS,
    CUBLASLT_EPILOGUE_GELU_AUX = GELU | AUX,
    CUBLASLT_EPILOGUE_GELU_AUX_BIAS = GELU | AUX | BIAS,
});

const RELU: i32 = 2;
const BIAS: i32 = 4;
const GELU: i32 = 32;
const AUX: i32 = 128;

/// The types that only attributes have.
pub(super) fn define_others(header: &mut Header) {
    cublasLtOrder_t::define(header);
    cublasLtPointerMode_t::define(header);
    cublasLtEpilogue_t::define(header);
}

/// A handle to attributes.
trait Descriptor: CType {
    type Attribute: CType;
    const DESCRIPTORS: &Registry<BTreeMap<i32, i64>>;

    fn new(handle: usize) -> Self;
    fn handle(self) -> usize;
    /// An attribute's number, its size in bytes and its default.
    fn describe(attribute: Self::Attribute) -> Result<(i32, usize, i64)>;

    fn start(home: impl Home<Self>, first: &[(Self::Attribute, i64)]) -> Result<()> {
        let values =
            first.iter().map(|&(attribute, value)| Ok((Self::describe(attribute)?.0, value)));
        Self::DESCRIPTORS.put(home.descriptor()?.handle(), values.collect::<Result<_>>()?);
        Ok(())
    }

    fn value(self, attribute: Self::Attribute) -> Result<i64> {
        let (number, _, default) = Self::describe(attribute)?;
        let found = Self::DESCRIPTORS.with(self.handle(), |values| values.get(&number).copied());
        Ok(found.map_err(|_| INVALID)?.unwrap_or(default))
    }

    fn int(self, attribute: Self::Attribute) -> Result<i32> {
        self.value(attribute)?.try_into().map_err(|_| UNSUPPORTED)
    }
}

/// Where a call makes a descriptor.
trait Home<D>: CType {
    fn descriptor(self) -> Result<D>;
}

/// `Create` gives the program a new handle.
impl<D: Descriptor> Home<D> for Out<D> {
    fn descriptor(self) -> Result<D> {
        let made = D::new(registry::new_handle());
        Ok(self.set(made).map(|()| made)?)
    }
}

/// `Init` is given the address of a struct of the program's, which then serves as the handle.
impl<D: Descriptor> Home<D> for D {
    fn descriptor(self) -> Result<D> {
        Ok(require(self.handle() != 0).map(|()| self)?)
    }
}

/// Each row is an attribute's name and number, its type, and its default.
macro_rules! descriptor {
    ($handle:ident = $tag:literal, $attribute:ident { $($name:ident = $number:literal: $ty:ty = $default:expr,)* }) => {
        c_handle!($handle = $tag);
        c_enum!($attribute { $($name = $number),* });

        impl Descriptor for $handle {
            type Attribute = $attribute;
            const DESCRIPTORS: &Registry<BTreeMap<i32, i64>> = {
                static DESCRIPTORS: Registry<BTreeMap<i32, i64>> = Registry::new();
                &DESCRIPTORS
            };

            fn new(handle: usize) -> Self {
                Self(handle)
            }

            fn handle(self) -> usize {
                self.0
            }

            fn describe(attribute: $attribute) -> Result<(i32, usize, i64)> {
                match attribute {
                    $($attribute::$name => Ok(($number, size_of::<$ty>(), $default)),)*
                    _ => Err(INVALID),
                }
            }
        }
    };
}

descriptor! { cublasLtMatmulDesc_t = "cublasLtMatmulDescOpaque_t", cublasLtMatmulDescAttributes_t {
    CUBLASLT_MATMUL_DESC_COMPUTE_TYPE = 0: i32 = 0,
    CUBLASLT_MATMUL_DESC_SCALE_TYPE = 1: i32 = 0,
    CUBLASLT_MATMUL_DESC_POINTER_MODE = 2: i32 = 0,
    CUBLASLT_MATMUL_DESC_TRANSA = 3: i32 = 0,
    CUBLASLT_MATMUL_DESC_TRANSB = 4: i32 = 0,
    CUBLASLT_MATMUL_DESC_EPILOGUE = 7: i32 = 1,
    CUBLASLT_MATMUL_DESC_BIAS_POINTER = 8: usize = 0,
    CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER = 11: usize = 0,
    CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD = 12: i64 = 0,
    CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE = 13: i64 = 0,
    CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE = 26: i32 = -1,
}}

descriptor! { cublasLtMatrixLayout_t = "cublasLtMatrixLayoutOpaque_t", cublasLtMatrixLayoutAttribute_t {
    CUBLASLT_MATRIX_LAYOUT_TYPE = 0: i32 = 0,
    CUBLASLT_MATRIX_LAYOUT_ORDER = 1: i32 = 0,
    CUBLASLT_MATRIX_LAYOUT_ROWS = 2: u64 = 0,
    CUBLASLT_MATRIX_LAYOUT_COLS = 3: u64 = 0,
    CUBLASLT_MATRIX_LAYOUT_LD = 4: i64 = 0,
    CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT = 5: i32 = 1,
    CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET = 6: i64 = 0,
}}

descriptor! { cublasLtMatmulPreference_t = "cublasLtMatmulPreferenceOpaque_t", cublasLtMatmulPreferenceAttributes_t {
    CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES = 1: u64 = 0,
    CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES = 5: u32 = 256,
    CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES = 6: u32 = 256,
    CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES = 7: u32 = 256,
    CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES = 8: u32 = 256,
}}

type OfProduct = cublasLtMatmulDescAttributes_t;
type OfLayout = cublasLtMatrixLayoutAttribute_t;

/// A program may also cast a handle of cuBLAS to one of these.
fn cublasLtCreate(_: &Context, handle: Out<cublasLtHandle_t>) -> Result<()> {
    require(!handle.is_null())?;
    Ok(handle.set(cublasLtHandle_t(handle::create().0))?)
}

fn cublasLtDestroy(cx: &Context, handle: cublasLtHandle_t) -> Result<()> {
    handle::cublasDestroy(cx, cublasHandle_t(handle.0))
}

fn cublasLtGetVersion() -> usize {
    handle::VERSION as usize
}

fn describe_product<H: Home<cublasLtMatmulDesc_t>>(
    _: &Context,
    home: H,
    compute: cublasComputeType_t,
    scale: cudaDataType,
) -> Result<()> {
    let compute = (OfProduct::CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, compute.0.into());
    cublasLtMatmulDesc_t::start(
        home,
        &[compute, (OfProduct::CUBLASLT_MATMUL_DESC_SCALE_TYPE, scale.0.into())],
    )
}

fn describe_layout<H: Home<cublasLtMatrixLayout_t>>(
    _: &Context,
    home: H,
    element: cudaDataType,
    rows: u64,
    columns: u64,
    stride: i64,
) -> Result<()> {
    let first = [
        (OfLayout::CUBLASLT_MATRIX_LAYOUT_TYPE, element.0.into()),
        (OfLayout::CUBLASLT_MATRIX_LAYOUT_ROWS, rows as i64),
        (OfLayout::CUBLASLT_MATRIX_LAYOUT_COLS, columns as i64),
        (OfLayout::CUBLASLT_MATRIX_LAYOUT_LD, stride),
    ];
    cublasLtMatrixLayout_t::start(home, &first)
}

fn describe_preference<H: Home<cublasLtMatmulPreference_t>>(_: &Context, home: H) -> Result<()> {
    cublasLtMatmulPreference_t::start(home, &[])
}

/// Programs destroy descriptors that they never made, and cuBLASLt takes null.
fn destroy<D: Descriptor>(_: &Context, descriptor: D) -> Result<()> {
    Ok(require(descriptor.handle() == 0 || D::DESCRIPTORS.remove(descriptor.handle()).is_ok())?)
}

fn set<D: Descriptor>(
    cx: &Context,
    descriptor: D,
    attribute: D::Attribute,
    from: ConstAddress,
    size: usize,
) -> Result<()> {
    let ((number, own_size, _), mut value) = (D::describe(attribute)?, 0i64);
    require(from.0 != 0 && size == own_size)?;
    // SAFETY: the program vouches for its pointer, and no attribute is larger than `value`.
    unsafe { cx.gpu.copy((&raw mut value).expose_provenance(), from.0, size) };
    let value = if size == size_of::<i32>() { (value as i32).into() } else { value };
    D::DESCRIPTORS
        .with(descriptor.handle(), |values| _ = values.insert(number, value))
        .map_err(|_| INVALID)
}

/// With a `size` of 0, it tells the size that is needed.
fn get<D: Descriptor>(
    cx: &Context,
    descriptor: D,
    attribute: D::Attribute,
    to: Address,
    size: usize,
    written: Out<usize>,
) -> Result<()> {
    let (value, (_, own_size, _)) = (descriptor.value(attribute)?, D::describe(attribute)?);
    if size == 0 {
        return Ok(written.set(own_size)?);
    }
    require(to.0 != 0 && size == own_size)?;
    // SAFETY: the program vouches for its pointer, and no attribute is larger than `value`.
    unsafe { cx.gpu.copy(to.0, (&raw const value).expose_provenance(), size) };
    written.offer(size);
    Ok(())
}

/// What a layout says of its matrices.
struct Described {
    element: cudaDataType,
    shape: [i32; 2],
    batch: i32,
    matrices: Matrices,
}

impl cublasLtMatrixLayout_t {
    fn read(self, address: usize, transposed: bool) -> Result<Described> {
        let by_rows = match cublasLtOrder_t(self.int(OfLayout::CUBLASLT_MATRIX_LAYOUT_ORDER)?) {
            cublasLtOrder_t::CUBLASLT_ORDER_COL => false,
            cublasLtOrder_t::CUBLASLT_ORDER_ROW => true,
            _ => return Err(UNSUPPORTED),
        };
        let rows = self.int(OfLayout::CUBLASLT_MATRIX_LAYOUT_ROWS)?;
        let columns = self.int(OfLayout::CUBLASLT_MATRIX_LAYOUT_COLS)?;
        let step = self.value(OfLayout::CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET)?;
        let stored = Matrices::new(address, self.value(OfLayout::CUBLASLT_MATRIX_LAYOUT_LD)?);
        Ok(Described {
            element: cudaDataType(self.int(OfLayout::CUBLASLT_MATRIX_LAYOUT_TYPE)?),
            shape: if transposed { [columns, rows] } else { [rows, columns] },
            batch: self.int(OfLayout::CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT)?,
            matrices: Matrices { step, ..stored.transposed_if(by_rows != transposed) },
        })
    }
}

impl cublasLtMatmulDesc_t {
    /// The product of the matrices `a`, `b`, `c` and `d`, each given by its layout and address.
    fn product(self, [a, b, c, d]: [(cublasLtMatrixLayout_t, usize); 4]) -> Result<Product> {
        let transposes = |attribute| cublasOperation_t(self.int(attribute)?).transposes();
        let a = a.0.read(a.1, transposes(OfProduct::CUBLASLT_MATMUL_DESC_TRANSA)?)?;
        let b = b.0.read(b.1, transposes(OfProduct::CUBLASLT_MATMUL_DESC_TRANSB)?)?;
        let (c, d) = (c.0.read(c.1, false)?, d.0.read(d.1, false)?);
        let ([m, k], [_, n]) = (a.shape, b.shape);
        require(b.shape == [k, n] && c.shape == [m, n] && d.shape == [m, n])?;
        require([a.batch, b.batch, c.batch] == [d.batch; 3])?;

        let compute = cublasComputeType_t(self.int(OfProduct::CUBLASLT_MATMUL_DESC_COMPUTE_TYPE)?);
        let types = Types::mixed([a.element, b.element, d.element], compute)?;
        let scale = cudaDataType(self.int(OfProduct::CUBLASLT_MATMUL_DESC_SCALE_TYPE)?).number()?;
        if c.element != d.element || scale != types.scale {
            return Err(UNSUPPORTED);
        }
        let (batch, matrices) = (d.batch, [a, b, c, d].map(|it| it.matrices));
        Ok(Product { types, sizes: [m, n, k], batch, matrices, epilogue: self.epilogue(types)? })
    }

    fn epilogue(self, types: Types) -> Result<Epilogue> {
        let kind = self.int(OfProduct::CUBLASLT_MATMUL_DESC_EPILOGUE)?;
        let activation =
            [(RELU, "Relu"), (GELU, "GeluTanh")].into_iter().find(|it| kind & it.0 != 0);
        let is_known = cublasLtEpilogue_t::ALL.iter().any(|(_, known)| known.0 == kind);
        if !is_known || kind & GELU != 0 && types.output == Number::Int {
            return Err(UNSUPPORTED);
        }
        let mut epilogue =
            Epilogue { activation: activation.map(|it| it.1), ..Epilogue::default() };
        if kind & BIAS != 0 {
            let number = match self.int(OfProduct::CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE)? {
                -1 => types.output,
                given => cudaDataType(given).number()?,
            };
            epilogue.bias =
                Some((self.value(OfProduct::CUBLASLT_MATMUL_DESC_BIAS_POINTER)? as usize, number));
        }
        if kind & AUX != 0 {
            let address = self.value(OfProduct::CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER)?;
            let stride = self.value(OfProduct::CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD)?;
            let step = self.value(OfProduct::CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE)?;
            epilogue.aux = Matrices { step, ..Matrices::new(address as usize, stride) };
        }
        Ok(epilogue)
    }
}

fn cublasLtMatmulAlgoGetHeuristic(
    _: &Context,
    handle: cublasLtHandle_t,
    product: cublasLtMatmulDesc_t,
    a: cublasLtMatrixLayout_t,
    b: cublasLtMatrixLayout_t,
    c: cublasLtMatrixLayout_t,
    d: cublasLtMatrixLayout_t,
    _: cublasLtMatmulPreference_t,
    room: i32,
    results: Out<cublasLtMatmulHeuristicResult_t>,
    found: Out<i32>,
) -> Result<()> {
    cublasHandle_t(handle.0).queue()?;
    require(room > 0)?;
    found.set(0)?;
    product.product([a, b, c, d].map(|layout| (layout, 0)))?;
    let (algo, state) = (cublasLtMatmulAlgo_t { data: [0; 8] }, cublasStatus_t::SUCCESS);
    results.set(cublasLtMatmulHeuristicResult_t {
        algo,
        workspaceSize: 0,
        state,
        wavesCount: 1.0,
        reserved: [0; 4],
    })?;
    Ok(found.set(1)?)
}

fn cublasLtMatmul(
    cx: &Context,
    handle: cublasLtHandle_t,
    descriptor: cublasLtMatmulDesc_t,
    alpha: ConstAddress,
    a: ConstAddress,
    a_layout: cublasLtMatrixLayout_t,
    b: ConstAddress,
    b_layout: cublasLtMatrixLayout_t,
    beta: ConstAddress,
    c: ConstAddress,
    c_layout: cublasLtMatrixLayout_t,
    d: Address,
    d_layout: cublasLtMatrixLayout_t,
    _: In<cublasLtMatmulAlgo_t>,
    _workspace: Address,
    _workspace_size: usize,
    stream: cudaStream_t,
) -> Result<()> {
    cublasHandle_t(handle.0).queue()?;
    // Where `beta` is 0, `c` need not be described.
    let c_layout = if c_layout.0 == 0 { d_layout } else { c_layout };
    let product =
        descriptor.product([(a_layout, a.0), (b_layout, b.0), (c_layout, c.0), (d_layout, d.0)])?;
    let Epilogue { bias, aux, .. } = product.epilogue;
    require(bias.is_none_or(|(address, _)| address != 0))?;
    if descriptor.int(OfProduct::CUBLASLT_MATMUL_DESC_EPILOGUE)? & AUX != 0 {
        aux.check(product.sizes[0], product.sizes[1]).and(require(aux.address != 0))?;
    }
    let scalars_on_device = match descriptor.int(OfProduct::CUBLASLT_MATMUL_DESC_POINTER_MODE)? {
        mode @ (0 | 1) => mode == 1,
        _ => return Err(UNSUPPORTED),
    };
    product.run(cx, Queue { stream, scalars_on_device }, [alpha.0, beta.0])
}
