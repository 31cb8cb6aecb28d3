//! `bench --suite`

use serde_json::Value;

use crate::Folder;

/// A report as version 1 wrote it. Never write it anew: each later version must open it.
const STORED: &str = include_str!("../stored/suite-v1.json");

#[test]
fn every_operator_is_checked_and_timed() {
    let folder = Folder::with("");
    let listed = folder.exits(0, "bench --suite --list").stdout;
    let names: Vec<Vec<_>> = listed.lines().map(|name| name.split('/').collect()).collect();
    let smallest: Vec<_> = names.chunk_by(|a, b| a[1] == b[1]).map(|sizes| &sizes[0]).collect();
    let filters = smallest.iter().map(|name| format!("--filter {}", name.join("/")));
    let rest = "--backend wasm --warm-up 0 --min-time 0 --iterations 2 --json --report r.html";
    let line = format!("bench {} --suite {rest}", filters.collect::<Vec<_>>().join(" "));
    let json = folder.exits(0, &line).stdout;

    let report: Value = serde_json::from_str(&json).unwrap();
    let results = report["results"].as_array().unwrap();
    assert_eq!(results.len(), 2 * smallest.len());
    assert!(results.iter().all(|result| result["samples"] == 2), "{json}");
    let figure = |index: usize, name: &str| results[index][name].as_f64().unwrap();
    let speedup = figure(0, "median_ms") / figure(1, "median_ms");
    assert!((figure(1, "speedup") / speedup - 1.0).abs() < 1e-9);
    let page = String::from_utf8(folder.read("r.html")).unwrap();
    assert_eq!(page.matches("<svg").count(), smallest.len());
}

#[test]
fn a_stored_report_opens() {
    let folder = Folder::with("");
    folder.write("r.json", format!("\u{feff}{}", STORED.replace('\n', "\r\n")));
    let table = folder.exits(0, "bench --suite --from r.json").stdout;
    let rows: Vec<_> =
        table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let expected =
        ["matmul 64x64x64 wasm 26.96µs 19.5 1.8 0.28x", "add 64M webgpu skipped", "mean 0.18x"];
    for row in expected {
        assert!(rows.iter().any(|own| own.starts_with(row)), "{row}\n{table}");
    }
}

#[test]
fn a_stored_reports_text_stays_text() {
    let folder = Folder::with("");
    let hostile = r#""<script>\u001b&""#;
    let texts = ["\"matmul\"", "\"wasm\"", "\"matrix\"", "\"64x64x64\""];
    folder.write(
        "r.json",
        texts.iter().fold(STORED.into(), |json: String, it| json.replace(it, hostile)),
    );
    let table = folder.exits(0, "bench --suite --from r.json --report r.html").stdout;
    let page = String::from_utf8(folder.read("r.html")).unwrap();
    assert!(page.contains("&lt;script") && !page.contains("<script") && !table.contains('\x1b'));
}

#[test]
fn mistakes_are_explained() {
    let folder = Folder::with("");
    folder.fails("bench --suite --filter matmull", "no benchmark has `matmull`");
    folder.fails("bench --suite --min-time -1", "not negative");
    folder.fails("bench --suite --report none/r.html", "cannot write none/r.html");
    folder.fails("bench --suite --from k.cu", "it is not what `bench --suite --json` writes");
    folder.write("r.json", r#"{"version": 99}"#);
    folder.fails("bench --suite --from r.json", "version 99");
    folder.fails("bench --suite --from r.json --report r.json", "it is the input");
    folder.exits(2, "bench --suite --from r.json --quick");

    folder.write("r.json", STORED.replace("skipped", "failed"));
    let streams = folder.exits(1, "bench --suite --from r.json");
    assert!(
        streams.stdout.contains("FAILED") && streams.stderr.contains("these benchmarks failed")
    );
}
