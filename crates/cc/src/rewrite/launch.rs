//! `kernel<<<configuration>>>(arguments)` becomes `(configure(configuration), kernel(arguments))`.
//! So the host's compiler chooses among overloads, deduces and converts, as for any call.

use super::tokens::Tokens;

/// Words that can stand just before a launch, and are no part of its kernel's name.
const STATEMENT_WORDS: [&str; 8] =
    ["if", "else", "while", "for", "do", "switch", "return", "constexpr"];

pub(super) fn rewrite_all(tokens: &mut Tokens) {
    for at in 1..tokens.len() {
        if is_triple(tokens, at, "<") && tokens.before(at) != "operator" && !tokens.is_erased(at) {
            // What cannot be read is left for the host's compiler to report.
            rewrite(tokens, at);
        }
    }
}

fn is_triple(tokens: &Tokens, at: usize, mark: &str) -> bool {
    (at..at + 3).all(|at| tokens.at(at) == mark)
}

fn rewrite(tokens: &mut Tokens, open: usize) -> Option<()> {
    let mut close = open + 3;
    while !(is_triple(tokens, close, ">") && tokens.at(close + 3) == "(") {
        if close >= tokens.len() || tokens.at(close) == ";" {
            return None;
        }
        close = tokens.skip(close);
    }
    let callee = callee_start(tokens, open)?..open;
    let call = [b"),", &tokens.spell(callee.clone())[..]].concat();
    tokens.erase(callee.start..open + 3);
    tokens.replace(open, " (::__cuda2wasm::__launch(");
    tokens.erase(close..close + 3);
    tokens.replace(close, call);
    tokens.append(tokens.partner(close + 3), ")");
    Some(())
}

/// Reads a postfix expression backwards from the token after it.
fn callee_start(tokens: &Tokens, mut at: usize) -> Option<usize> {
    let is_name = |at: usize| tokens.is_word(at) && !STATEMENT_WORDS.contains(&tokens.at(at));
    let ends_operand = |at: usize| is_name(at) || matches!(tokens.at(at), ">" | "]");
    loop {
        at = at.checked_sub(1)?;
        match tokens.at(at) {
            ">" => {
                at = (0..at).rev().take_while(|&open| tokens.at(open) != ";").find(|&open| {
                    tokens.at(open) == "<"
                        && tokens.is_word(open.wrapping_sub(1))
                        && tokens.skip_angles(open) == Some(at + 1)
                })?
            }
            "]" => at = tokens.partner(at),
            ")" => {
                at = tokens.partner(at);
                if !ends_operand(at.wrapping_sub(1)) {
                    return Some(at);
                }
            }
            _ if is_name(at) => {
                at -= usize::from(tokens.before(at) == "template");
                match tokens.before(at) {
                    "::" if !ends_operand(at.wrapping_sub(2)) => return Some(at - 1),
                    "::" | "." | "->" => at -= 1,
                    _ => return Some(at),
                }
            }
            _ => return None,
        }
    }
}
