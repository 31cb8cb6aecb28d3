//! The arithmetic types of generated kernels.

/// Ordered so that, from `Int` on, C++ converts two operands to the greater of their types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Type {
    Bool,
    #[strum(to_string = "signed char")]
    Char,
    #[strum(to_string = "unsigned char")]
    UChar,
    Short,
    #[strum(to_string = "unsigned short")]
    UShort,
    Int,
    Unsigned,
    #[strum(to_string = "long long")]
    Long,
    #[strum(to_string = "unsigned long long")]
    ULong,
    Float,
    Double,
}

impl Type {
    /// The types that arithmetic is done in.
    pub const PROMOTED: [Self; 6] =
        [Self::Int, Self::Unsigned, Self::Long, Self::ULong, Self::Float, Self::Double];

    pub fn promoted(self) -> Self {
        self.max(Self::Int)
    }

    pub fn is_float(self) -> bool {
        self >= Self::Float
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Bool | Self::UChar | Self::UShort | Self::Unsigned | Self::ULong)
    }

    pub fn size(self) -> usize {
        match self {
            Self::Bool | Self::Char | Self::UChar => 1,
            Self::Short | Self::UShort => 2,
            Self::Int | Self::Unsigned | Self::Float => 4,
            Self::Long | Self::ULong | Self::Double => 8,
        }
    }

    /// A literal of a promoted type, or of `bool`.
    pub fn literal(self, digits: &str) -> String {
        let fraction = if digits.contains(['.', 'e']) { "" } else { ".0" };
        match self {
            Self::Bool => (digits != "0").to_string(),
            Self::Unsigned => format!("{digits}u"),
            Self::Long => format!("{digits}ll"),
            Self::ULong => format!("{digits}ull"),
            Self::Float => format!("{digits}{fraction}f"),
            Self::Double => format!("{digits}{fraction}"),
            _ => digits.into(),
        }
    }

    /// The bytes of `value` converted to this type.
    pub fn encode(self, value: i64) -> impl Iterator<Item = u8> {
        let bits = match self {
            Self::Float => (value as f32).to_bits().into(),
            Self::Double => (value as f64).to_bits(),
            _ => value as u64,
        };
        bits.to_le_bytes().into_iter().take(self.size())
    }

    /// One element as text, which is the same for all NaNs and otherwise differs with its bits.
    pub fn show(self, bytes: &[u8]) -> String {
        let bits = bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let unused = 64 - 8 * bytes.len();
        match self {
            Self::Float => format!("{:?}", f32::from_bits(bits as u32)).to_lowercase(),
            Self::Double => format!("{:?}", f64::from_bits(bits)).to_lowercase(),
            _ if self.is_unsigned() => bits.to_string(),
            _ => ((bits << unused) as i64 >> unused).to_string(),
        }
    }
}
