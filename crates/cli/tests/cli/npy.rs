//! `.npy` files in and out. The files here follow the format's specification.

use crate::{Folder, SCALE};

fn file(version: u8, dictionary: &str, data: &[u8]) -> Vec<u8> {
    let length = (dictionary.len() as u32 + 1).to_le_bytes();
    let length = &length[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY", &[version, 0][..], length, dictionary.as_bytes(), b"\n", data].concat()
}

fn dictionary(descr: &str, shape: &str) -> String {
    format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}")
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// The dtype, shape and data of a saved file.
fn saved(folder: &Folder, name: &str) -> (String, Vec<u64>, Vec<u8>) {
    let bytes = folder.read(name);
    let mut rest = &bytes[..];
    let header = npyz::NpyHeader::from_reader(&mut rest).unwrap();
    assert_eq!(header.order(), npyz::Order::C);
    (header.dtype().descr(), header.shape().into(), rest.into())
}

/// Doubles the first element, saving over the input.
#[track_caller]
fn round_trip(contents: Vec<u8>) -> (String, Vec<u64>, Vec<u8>) {
    let folder = Folder::with(SCALE);
    folder.write("my data.npy", contents);
    assert_eq!(folder.shows(1, "data=my~data.npy factor=2 --save data=my~data.npy"), "");
    saved(&folder, "my data.npy")
}

#[test]
fn every_version_and_shape_comes_back() {
    for (version, text, shape, given, expected) in [
        (1, "(1, 2)", &[1, 2][..], &[1.0, 5.0][..], &[2.0, 5.0][..]),
        (2, "()", &[], &[4.0], &[8.0]),
        (3, "(3, 0)", &[3, 0], &[], &[]),
    ] {
        let back = round_trip(file(version, &dictionary("'<f4'", text), &floats(given)));
        assert_eq!(back, ("'<f4'".into(), shape.into(), floats(expected)));
    }
}

#[test]
fn a_kernel_sees_its_own_byte_order() {
    let big = |values: [f32; 2]| values.map(f32::to_be_bytes).concat();
    let back = round_trip(file(1, &dictionary("'>f4'", "(2,)"), &big([1.5, 7.0])));
    assert_eq!(back, ("'>f4'".into(), vec![2], big([3.0, 7.0])));
}

#[test]
fn records_may_be_big_endian_and_have_latin_1_names() {
    let folder = Folder::with(
        "struct S { int a; short b[2]; };
        __global__ void k(S* x) { x[1].a += x[0].b[1]; }",
    );
    let descr = "[('?', '>i4'), ('b', '>i2', (2,))]";
    let data = |last| [0, 0, 0, 1, 0, 2, 0, 255, 0, 0, 1, last, 0, 5, 0, 6];
    let mut contents = file(1, &dictionary(descr, "(2,)"), &data(0));
    *contents.iter_mut().find(|byte| **byte == b'?').unwrap() = 0xB5;
    folder.write("x.npy", contents);
    assert_eq!(folder.shows(1, "x=x.npy --save x=y.npy"), "");
    let (descr, _, back) = saved(&folder, "y.npy");
    assert!(descr.contains('µ') && descr.contains(">i4"), "{descr}");
    assert_eq!(back, data(255));

    folder.write("x.npy", file(1, &dictionary("[('a', '<i4'), ('b', '|u1')]", "(4,)"), &[0; 20]));
    assert!(folder.shows(1, "x=x.npy").contains("records have 5 bytes, and `S` has 8"));
}

#[test]
fn a_kernel_sees_c_order() {
    // np.arange(12).reshape(2, 1, 3, 2).ravel("F")
    let columns = [0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11].map(|value| value as f32);
    let dictionary = dictionary("'<f4'", "(2, 1, 3, 2)").replace("False", "True");
    let rows: Vec<_> = (0..12).map(|value| value as f32).collect();
    assert_eq!(round_trip(file(1, &dictionary, &floats(&columns))).2, floats(&rows));
}

#[test]
fn a_dtype_must_suit_the_pointee() {
    for (pointee, descr, error) in [
        ("unsigned", "'<i4'", None),
        ("float4", "'<f4'", None),
        ("float2", "'<c8'", None),
        ("half", "'<f2'", None),
        ("half2", "'<f4'", Some("float16 is needed")),
        ("__nv_bfloat16", "'<u2'", None),
        ("void", "'<f8'", None),
        ("char", "'<f4'", None),
        ("S", "[('a', '<i4'), ('b', '<f4')]", None),
        ("float", "'<f8'", Some("x.npy has dtype float64, and float32 is needed")),
        ("float4", "'<i4'", Some("has dtype int32")),
        ("int", "'<i8'", Some("has dtype int64")),
        ("bool", "'|u1'", Some("has dtype uint8")),
    ] {
        let folder = Folder::with(&format!(
            "#include <cuda_fp16.h>\n#include <cuda_bf16.h>
            struct S {{ int a; float b; }}; __global__ void k({pointee}* x) {{}}"
        ));
        let dtype = npyz::DType::parse(descr).unwrap();
        let data = vec![1; 4 * dtype.num_bytes().unwrap()];
        folder.write("x.npy", file(1, &dictionary(descr, "(4,)"), &data));
        let line = "run k.cu --grid 1 --block 1 x=x.npy --save x=y.npy";
        if let Some(error) = error {
            folder.fails(line, error);
        } else {
            folder.exits(0, line);
            assert_eq!(saved(&folder, "y.npy"), (dtype.descr(), vec![4], data));
        }
    }
}

#[test]
fn a_damaged_file_is_named_with_its_fault() {
    let folder = Folder::with(SCALE);
    let shaped = |shape| file(1, &dictionary("'<f4'", shape), &[0; 8]);
    for (contents, expected) in [
        (Vec::new(), "it is not a .npy file"),
        (b"1.0, 2.0, 3.0\n".into(), "it is not a .npy file"),
        (b"PK\x03\x04........".into(), "it is a .npz archive"),
        (file(9, "{}", &[]), "it has the unknown .npy version 9.0"),
        (shaped("(2,)")[..20].into(), "its header is cut short"),
        (b"\x93NUMPY\x02\0\xff\xff\xff\xff".into(), "its header has 4294967295 bytes"),
        (file(1, "{'descr': ", &[]), "its header is damaged"),
        (file(1, &"[']',".repeat(999), &[]), "its header nests"),
        (file(1, &"{".repeat(999), &[]), "its header nests"),
        (shaped("(-2,)"), "its header is damaged"),
        (shaped("(3,)"), "it is cut short: its header describes 12 bytes of data, and 8 follow"),
        (shaped("(1,)"), "it is damaged: its header describes 4 bytes"),
        (shaped("(1000000000000,)"), "it is cut short"),
        (
            shaped("(9223372036854775809, 2)"),
            "its header is damaged: the shape is impossibly large",
        ),
        (file(1, &dictionary("'|O'", "(1,)"), &[0; 8]), "it holds Python objects"),
    ] {
        folder.write("x.npy", contents);
        let line = "run k.cu --grid 1 --block 1 data=x.npy factor=1";
        folder.fails(line, &format!("cannot read x.npy: {expected}"));
    }
}

#[test]
fn generated_arrays_and_variables_are_saved_with_their_types() {
    let folder = Folder::with(
        "__device__ short grid[2][3];
        __global__ void k(float2* pairs, unsigned char* list) { grid[1][2] = 5; }",
    );
    folder.shows(
        1,
        "pairs=range:2 list=[[1],[2]] --save pairs=p.npy --save list=l.npy --save grid=g.npy",
    );
    assert_eq!(
        saved(&folder, "p.npy"),
        ("'<f4'".into(), vec![2, 2], floats(&[0.0, 1.0, 2.0, 3.0]))
    );
    assert_eq!(saved(&folder, "l.npy"), ("'|u1'".into(), vec![2, 1], vec![1, 2]));
    let grid = [0i16, 0, 0, 0, 0, 5].map(i16::to_le_bytes).concat();
    assert_eq!(saved(&folder, "g.npy"), ("'<i2'".into(), vec![2, 3], grid));
}
