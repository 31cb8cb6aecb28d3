//! How much input the preprocessor takes before it refuses.

/// Files open at once, each included by the one before.
pub const INCLUDE_DEPTH: usize = 200;
/// Bytes of source, counting a file each time that it is read.
pub const SOURCE_BYTES: usize = 64 << 20;
/// The least that reading a file counts toward [`SOURCE_BYTES`].
pub const BYTES_PER_INCLUDE: usize = 256;
/// Tokens that macros take and give in all, plus the bytes that `#` and `##` write.
pub const MACRO_TOKENS: usize = 8 << 20;
/// Macro calls in one another's arguments, and operators nested in one `#if`.
pub const NESTING: usize = 256;
