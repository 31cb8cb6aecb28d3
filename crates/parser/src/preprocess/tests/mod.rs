//! Text in, tokens or an error out.

use std::io;

use super::literal::{self, Encoding, FloatKind, IntKind, Number};
use super::*;

struct Disk<'a>(&'a [(&'a str, &'a str)]);

impl Files for Disk<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let file = self.0.iter().find(|(name, _)| *name == path);
        file.map(|(_, text)| text.as_bytes().to_vec()).ok_or(io::ErrorKind::NotFound.into())
    }
}

/// The tokens that come from the user's files, or the error with its line.
fn text(unit: &Preprocessed) -> String {
    let place = |span| unit.sources.position(unit.sources.outermost(span)).unwrap();
    if let [_] = unit.tokens[..] {
        let error = unit.diagnostics.last().unwrap();
        return format!("{}: {}", place(error.span).line, error.message);
    }
    let own = unit.tokens.iter().filter(|token| !place(token.span).file.library);
    own.map(|token| unit.symbols.spelling(token.kind)).collect::<Vec<_>>().join(" ").trim().into()
}

fn unit(source: impl AsRef<[u8]>) -> Preprocessed {
    preprocess("macros.h", source.as_ref(), &Options::default(), &[], &NoFiles)
}

fn with_files(source: &str, options: &Options, files: &[(&str, &str)]) -> Preprocessed {
    preprocess("src/main.cu", source.as_bytes(), options, &[], &Disk(files))
}

#[test]
fn expands_as_gcc_does() {
    let [ours, theirs] = [include_str!("macros.h"), include_str!("macros.expected")]
        .map(|source| text(&unit(source)));
    assert!(theirs.starts_with("self + 1 ;"), "{theirs}");
    ours.split(';').zip(theirs.split(';')).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    assert_eq!(ours, theirs);
}

#[test]
fn line_ends_and_encodings_change_nothing() {
    let source = b"\xef\xbb\xbf#define A 1 + \\\r\n 2\r\n/* \xff\xc0 */ A // \xe9\r\n__LINE__";
    assert_eq!(text(&unit(source)), "1 + 2 4");
}

#[test]
fn words_become_keywords_and_operators() {
    let unit = unit("__restrict xor <<< name");
    let kinds: Vec<_> = unit.tokens.iter().rev().take(6).rev().map(|token| token.kind).collect();
    let name = TokenKind::Ident(unit.symbols.get("name").unwrap());
    let [caret, shift, less] = [Punct::Caret, Punct::Shl, Punct::Lt].map(TokenKind::Punct);
    assert_eq!(kinds, [Keyword::Restrict.into(), caret, shift, less, name, TokenKind::Eof]);
}

#[test]
fn a_token_remembers_its_spelling_and_its_macros() {
    let unit = unit("#define INNER \\\n  deep\n#define OUTER(a) INNER a\n OUTER(given)");
    let [.., deep, given, _] = unit.tokens[..] else { panic!() };
    let place = |span| unit.sources.position(span).map(|at| (at.line, at.column)).unwrap();
    let trace: Vec<_> = unit.sources.trace(deep.span).map(|e| (&*e.name, place(e.site))).collect();
    assert_eq!(trace, [("INNER", (3, 18)), ("OUTER", (4, 2))]);
    assert_eq!([place(deep.span), place(given.span)], [(2, 3), (4, 8)]);
}

#[test]
fn the_command_line_defines_macros_for_the_file_and_for_snippets() {
    let defines = ["FLAG", "N=4", "SQUARE(x)=x*x"].map(String::from).into();
    let options = Options { defines, arch: 61, std: 14, ..Options::default() };
    let source = b"#define M 2\nFLAG SQUARE(N) __CUDA_ARCH__ __cplusplus __CUDACC__";
    let unit = preprocess("a.cu", source, &options, &["f<M>".into()], &NoFiles);
    assert_eq!(text(&unit), "1 4 * 4 610 201402L 1");
    let words: Vec<_> = unit.snippets[0].iter().map(|t| unit.symbols.spelling(t.kind)).collect();
    assert_eq!(words, ["f", "<", "2", ">", ""]);
}

#[test]
fn the_users_macros_leave_bundled_headers_alone() {
    let options = Options { defines: vec!["int=oops".into()], ..Options::default() };
    let unit = with_files("int", &options, &[]);
    let oops = TokenKind::Ident(unit.symbols.get("oops").unwrap());
    assert_eq!(unit.tokens.iter().filter(|token| token.kind == oops).count(), 1);
}

#[test]
fn includes_search_beside_the_file_and_then_the_folders() {
    let files = [
        ("src/a.h", "beside"),
        ("one/a.h", "first\n#include_next <a.h>"),
        ("two two/a.h", "second"),
        ("one/sub/once.h", "#pragma once\nonce\n#include \"guarded.h\"\n#include \"./once.h\""),
        ("one/sub/./once.h", "#pragma once\nonce\n#include \"guarded.h\"\n#include \"./once.h\""),
        ("one/sub/guarded.h", "#ifndef G\n#define G\nguarded\n#endif\n"),
        ("one/partly.h", "#ifndef G\n#endif\nagain"),
        ("one/cuda_runtime.h", "toolkit"),
    ];
    let options =
        Options { include_dirs: vec!["one/".into(), "two two".into()], ..Options::default() };
    let source = "#include \"a.h\"\n#define A <a.h>\n#include A\n#include <sub/once.h>\n\
        #include <sub/guarded.h>\n#include <partly.h>\n#include <partly.h>\n#undef G\n\
        #include <sub/guarded.h>\n#include <cuda_runtime.h>";
    let expected = "beside first second once guarded again again guarded";
    assert_eq!(text(&with_files(source, &options, &files)), expected);
}

#[test]
fn installed_libraries_come_last_and_without_the_c_library() {
    let files = [
        ("/usr/include/lib/a.h", "#include <unistd.h>\n#include \"b.h\"\ninstalled"),
        ("/usr/include/lib/b.h", "#include <compilers_own.h>\n#define A 1\n#define A 2"),
        ("/usr/include/unistd.h", "#error libc"),
        ("/usr/include/both.h", "theirs"),
        ("own/both.h", "mine"),
    ];
    let source = "#include <lib/a.h>\n#include <both.h>\n#include <unistd.h>\nA";
    for (folders, whole_program, expected) in [
        (&["own"][..], false, "installed mine 2"),
        (&["/usr/include/", "own"], false, "installed mine 2"),
        (&["own"], true, "mine A"),
        (&["/usr/include/", "own"], true, "installed mine 2"),
    ] {
        let include_dirs = folders.iter().map(|&folder| folder.into()).collect();
        let options = Options { include_dirs, whole_program, ..Options::default() };
        let unit = with_files(source, &options, &files);
        assert_eq!((text(&unit).as_str(), unit.diagnostics.len()), (expected, 0));
    }
}

#[test]
fn a_path_alone_does_not_tell_which_file_it_is() {
    let once = "#pragma once\nonce";
    let files = [
        ("/project/src/once.h", once),
        ("src/once.h", once),
        ("src/link/../a.h", "elsewhere"),
        ("src/a.h", "beside"),
        ("src/b.h", "found"),
    ];
    let options = Options { include_dirs: vec!["/project/src".into()], ..Options::default() };
    let source = r#"#include "once.h"
        #include <once.h>
        #include "a.h"
        #include "link/../a.h"
        #if !__has_include("absent/../b.h")
        #include "b.h"
        #endif"#;
    assert_eq!(text(&with_files(source, &options, &files)), "once beside elsewhere found");
}

#[test]
fn host_headers_are_skipped_and_recorded() {
    let options = Options { skipped_headers: vec!["mine.h".into()], ..Options::default() };
    let source = "#include <iostream>\n#include <cmath>\n#include <torch/extension.h>\n\
        #include \"mine.h\"\n#include <iostream>\n#include \"cuda.h\"";
    let unit = with_files(source, &options, &[]);
    let names: Vec<_> = unit.skipped_headers.iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["iostream", "torch/extension.h", "mine.h"]);
}

#[test]
fn packing_follows_its_pragmas() {
    let unit = unit(
        "a\n#pragma pack(2)\nb\n#pragma pack(push, 1)\nc _Pragma(\"pack(pop)\") d\n#pragma pack()\ne",
    );
    let first = unit.tokens.len() - 6;
    let packing: Vec<_> = (first..first + 5).map(|index| unit.packing_at(index)).collect();
    assert_eq!(packing, [None, Some(2), Some(1), Some(2), None]);
}

#[test]
fn warnings_do_not_stop_it() {
    let unit = unit("#warning mind this\n#define A 1\n#define A 1\n#define A 2\nA");
    let messages: Vec<_> = unit.diagnostics.iter().map(|warning| &warning.message).collect();
    assert_eq!(messages, ["#warning mind this", "the macro `A` is redefined"]);
    assert_eq!(text(&unit), "2");
}

#[test]
fn bad_input_is_named_with_its_line() {
    for (source, expected) in [
        ("\n#error don't  do it", "2: #error don't  do it"),
        ("#include \"gone.h\"", "1: cannot find the header `gone.h`"),
        ("#include gone", "1: expected a header's name, as \"file.h\" or <file.h>"),
        ("#frobnicate", "1: `#frobnicate` is not a directive"),
        ("\n/* open", "2: this comment never ends"),
        ("R\"(open", "1: this raw string never ends"),
        ("#if 1\n#if 0\n", "2: this conditional has no `#endif`"),
        ("#endif", "1: this `#endif` has no `#if`"),
        ("#if 0\n#else\n#elif 1\n#endif", "3: this `#elif` comes after an `#else`"),
        ("#if 1 +", "1: expected a value in this condition, found the end of the line"),
        ("#if F(1)", "1: expected an operator in this condition, found `(`"),
        ("#if 1.5", "1: expected an integer in this condition, found `1.5`"),
        ("#if 1 / 0", "1: this condition divides by zero"),
        ("#ifdef", "1: `#ifdef` needs the name of a macro"),
        ("#define F(a, a)", "1: two parameters are named `a`"),
        ("#define F(a", "1: expected `)` after a macro's parameters"),
        ("#define F(a) #b", "1: `#` must come before a parameter"),
        ("#define F a ##", "1: `##` needs a token on each side"),
        ("#define F(...) __VA_OPT__(", "1: `__VA_OPT__` needs an operand in parentheses"),
        ("#define F(a) a\nF(1, 2)", "2: `F` takes 1 argument, not 2"),
        ("#define F(a) a\nF((1)", "2: this call of `F` has no `)`"),
        ("#define F(a) a##+\nF(x)", "2: this macro forms `x+`, which is not one token"),
        ("#pragma pack(3)", "1: `#pragma pack` takes 1, 2, 4, 8 or 16"),
        ("_Pragma(once)", "1: `_Pragma` needs one string in parentheses"),
    ] {
        assert_eq!(text(&unit(source)), expected);
    }
}

#[test]
fn runaway_input_meets_a_limit() {
    let nested = |open: &str, depth| format!("{}x{}", open.repeat(depth), ")".repeat(depth));
    let doubling = "#define P(a) a##a\n#define F(a) P(a)\n";
    for (source, expected) in [
        ("#include \"macros.h\"".into(), "includes are nested more than 200 deep"),
        (format!("#if {}", nested("(", 300)), "this condition is nested more than 256 deep"),
        (format!("#define F(a) a\n{}", nested("F(", 300)), "macro calls are nested more than 256"),
        (format!("#define F(a) a a a a\n{}", nested("F(", 20)), "macros expand to more than"),
        (format!("{doubling}{}", nested("F(", 60)), "macros expand to more than"),
    ] {
        let found = text(&unit(source));
        assert!(found.contains(expected), "{found}");
    }
}

#[test]
fn numbers_have_the_types_of_lp64() {
    use IntKind::*;
    for (spelling, value, kind) in [
        ("0", 0, Int),
        ("017", 15, Int),
        ("0b1'01", 5, Int),
        ("0xEf", 239, Int),
        ("2147483648", 1 << 31, Long),
        ("0x80000000", 1 << 31, UnsignedInt),
        ("4294967296u", 1 << 32, UnsignedLong),
        ("0xffffffffffffffffLL", u64::MAX, UnsignedLongLong),
        ("1lu", 1, UnsignedLong),
        ("1ULL", 1, UnsignedLongLong),
    ] {
        assert_eq!(literal::number(spelling), Ok(Number::Int(value, kind)), "{spelling}");
    }
    for bad in ["08", "0x", "1f", "1uu", "1e", "1.2.3", "0x1.8", "18446744073709551616", "1_km"] {
        assert!(literal::number(bad).is_err(), "{bad}");
    }
}

#[test]
fn floats_are_rounded_once() {
    use FloatKind::*;
    for (spelling, value, kind) in [
        ("1.", 1.0, Double),
        (".5e1L", 5.0, LongDouble),
        ("0.1f", 0.1f32.into(), Float),
        ("1.00000005960464477539062501f", (1.0 + f32::EPSILON).into(), Float),
        ("0x1.8p1", 3.0, Double),
        ("0x1.000001p0f", 1.0, Float),
        ("0x1.00000100000000000000000000000000001p0f", (1.0 + f32::EPSILON).into(), Float),
        ("0x1.8p-149f", f32::from_bits(2).into(), Float),
        ("0x1.fffffffffffffp1023", f64::MAX, Double),
        ("0x1p-1074", f64::from_bits(1), Double),
        ("0x1p-99999", 0.0, Double),
        ("0x1p99999", f64::INFINITY, Double),
    ] {
        assert_eq!(literal::number(spelling), Ok(Number::Float(value, kind)), "{spelling}");
    }
}

#[test]
fn characters_and_strings_decode_their_escapes() {
    let values = [r"'\n'", r"'\xff'", r"'\101'", "'ab'", r"u'\u20ac'", r"'\''"];
    let values = values.map(|spelling| literal::character(spelling).unwrap().value);
    assert_eq!(values, [10, -1, 65, 0x6162, 0x20ac, 39]);
    assert!(["''", r"'\x'", "u'ab'"].iter().all(|bad| literal::character(bad).is_err()));

    let joined = literal::string([r#""\x4""#, r#""1\0é""#, r#"R"-(\n")-""#]).unwrap();
    assert_eq!(joined.bytes, "\u{4}1\0é\\n\"".as_bytes());
    let wide = literal::string(["\"a\"", "u\"€\""]).unwrap();
    assert_eq!((wide.encoding, wide.bytes), (Encoding::Utf16, vec![0x61, 0, 0xac, 0x20]));
    assert!(literal::string(["u\"a\"", "U\"b\""]).is_err());
}
