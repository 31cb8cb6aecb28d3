//! An operator's speed at each size, as SVG.

use plotters::prelude::*;

use super::{BASELINE, CUBLAS, Entry, Figures};

const SIZE: (u32, u32) = (500, 250);
/// Operators that are charted by arithmetic. The others are bound by memory.
const BOUND_BY_ARITHMETIC: [&str; 2] = ["matmul", "conv2d"];

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub(super) fn colour(runner: &str) -> RGBColor {
    match runner {
        BASELINE => RGBColor(120, 120, 120),
        "wasm" => RGBColor(0, 114, 178),
        "webgpu" => RGBColor(230, 159, 0),
        "cuda" => RGBColor(0, 158, 115),
        CUBLAS => RGBColor(213, 94, 0),
        _ => RGBColor(204, 121, 167),
    }
}

/// `None` if nothing of the operator was measured.
pub(super) fn speeds(entries: &[Entry]) -> Option<String> {
    let by_arithmetic = BOUND_BY_ARITHMETIC.contains(&entries.first()?.operator.as_str());
    let speed = |it: &Figures| if by_arithmetic { it.gflop_per_s } else { Some(it.gb_per_s) };
    let cases: Vec<_> = entries.chunk_by(|a, b| a.size == b.size).collect();
    let mut points = Vec::new();
    for (place, case) in (0..).zip(&cases) {
        for entry in *case {
            let speed = entry.figures().and_then(speed).filter(|speed| (1e-9..1e9).contains(speed));
            points.extend(
                speed.map(|speed| (entry.runner.as_str(), (SegmentValue::CenterOf(place), speed))),
            );
        }
    }
    points.sort_by_key(|(runner, _)| *runner);
    let values = points.iter().map(|(_, (_, speed))| *speed);
    let (low, high) = (values.clone().reduce(f64::min)?, values.reduce(f64::max)?);
    let decades = 10f64.powf(low.log10().floor())..10f64.powf((high * 1.1).log10().ceil());

    let mut svg = String::new();
    let page = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
    let mut chart =
        (ChartBuilder::on(&page).margin(10).x_label_area_size(24).y_label_area_size(56))
            .build_cartesian_2d((0..cases.len() - 1).into_segmented(), decades.log_scale())
            .ok()?;
    let size_label = |place: &SegmentValue<usize>| match place {
        SegmentValue::CenterOf(place) => cases.get(*place).map_or("", |case| &case[0].size).into(),
        _ => String::new(),
    };
    (chart.configure_mesh().disable_x_mesh().label_style(("sans-serif", 12)))
        .light_line_style(BLACK.mix(0.05))
        .x_label_formatter(&size_label)
        .y_label_formatter(&|&speed| (speed as f32).to_string())
        .y_desc(if by_arithmetic { "GFLOP/s" } else { "GB/s" })
        .draw()
        .ok()?;
    for series in points.chunk_by(|a, b| a.0 == b.0) {
        let style = colour(series[0].0).filled().stroke_width(2);
        let line = LineSeries::new(series.iter().map(|(_, point)| point.clone()), style);
        chart.draw_series(line.point_size(3)).ok()?;
    }
    page.present().ok()?;
    drop(chart);
    drop(page);
    Some(svg)
}
