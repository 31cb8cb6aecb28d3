//! Tokens as text, each under its own file and line.

use crate::preprocess::{Preprocessed, TokenKind, literal};
use crate::syntax::ast::TokenRange;

/// A longer gap between tokens is bridged with `#line`.
const MAX_EMPTY_LINES: u32 = 4;

/// The text of the tokens in `ranges`.
pub(super) fn ranges(unit: &Preprocessed, ranges: &[TokenRange]) -> String {
    let mut text = String::new();
    let (mut place, mut packing, mut previous) = (None, None, TokenKind::Eof);
    for index in ranges.iter().flat_map(|range| range.start as usize..range.end as usize) {
        let token = unit.tokens[index];
        if packing != unit.packing_at(index) {
            packing = unit.packing_at(index);
            let alignment = packing.map(|bytes| bytes.to_string()).unwrap_or_default();
            text += &format!("\n#pragma pack({alignment})");
            place = None;
        }
        if let Some(hint) = unit.unroll_hint_at(index) {
            text += &format!("\n#pragma {hint}");
            place = None;
        }
        if let Some(at) = unit.sources.position(unit.sources.outermost(token.span)) {
            let same_file = place.filter(|&(file, _)| file == at.file.start);
            match same_file.and_then(|(_, line)| at.line.checked_sub(line)) {
                Some(gap @ ..=MAX_EMPTY_LINES) => text += &"\n".repeat(gap as usize),
                _ => {
                    text +=
                        &format!("\n#line {} \"{}\"\n", at.line, literal::escaped(&at.file.name))
                }
            }
            place = Some((at.file.start, at.line));
        }
        // A literal with a suffix is two tokens here, and one to NVRTC.
        let is_suffix = matches!(previous, TokenKind::Char(_) | TokenKind::Str(_))
            && matches!(token.kind, TokenKind::Ident(_));
        if !is_suffix && !text.ends_with('\n') {
            text.push(' ');
        }
        text += unit.symbols.spelling(token.kind);
        previous = token.kind;
    }
    text + "\n"
}
