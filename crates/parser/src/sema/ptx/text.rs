//! The text of an `asm` statement, as instructions.

/// One statement of PTX. Braces only group, so they leave no trace.
#[derive(Debug, PartialEq)]
pub struct Instruction<'t> {
    /// The predicate after `@`, and whether it must be true.
    pub guard: Option<(&'t str, bool)>,
    /// Such as `mul.hi.s32`. For a declaration of registers, `reg` and their type.
    pub opcode: Vec<&'t str>,
    pub operands: Vec<Operand<'t>>,
}

#[derive(Debug, PartialEq)]
pub enum Operand<'t> {
    /// A register or a number.
    Plain(&'t str),
    /// `[register + offset]`
    Address(&'t str, &'t str),
    /// `{a, b}`
    Vector(Vec<&'t str>),
    /// `d|p`
    WithPredicate([&'t str; 2]),
}

impl Instruction<'_> {
    /// Whether its opcode has `modifier`, alone or before `::`.
    pub fn has(&self, modifier: &str) -> bool {
        self.opcode.iter().any(|part| part.split("::").next() == Some(modifier))
    }
}

impl<'t> Operand<'t> {
    /// The registers or numbers in it.
    pub fn registers(&self) -> &[&'t str] {
        match self {
            Self::Plain(name) | Self::Address(name, _) => std::slice::from_ref(name),
            Self::Vector(elements) => elements,
            Self::WithPredicate(both) => both,
        }
    }
}

pub fn instructions(text: &str) -> Vec<Instruction<'_>> {
    let mut found = Vec::new();
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "{};".contains(c));
        let is_comment = rest.starts_with("//");
        let (first, after) =
            rest.split_once(if is_comment { '\n' } else { ';' }).unwrap_or((rest, ""));
        if first.is_empty() {
            return found;
        }
        found.extend((!is_comment).then(|| instruction(first)));
        rest = after;
    }
}

fn instruction(mut text: &str) -> Instruction<'_> {
    let mut guard = None;
    if let Some(guarded) = text.strip_prefix('@') {
        let predicate;
        (predicate, text) = guarded.split_once(char::is_whitespace).unwrap_or((guarded, ""));
        guard = Some((predicate.trim_start_matches('!'), !predicate.starts_with('!')));
    }
    let mut opcode = Vec::new();
    text = text.trim_start();
    while opcode.is_empty() || text.starts_with('.') {
        text = text.trim_start_matches('.');
        let end =
            text.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap_or(text.len());
        opcode.push(&text[..end]);
        text = text[end..].trim_start();
    }
    let mut operands = Vec::new();
    while !text.is_empty() {
        let (operand, rest) = operand(text);
        operands.push(operand);
        text = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
    }
    Instruction { guard, opcode, operands }
}

/// The first operand of `text`, and the text after it.
fn operand(text: &str) -> (Operand<'_>, &str) {
    let enclosed = |open, close| text.strip_prefix(open)?.split_once(close);
    if let Some((address, rest)) = enclosed('[', ']') {
        let (base, offset) = address.split_once('+').unwrap_or((address, "0"));
        return (Operand::Address(base.trim(), offset.trim()), rest);
    }
    if let Some((elements, rest)) = enclosed('{', '}') {
        return (Operand::Vector(elements.split(',').map(str::trim).collect()), rest);
    }
    let (plain, rest) = text.split_once(',').unwrap_or((text, ""));
    match plain.split_once('|') {
        Some((value, predicate)) => {
            (Operand::WithPredicate([value.trim(), predicate.trim()]), rest)
        }
        None => (Operand::Plain(plain.trim()), rest),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_guards_vectors_and_addresses() {
        let found =
            instructions("{ .reg .pred p; // why; not\n @!p ld.v2.u32 {%0, t}, [%1 + 8]; }");
        let declaration = Instruction {
            guard: None,
            opcode: vec!["reg", "pred"],
            operands: vec![Operand::Plain("p")],
        };
        let operands = vec![Operand::Vector(vec!["%0", "t"]), Operand::Address("%1", "8")];
        let load =
            Instruction { guard: Some(("p", false)), opcode: vec!["ld", "v2", "u32"], operands };
        assert_eq!(found, [declaration, load]);
    }
}
