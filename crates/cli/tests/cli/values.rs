//! Every form of `PARAM=VALUE`.

use crate::{Folder, SCALE};

const STRUCTS: &str = "struct Step { char tag; float2 by; int weights[2]; const int* table; };
__global__ void k(Step step, float* out) {
    out[0] = step.tag + step.by.y + step.weights[1] + (step.table ? step.table[2] : -1000);
}
";

#[test]
fn buffers_come_from_patterns_and_lists() {
    let folder = Folder::with(SCALE);
    for (value, shown) in [
        ("zeros:2", "float[2] = [0, 0]"),
        ("range:3", "float[3] = [0, 0.5, 2]"),
        ("[1,~3,inf]", "float[3] = [0.5, 1.5, inf]"),
        ("range:99", "float[99] = [0, 0.5, 2, 3, 4, 5, 6, 7, ..., 91, 92, 93, 94, 95, 96, 97, 98]"),
    ] {
        assert_eq!(
            folder.shows(2, &format!("data={value} factor=0.5")),
            format!("data: {shown}\n")
        );
    }
}

#[test]
fn random_values_repeat_and_differ_between_parameters() {
    let folder = Folder::with(
        "__global__ void k(const float* a, const float* b, const int* c, int* odd) {
            int i = threadIdx.x;
            if (a[i] == b[i] || a[i] < 0 || a[i] >= 1 || c[i] < 0 || c[i] >= 100) odd[0] = 1;
            if (i == 0) odd[1] = a[0] * 1000000;
        }",
    );
    let run = || folder.shows(1024, "a=random:1024 b=random:1024 c=random:1024 odd=zeros:2");
    assert!(run().starts_with("odd: int[2] = [0, "));
    assert_eq!(run(), run());
}

#[test]
fn pointers_can_be_null_or_share_a_buffer() {
    let folder = Folder::with(
        "__global__ void k(const long* from, long* to, long* none, long n) { to[1] = from[0] + n + !none; }",
    );
    let shown = folder.shows(1, "from=@to to=[2,0] none=null n=9007199254740993");
    assert_eq!(shown, "to: long long[2] = [2, 9007199254740996]\n");
    let line = |values| format!("run k.cu --grid 1 --block 1 none=null n=0 {values}");
    folder.fails(&line("from=@to to=@from"), "`from` is not a pointer with a buffer of its own");
    folder.fails(&line("from=@n to=[1]"), "`n` is not a pointer");
    folder.fails(&line("from=[1] to=@form"), "did you mean `from`?");
}

#[test]
fn a_struct_is_json() {
    let folder = Folder::with(STRUCTS);
    for (step, sum) in [
        (r#"{"tag":1,"by":{"x":0,"y":0.5},"weights":[0,20],"table":"range:3"}"#, 23.5),
        ("{table:[0,0,300],weights:[0,20],by:[0,0.5],tag:1}", 321.5),
        ("[1,[0,0.5],[7],null]", -998.5),
    ] {
        assert_eq!(
            folder.shows(1, &format!("out=[0] step={step}")),
            format!("out: float[1] = [{sum}]\n")
        );
    }
    for (step, expected) in [
        ("3", "expected JSON with its 4 fields"),
        ("{tag:1", "this is not JSON"),
        ("{tag:1}", "field `by` is missing"),
        ("{tga:1}", "did you mean `tag`?"),
        ("[300,[0,0],[0],null]", "in field `tag`: 300 is out of range"),
        ("[1,[0,0],[1,2,3],null]", "`int[2]` holds only 8"),
    ] {
        folder.fails(&format!("run k.cu --grid 1 --block 1 out=[0] step={step}"), expected);
    }
}

#[test]
fn a_buffer_of_structs_is_read_and_shown_by_field() {
    let folder = Folder::with(
        "struct P { char id; double x; }; __global__ void k(P* p) { p[1].x += p[0].id; }",
    );
    let expected = "p: P[2] = [{id: 0, x: 1}, {id: 2, x: 3}]\n";
    assert_eq!(folder.shows(1, "p=range:2"), expected);
    assert_eq!(folder.shows(1, "p=[{id:0,x:1},[2,3]]"), expected);
}

#[test]
fn a_range_counts_a_union_once() {
    let folder = Folder::with(
        "struct V { union { float x, r; }; union { float y, g; }; };
        __global__ void k(const V* v, float* out) { out[0] = v[1].x, out[1] = v[1].g; }",
    );
    assert_eq!(folder.shows(1, "v=range:2 out=zeros:2"), "out: float[2] = [2, 3]\n");
}

#[test]
fn variables_are_set_by_name() {
    let folder = Folder::with(
        "__constant__ int weights[3] = {1, 2, 3};
        __device__ int total;
        __global__ void k() { atomicAdd(&total, weights[threadIdx.x]); }",
    );
    assert_eq!(folder.shows(3, ""), "total: int = 6\n");
    assert_eq!(folder.shows(3, "weights=[10,20] total=100"), "total: int = 133\n");
    folder.fails("run k.cu --grid 1 --block 1 weights=range:4", "`int[3]` holds only 12");
}

#[test]
fn mistakes_are_named() {
    let folder = Folder::with(SCALE);
    for (values, expected) in [
        ("data=[1]", "missing a PARAM=VALUE for `factor`"),
        ("data=[1] factr=1", "did you mean `factor`?"),
        ("data=[1] factor=1 factor=2", "more than once"),
        ("data=[1] 2", "expected PARAM=VALUE"),
        ("data=[1] factor=two", "bad value for `factor` (float): `two` is not a number"),
        ("data=[1] factor=[1]", "expected a number"),
        ("data=7 factor=1", "`7` is not an array"),
        ("data=zero:4 factor=1", "did you mean `zeros:4`?"),
        ("data=zeros:-4 factor=1", "expected a number of elements"),
        ("data=zeros:99999999999 factor=1", "out of device memory"),
        ("data=[1,x] factor=1", "in element 1"),
        ("data=[[1],[2,3]] factor=1", "rows differ"),
        ("data=absent.npy factor=1", "cannot read absent.npy"),
    ] {
        folder.fails(&format!("run k.cu --grid 1 --block 1 {values}"), expected);
    }
}
