//! NumPy's `.npy` files, streamed straight into and out of device memory.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use cuda2wasm_format::Scalar;
use npyz::{DType, Endianness, Field, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

const MAGIC: &[u8] = b"\x93NUMPY";
/// The longest header that NumPy itself reads unless told otherwise.
const MAX_HEADER: u32 = 10_000;
/// The deepest brackets in a header, as the time to parse a damaged one doubles with each level.
const MAX_NESTING: u32 = 9;
/// About how many bytes are swapped at a time on the way out.
const CHUNK: usize = 1 << 16;

/// NumPy's type for each scalar.
const SCALARS: [(Scalar, &str, &str); 13] = [
    (Scalar::Bool, "|b1", "bool"),
    (Scalar::I8, "|i1", "int8"),
    (Scalar::Char, "|i1", "int8"),
    (Scalar::U8, "|u1", "uint8"),
    (Scalar::I16, "<i2", "int16"),
    (Scalar::U16, "<u2", "uint16"),
    (Scalar::I32, "<i4", "int32"),
    (Scalar::U32, "<u4", "uint32"),
    (Scalar::I64, "<i8", "int64"),
    (Scalar::U64, "<u8", "uint64"),
    (Scalar::F16, "<f2", "float16"),
    (Scalar::F32, "<f4", "float32"),
    (Scalar::F64, "<f8", "float64"),
];

fn row(scalar: Scalar) -> (Scalar, &'static str, &'static str) {
    SCALARS.into_iter().find(|row| row.0 == scalar).expect("every scalar has a row")
}

/// NumPy's name for a scalar.
pub(crate) fn dtype_name(scalar: Scalar) -> &'static str {
    row(scalar).2
}

/// What NumPy knows of an array besides its data, which in memory is little-endian and in C order.
#[derive(Clone, Debug)]
pub(crate) struct Header {
    dtype: DType,
    pub shape: Vec<u64>,
}

impl Header {
    pub fn new(scalar: Scalar, shape: Vec<u64>) -> Self {
        let dtype = DType::Plain(row(scalar).1.parse().expect("the table's types are valid"));
        Self { dtype, shape }
    }

    /// The number that the array consists of, if any. A complex number is two floats.
    pub fn scalar(&self) -> Option<Scalar> {
        let DType::Plain(ty) = &self.dtype else { return None };
        let code = match ty.type_char() {
            TypeChar::Complex => format!("f{}", ty.size_field() / 2),
            kind => format!("{}{}", kind.to_str(), ty.size_field()),
        };
        SCALARS.into_iter().find(|row| row.1[1..] == code).map(|row| row.0)
    }

    pub fn dtype_name(&self) -> String {
        match (&self.dtype, self.scalar()) {
            (DType::Plain(ty), _) if ty.type_char() == TypeChar::Complex => {
                format!("complex{}", ty.size_field() * 8)
            }
            (_, Some(scalar)) => dtype_name(scalar).into(),
            (dtype, None) => dtype.descr(),
        }
    }

    /// Bytes of data, if that is a number that a machine can hold.
    pub fn size(&self) -> Option<usize> {
        let item = self.dtype.num_bytes()?;
        self.shape.iter().try_fold(item, |size, &length| size.checked_mul(length.try_into().ok()?))
    }

    /// The size of an item, if the dtype has fields.
    pub fn record_size(&self) -> Option<usize> {
        self.dtype.num_bytes().filter(|_| matches!(self.dtype, DType::Record(_)))
    }

    /// Writes a whole file.
    pub fn write(&self, data: &[u8], writer: &mut dyn Write) -> io::Result<()> {
        let options = WriteOptions::new_header_only().dtype(self.dtype.clone()).shape(&self.shape);
        let writer = options.writer(writer).write_header_only()?;
        if !is_big_endian(&self.dtype) {
            return writer.write_all(data);
        }
        data.chunks(CHUNK.next_multiple_of(item_size(&self.dtype).max(1))).try_for_each(|chunk| {
            let mut chunk = chunk.to_vec();
            swap(&self.dtype, &mut chunk);
            writer.write_all(&chunk)
        })
    }
}

fn is_big_endian(dtype: &DType) -> bool {
    match dtype {
        DType::Plain(ty) => ty.endianness() == Endianness::Big,
        DType::Array(_, element) => is_big_endian(element),
        DType::Record(fields) => fields.iter().any(|field| is_big_endian(&field.dtype)),
    }
}

/// For a part of a dtype that has a size.
fn item_size(dtype: &DType) -> usize {
    dtype.num_bytes().unwrap_or_default()
}

/// Reverses the bytes of each big-endian number in some items.
fn swap(dtype: &DType, items: &mut [u8]) {
    if items.is_empty() || !is_big_endian(dtype) {
        return;
    }
    match dtype {
        DType::Plain(ty) => {
            let size = match ty.type_char() {
                TypeChar::Complex => item_size(dtype) / 2,
                TypeChar::UnicodeStr => size_of::<char>(),
                TypeChar::ByteStr | TypeChar::RawData => return,
                _ => item_size(dtype),
            };
            items.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        DType::Array(_, element) => swap(element, items),
        DType::Record(fields) => {
            for mut item in items.chunks_exact_mut(item_size(dtype)) {
                for Field { dtype, .. } in fields {
                    swap(dtype, item.split_off_mut(..item_size(dtype)).unwrap_or_default());
                }
            }
        }
    }
}

/// A file whose header has been read and checked.
pub(crate) struct Reader {
    pub header: Header,
    order: Order,
    data: BufReader<File>,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self> {
        let mut data = BufReader::new(File::open(path)?);
        let text = read_header(&mut data)?;
        let parsed = [MAGIC, &[3, 0], &(text.len() as u32).to_le_bytes(), &text].concat();
        let parsed = NpyHeader::from_reader(&parsed[..]).map_err(|error| {
            // What follows an arrow is a drawing of the parser's grammar.
            let error = error.to_string();
            let cause = error.split(" -->").next().unwrap_or_default().trim_end_matches([':', ' ']);
            anyhow!("its header is damaged, or has a dtype that is not supported: {cause}")
        })?;
        ensure!(!parsed.uses_pickled_array(), "it holds Python objects, and not numbers");
        let header = Header { dtype: parsed.dtype(), shape: parsed.shape().into() };
        let size = header.size().context("its header is damaged: the shape is impossibly large")?;
        let metadata = data.get_ref().metadata()?;
        if metadata.is_file()
            && let present = metadata.len().saturating_sub(data.stream_position()?)
            && present != size as u64
        {
            let fault = if present < size as u64 { "cut short" } else { "damaged" };
            bail!("it is {fault}: its header describes {size} bytes of data, and {present} follow");
        }
        Ok(Self { header, order: parsed.order(), data })
    }

    /// Fills `bytes`, which has the header's size.
    pub fn read_into(mut self, bytes: &mut [u8]) -> Result<()> {
        match self.order {
            Order::Fortran if !bytes.is_empty() => self.read_transposed(bytes),
            _ => self.data.read_exact(bytes),
        }
        .context("its data is cut short")?;
        swap(&self.header.dtype, bytes);
        Ok(())
    }

    /// Reads items whose first index varies fastest into their places in C order.
    fn read_transposed(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        let mut item = bytes.len();
        let mut axes: Vec<_> = (self.header.shape.iter().filter(|&&length| length > 1))
            .map(|&length| {
                let extent = item;
                item /= length as usize;
                Axis { extent, stride: item, offset: 0 }
            })
            .collect();
        for _ in 0..bytes.len() / item {
            let offset: usize = axes.iter().map(|axis| axis.offset).sum();
            self.data.read_exact(&mut bytes[offset..][..item])?;
            for axis in &mut axes {
                axis.offset += axis.stride;
                if axis.offset < axis.extent {
                    break;
                }
                axis.offset = 0;
            }
        }
        Ok(())
    }
}

/// One index of an array in C order, in bytes.
struct Axis {
    extent: usize,
    stride: usize,
    offset: usize,
}

/// The header's dictionary in UTF-8, once it is known to be safe to parse.
fn read_header(file: &mut impl Read) -> Result<Vec<u8>> {
    let mut raw = Vec::new();
    file.take(MAGIC.len() as u64 + 2).read_to_end(&mut raw)?;
    let (width, is_latin1) = match raw.strip_prefix(MAGIC) {
        Some([1, 0]) => (2, true),
        Some([2, 0]) => (4, true),
        Some([3, 0]) => (4, false),
        Some([major, minor]) => bail!("it has the unknown .npy version {major}.{minor}"),
        _ if raw.starts_with(b"PK") => {
            bail!("it is a .npz archive: write one array with `np.save`")
        }
        _ => bail!("it is not a .npy file: write one with NumPy's `np.save`"),
    };
    let cut_short = |_| anyhow!("its header is cut short");
    let mut length = [0; 4];
    file.read_exact(&mut length[..width]).map_err(cut_short)?;
    let length = u32::from_le_bytes(length);
    ensure!(length <= MAX_HEADER, "its header has {length} bytes, and the limit is {MAX_HEADER}");
    let mut text = vec![0; length as usize];
    file.read_exact(&mut text).map_err(cut_short)?;
    ensure!(is_shallow(&text), "its header nests too deeply");
    Ok(if is_latin1 { String::from_iter(text.into_iter().map(char::from)).into() } else { text })
}

/// Whether a header has at most one dictionary, and [`MAX_NESTING`] brackets around anything.
fn is_shallow(text: &[u8]) -> bool {
    let (mut depth, mut dictionaries, mut quote) = (0u32, 0, None);
    let mut bytes = text.iter();
    while let Some(&byte) = bytes.next() {
        match (quote, byte) {
            (Some(_), b'\\') => drop(bytes.next()),
            (Some(open), _) => quote = (byte != open).then_some(open),
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'{') => dictionaries += 1,
            (None, b'(' | b'[') => depth += 1,
            (None, b')' | b']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING || dictionaries > 1 {
            return false;
        }
    }
    true
}
