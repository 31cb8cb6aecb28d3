//! Reads files and obeys their directives.

use cuda2wasm_ir::{Diagnostic, Severity, Span};

use super::expand::{Context, Input};
use super::headers::{FileId, Header, HeaderName, Headers};
use super::lexer::{Lexeme, Lexer, spell};
use super::macros::{Macro, Macros};
use super::packing::Packing;
use super::{
    Punct, Result, Symbol, TokenKind, condition, fail, known_headers, limits, literal, or_fail,
};

/// The directives that end a conditional's group of lines.
const GROUP_ENDS: [&str; 5] = ["elif", "elifdef", "elifndef", "else", "endif"];

/// A file that is being read.
struct OpenFile {
    id: FileId,
    library: bool,
    lexer: Lexer,
    /// Whether no token or directive has been read yet.
    untouched: bool,
    /// Its `#if` directives that have not ended, innermost last.
    conditionals: Vec<Conditional>,
}

struct Conditional {
    span: Span,
    /// Whether one of its groups has been chosen.
    taken: bool,
    seen_else: bool,
    /// Its macro, as long as it may turn out to be the file's include guard.
    guard: Option<Symbol>,
}

/// A directive's line.
struct Directive {
    name: String,
    /// The name's place.
    span: Span,
    operands: Vec<Lexeme>,
}

impl Directive {
    fn macro_name(&self) -> Result<(Symbol, Span)> {
        match self.operands.first() {
            Some(&Lexeme { kind: TokenKind::Ident(name), span, .. }) => Ok((name, span)),
            _ => fail(self.span, format!("`#{}` needs the name of a macro", self.name)),
        }
    }
}

/// Gives the tokens that conditionals and includes select.
pub struct Reader<'a> {
    pub headers: Headers<'a>,
    pub packing: Packing,
    /// The text of a `#pragma unroll` that no token has followed yet.
    pub unroll_hint: Option<String>,
    pub warnings: Vec<Diagnostic>,
    /// Each `#include` of a header that was treated as empty.
    pub skipped_headers: Vec<(String, Span)>,
    /// The file being read comes last, after the one that included it.
    open: Vec<OpenFile>,
    /// Counts toward [`limits::SOURCE_BYTES`].
    bytes_read: usize,
}

impl Input for Reader<'_> {
    #[inline(always)]
    fn read(&mut self, context: &mut Context) -> Result<Lexeme> {
        loop {
            let file = self.file();
            let (token, line_start) = file.lexer.next(&mut context.symbols)?;
            let untouched = std::mem::take(&mut file.untouched);
            context.in_library = file.library;
            match token.kind {
                TokenKind::Punct(Punct::Hash) if line_start => self.obey(untouched, context)?,
                TokenKind::Eof if let Some(open) = file.conditionals.last() => {
                    return fail(open.span, "this conditional has no `#endif`");
                }
                TokenKind::Eof if self.open.len() > 1 => drop(self.open.pop()),
                _ => return Ok(token),
            }
        }
    }
}

impl<'a> Reader<'a> {
    pub fn new(headers: Headers<'a>) -> Self {
        Self {
            headers,
            packing: Packing::default(),
            unroll_hint: None,
            warnings: Vec::new(),
            skipped_headers: Vec::new(),
            open: Vec::new(),
            bytes_read: 0,
        }
    }

    /// Leaves the file that has ended, and reads `id` instead.
    pub fn start(&mut self, id: FileId) {
        self.open.clear();
        self.enter(id);
    }

    fn enter(&mut self, id: FileId) {
        let file = &self.headers.files[id];
        self.bytes_read += file.text.len().max(limits::BYTES_PER_INCLUDE);
        let (lexer, library) = (Lexer::new(file.text.clone(), file.start), file.library);
        self.open.push(OpenFile { id, library, lexer, untouched: true, conditionals: Vec::new() });
    }

    #[inline(always)]
    fn file(&mut self) -> &mut OpenFile {
        self.open.last_mut().expect("the outermost file stays open")
    }

    /// Reads what follows a `#`, if anything does.
    fn directive(&mut self, context: &mut Context) -> Result<Option<Directive>> {
        let mut operands = self.file().lexer.rest_of_line(&mut context.symbols)?;
        let Some(&Lexeme { kind, span, .. }) = operands.first() else { return Ok(None) };
        // Preprocessed files say `# 12 "file"`.
        let name = match kind {
            TokenKind::Number(_) => "line",
            _ => context.symbols.spelling(operands.remove(0).kind),
        };
        Ok(Some(Directive { name: name.into(), span, operands }))
    }

    /// Obeys the directive whose `#` was just read, which may be the `first` thing in its file.
    fn obey(&mut self, first: bool, context: &mut Context) -> Result<()> {
        let Some(directive) = self.directive(context)? else { return Ok(()) };
        let span = directive.span;
        match directive.name.as_str() {
            "define" => self.define(&directive, context)?,
            "undef" => context.macros.set(directive.macro_name()?.0, None),
            "include" | "include_next" => self.include(directive, context)?,
            "if" | "ifdef" | "ifndef" => {
                let guards = first && directive.name == "ifndef";
                let guard = directive.operands.first().and_then(Lexeme::name).filter(|_| guards);
                let taken = self.holds(directive, context)?;
                self.file().conditionals.push(Conditional { span, taken, seen_else: false, guard });
                if !taken {
                    self.skip_groups(context)?;
                }
            }
            name if GROUP_ENDS.contains(&name) => {
                if !self.next_group(directive, context)? {
                    self.skip_groups(context)?;
                }
            }
            "line" => line(directive, context)?,
            "pragma" => self.pragma(&directive.operands, span, context)?,
            "error" => {
                return fail(
                    span,
                    format!("#error {}", spell(&directive.operands, &context.symbols)),
                );
            }
            "warning" => {
                let message = format!("#warning {}", spell(&directive.operands, &context.symbols));
                self.warnings.push(Diagnostic::new(Severity::Warning, span, message));
            }
            "ident" | "sccs" => {}
            name => return fail(span, format!("`#{name}` is not a directive")),
        }
        Ok(())
    }

    fn define(&mut self, directive: &Directive, context: &mut Context) -> Result<()> {
        let (name, span) = directive.macro_name()?;
        let (body, library) = (&directive.operands[1..], self.file().library);
        let pragma = as_pragma_operator(body, context);
        let new = Macro::parse(
            (name, span),
            pragma.as_ref().map_or(body, |tokens| tokens),
            library,
            &mut context.symbols,
        )?;
        let id = self.file().id;
        if let Some(old) = context.macros.get(name)
            && !(old.library || library || self.headers.files[id].installed || old.is_same(&new))
        {
            let message = format!("the macro `{}` is redefined", new.name);
            let warning = Diagnostic::new(Severity::Warning, span, message);
            self.warnings.push(warning.with_note(old.span, "this definition no longer counts"));
        }
        context.macros.set(name, Some(new));
        Ok(())
    }

    fn include(&mut self, directive: Directive, context: &mut Context) -> Result<()> {
        let next = directive.name == "include_next";
        let header = HeaderName::parse(directive.operands, directive.span, next, context)?;
        let from = self.file().id;
        let found = self.headers.find(&header, from, &mut context.sources)?;
        let HeaderName { path, span, .. } = header;
        let found = match found {
            Header::Skipped if known_headers::is_from_pytorch(&path) => {
                self.skipped_headers.push((path.clone(), span));
                self.headers.bundled("torch.h", &mut context.sources).map_or(found, Header::File)
            }
            _ => found,
        };
        match found {
            Header::File(id) => {
                let file = &self.headers.files[id];
                let guarded = file.guard.is_some_and(|name| context.macros.get(name).is_some());
                if !file.once && !guarded {
                    self.enter(id);
                }
            }
            Header::InPrelude => {}
            Header::Skipped => self.skipped_headers.push((path, span)),
            Header::Missing if self.headers.options.whole_program => {
                self.skipped_headers.push((path, span));
            }
            Header::Missing => {
                let error = Diagnostic::error(span, format!("cannot find the header `{path}`"));
                let help = format!(
                    "add its folder with `-I DIR`, or pass `--skip-header {path}` if no kernel \
                     needs it"
                );
                return Err(error.with_help(help).into());
            }
        }
        let message = if self.open.len() > limits::INCLUDE_DEPTH {
            format!("includes are nested more than {} deep", limits::INCLUDE_DEPTH)
        } else if self.bytes_read > limits::SOURCE_BYTES {
            format!("includes add up to more than {} MiB", limits::SOURCE_BYTES >> 20)
        } else {
            return Ok(());
        };
        let help = "start a header with `#pragma once`, so that it is read only once";
        Err(Diagnostic::error(span, message).with_help(help).into())
    }

    /// Whether the condition of an `#if`, `#elif` or their like holds.
    fn holds(&mut self, directive: Directive, context: &mut Context) -> Result<bool> {
        if directive.name.ends_with("def") {
            let defined = context.is_defined(directive.macro_name()?.0);
            return Ok(defined != directive.name.ends_with("ndef"));
        }
        let from = self.file().id;
        condition::evaluate(directive.operands, directive.span, context, &mut |header, context| {
            let found = self.headers.find(header, from, &mut context.sources)?;
            Ok(!matches!(found, Header::Missing))
        })
    }

    /// Obeys an `#elif`, `#else` or `#endif`, and tells whether the lines after it count.
    fn next_group(&mut self, directive: Directive, context: &mut Context) -> Result<bool> {
        let Directive { name, span, .. } = &directive;
        let file = self.file();
        let Some(conditional) = file.conditionals.pop() else {
            return fail(*span, format!("this `#{name}` has no `#if`"));
        };
        if name == "endif" {
            let id = file.id;
            if conditional.guard.is_some() && file.lexer.at_end()? {
                self.headers.files[id].guard = conditional.guard;
            }
            return Ok(true);
        }
        if conditional.seen_else {
            return fail(*span, format!("this `#{name}` comes after an `#else`"));
        }
        let seen_else = name == "else";
        let chosen = !conditional.taken && (seen_else || self.holds(directive, context)?);
        let taken = conditional.taken || chosen;
        self.file().conditionals.push(Conditional { taken, seen_else, guard: None, ..conditional });
        Ok(chosen)
    }

    /// Skips to the chosen group of the innermost conditional, past its end, or to the file's end.
    fn skip_groups(&mut self, context: &mut Context) -> Result<()> {
        let mut depth = 0usize;
        loop {
            let (token, line_start) = self.file().lexer.next(&mut context.symbols)?;
            if token.kind == TokenKind::Eof {
                return Ok(());
            }
            if line_start
                && token.is(Punct::Hash)
                && let Some(directive) = self.directive(context)?
            {
                let ends_group = match directive.name.as_str() {
                    "if" | "ifdef" | "ifndef" => {
                        depth += 1;
                        false
                    }
                    "endif" if depth > 0 => {
                        depth -= 1;
                        false
                    }
                    name => depth == 0 && GROUP_ENDS.contains(&name),
                };
                if ends_group && self.next_group(directive, context)? {
                    return Ok(());
                }
            }
        }
    }

    /// Obeys a pragma that changes a program's meaning. Of the hints, `unroll` is noted for NVRTC.
    pub fn pragma(&mut self, tokens: &[Lexeme], span: Span, context: &mut Context) -> Result<()> {
        let Some((name, operands)) = tokens.split_first() else { return Ok(()) };
        match context.symbols.spelling(name.kind) {
            "once" => {
                let id = self.file().id;
                self.headers.files[id].once = true;
            }
            "unroll" => {
                let expanded = context.expand(tokens.to_vec()).ok();
                self.unroll_hint = expanded.map(|tokens| spell(&tokens, &context.symbols));
            }
            "pack" => self.packing.apply(operands, span, &context.symbols)?,
            action @ ("push_macro" | "pop_macro") => {
                let apply = if action == "push_macro" { Macros::save } else { Macros::restore };
                let Some(TokenKind::Str(text)) = operands.get(1).map(|token| token.kind) else {
                    return fail(span, format!("expected `{action}(\"NAME\")`"));
                };
                let name = or_fail(literal::unquoted(&context.symbols[text]), span)?;
                apply(&mut context.macros, context.symbols.intern(&name));
            }
            _ => {}
        }
        Ok(())
    }
}

/// nvcc preprocesses twice, so a macro may expand to `#pragma ...`. This is the same as `_Pragma`.
fn as_pragma_operator(body: &[Lexeme], context: &mut Context) -> Option<[Lexeme; 4]> {
    let [hash, word, rest @ ..] = body else { return None };
    if !hash.is(Punct::Hash) || context.symbols.spelling(word.kind) != "pragma" {
        return None;
    }
    let text = format!("\"{}\"", literal::escaped(&spell(rest, &context.symbols)));
    let [name, text] = ["_Pragma", &text].map(|text| context.symbols.intern(text));
    let kinds =
        [TokenKind::Ident(name), Punct::LParen.into(), TokenKind::Str(text), Punct::RParen.into()];
    Some(kinds.map(|kind| Lexeme { kind, ..*hash }))
}

fn line(directive: Directive, context: &mut Context) -> Result<()> {
    let (span, operands) = (directive.span, context.expand(directive.operands)?);
    let symbols = &context.symbols;
    let Some(number) = operands.first().and_then(|token| symbols.spelling(token.kind).parse().ok())
    else {
        return fail(span, "`#line` needs a line number");
    };
    let file = match operands.get(1).map(|token| token.kind) {
        Some(TokenKind::Str(text)) => Some(or_fail(literal::unquoted(&symbols[text]), span)?),
        Some(_) => return fail(span, "the file name of a `#line` must be a string"),
        None => None,
    };
    context.builtins.mark_line(span, number, file, &context.sources);
    Ok(())
}
