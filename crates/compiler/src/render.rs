//! One diagnostic as text.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use cuda2wasm_ir::{Diagnostic, Note, Position, Severity, SourceMap, Span};

/// The most steps shown of a macro trace, and the most notes.
const MAX_STEPS: usize = 8;
/// Bytes of a line shown before and after the start of a span.
const REACH: usize = 120;
/// The most characters shown of a message, which may quote a type of any length.
const MAX_MESSAGE: usize = 2000;

/// Points at the place outside any macro, since that is the line that the user is working on, and
/// then follows the macros inward.
pub(crate) fn render(diagnostic: &Diagnostic, sources: &SourceMap, color: bool) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Remark => Level::NOTE.with_name("remark"),
    };
    let title = Group::with_title(level.primary_title(printable(&diagnostic.message)));
    let mut groups = vec![quote(title, sources.outermost(diagnostic.span), sources)];

    let trace = abridge(macro_trace(diagnostic.span, sources), "macro expansions");
    let notes = abridge(diagnostic.notes.clone(), "notes");
    let append = |groups: &mut Vec<Group>, level: Level<'static>, message: &str| {
        let last = groups.pop().map(|group| group.element(level.message(printable(message))));
        groups.extend(last);
    };
    for Note { message, span } in trace.iter().chain(&notes) {
        if sources.file(*span).is_some() {
            let title = Group::with_title(Level::NOTE.secondary_title(printable(message)));
            groups.push(quote(title, *span, sources));
        } else {
            append(&mut groups, Level::NOTE, message);
        }
    }
    if let Some(help) = &diagnostic.help {
        append(&mut groups, Level::HELP, help);
    }
    let renderer = if color { Renderer::styled() } else { Renderer::plain() };
    renderer.term_width(3 * REACH).render(&groups)
}

/// A note inside each macro that led to `span`, outermost first.
fn macro_trace(span: Span, sources: &SourceMap) -> Vec<Note> {
    let mut inside = span;
    let mut notes: Vec<Note> = (sources.trace(span))
        .map(|expansion| Note {
            message: format!("in the macro `{}`", expansion.name),
            span: std::mem::replace(&mut inside, expansion.site),
        })
        .collect();
    notes.reverse();
    notes
}

/// Keeps both ends of a long list.
fn abridge(mut notes: Vec<Note>, what: &str) -> Vec<Note> {
    if notes.len() > MAX_STEPS + 1 {
        let middle = MAX_STEPS / 2..notes.len() - MAX_STEPS / 2;
        let message = format!("{} more {what} are left out", middle.len());
        notes.splice(middle, [Note { message, span: Span::default() }]);
    }
    notes
}

/// Adds the line on which `span` starts, if it is anywhere.
fn quote<'a>(group: Group<'a>, span: Span, sources: &SourceMap) -> Group<'a> {
    let Some(Position { file, line, column }) = sources.position(span) else { return group };
    let text = &*file.text;
    let offset = |offset: u32| offset.saturating_sub(file.start) as usize;
    let start = text.floor_char_boundary(offset(span.start));

    let before = &text[text.floor_char_boundary(start.saturating_sub(REACH))..start];
    let before = before.rsplit('\n').next().unwrap_or_default();
    let after = &text[start..text.floor_char_boundary(start + REACH)];
    let after = after.lines().next().unwrap_or_default();
    let (marked, rest) =
        after.split_at(after.floor_char_boundary(offset(span.end).saturating_sub(start)));

    let cut_before = before.chars().count() + 1 < column as usize;
    let cut_after = !matches!(text.as_bytes().get(start + after.len()), None | Some(b'\r' | b'\n'));
    let ellipsis = |cut| if cut { "..." } else { "" };
    let [before, marked, rest] = [before, marked, rest].map(printable);
    let before = [ellipsis(cut_before), &before].concat();
    let snippet = Snippet::source([&before, &marked, &rest, ellipsis(cut_after)].concat())
        .line_start(line as usize)
        .annotation(AnnotationKind::Primary.span(before.len()..before.len() + marked.len()));
    let path = printable(&file.name);
    if cut_before {
        // The renderer would count the column from the cut.
        let origin = Origin::path(path).line(line as usize).char_column(column as usize);
        group.element(origin).element(snippet)
    } else {
        group.element(snippet.path(path))
    }
}

/// Text that cannot move a terminal's cursor or flood it.
fn printable(text: &str) -> String {
    let visible =
        |c: char| if c.is_control() && !matches!(c, '\t' | '\n') { '\u{fffd}' } else { c };
    let mut chars = text.chars();
    let mut shown: String = chars.by_ref().take(MAX_MESSAGE).map(visible).collect();
    shown.extend(chars.next().map(|_| "..."));
    shown
}

#[cfg(test)]
mod tests {
    use cuda2wasm_ir::Expansion;

    use super::*;

    /// A map of one file, and the span of the last `word` in it.
    fn file(text: &str, word: &str) -> (SourceMap, Span) {
        let mut sources = SourceMap::default();
        let start = sources.add_file("k.cu".into(), text.into(), false);
        let start = start + text.rfind(word).unwrap() as u32;
        (sources, Span { start, end: start + word.len() as u32, ..Span::default() })
    }

    #[test]
    fn shows_the_place_the_line_a_caret_and_the_help() {
        let (sources, span) = file("int a;\r\nint b = oops;\r\n", "oops");
        let error = Diagnostic::error(span, "`oops` is not declared")
            .with_note(Span::default(), "<vector> was skipped")
            .with_help("declare it");
        let expected = "\
error: `oops` is not declared
 --> k.cu:2:9
  |
2 | int b = oops;
  |         ^^^^
  |
  = note: <vector> was skipped
  = help: declare it";
        assert_eq!(render(&error, &sources, false), expected);
    }

    #[test]
    fn a_long_line_is_cut_and_keeps_its_column() {
        let text = format!("{0}oops\x1b[2J{0}", "é ".repeat(100_000));
        let (sources, span) = file(&text, "oops");
        let text = render(&Diagnostic::error(span, "no\x07"), &sources, false);
        assert!(text.contains("k.cu:1:200001\n") && text.contains(" ^^^^"), "{text}");
        assert!(text.len() < 1000 && !text.contains(['\x1b', '\x07']), "{text}");
    }

    #[test]
    fn the_end_of_a_file_can_be_pointed_at() {
        for (text, place) in [("int f() {", "k.cu:1:10"), ("int f() {\n", "k.cu:2:1")] {
            let (sources, span) = file(text, "");
            let text = render(&Diagnostic::error(span, "expected `}`"), &sources, false);
            assert!(text.contains(place) && text.contains('^'), "{text}");
        }
    }

    #[test]
    fn a_macro_trace_starts_at_the_use_and_is_capped() {
        let (mut sources, mut span) = file("#define M oops\nM;", "M");
        for depth in 0..100 {
            let name = format!("M{depth}").into();
            let expansion = sources.expansions.push(Expansion { name, site: span }).into();
            span = Span { start: 11, end: 15, expansion };
        }
        let text = render(&Diagnostic::error(span, "no"), &sources, false);
        assert!(text.starts_with("error: no\n --> k.cu:2:1\n"), "{text}");
        assert_eq!(text.matches("k.cu:1:11").count(), MAX_STEPS, "{text}");
        assert!(text.find("`M0`").unwrap() < text.find("92 more macro").unwrap());
        assert!(text.contains("`M99`"));
    }
}
