//! A report as one page, which needs no script and no other file.

use std::fmt::{self, Display, Formatter};

use plotters::style::RGBColor;

use super::summary::Summary;
use super::{Entry, Method, Report, chart};
use crate::ratio;

impl Report {
    /// The summary, and for each operator a chart and a table.
    pub fn to_html(&self) -> String {
        Page(self).to_string()
    }
}

struct Page<'a>(&'a Report);

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Report { cuda2wasm, method, runners, results, summary, .. } = self.0;
        let Method { warm_up_s, iterations, min_time_s, max_time_s } = method;
        let limit =
            max_time_s.map(|most| format!(", or until {most} s had passed")).unwrap_or_default();
        write!(
            f,
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>cuda2wasm benchmarks</title>\n<style>\n{}</style>\n\
             <h1>cuda2wasm benchmarks</h1>\n\
             <p>Measured by cuda2wasm {}, on <code>float</code>s. Each result was checked against the \
             baseline's. After a warm-up of {warm_up_s} s, it was timed for at least {iterations} runs and \
             {min_time_s} s{limit}. A time is the median, and a speed-up above 1 \
             means faster than the baseline.</p>\n<ul class=\"runners\">\n",
            include_str!("style.css"),
            Text(cuda2wasm),
        )?;
        for runner in runners {
            writeln!(f, "<li><b>{}</b> {}</li>", Marked(&runner.name), Text(runner.details()))?;
        }
        writeln!(f, "</ul>\n<h2>Summary</h2>\n<div class=\"cards\">")?;
        summary.iter().try_for_each(|summary| self.summary(f, summary))?;
        writeln!(f, "</div>")?;
        for group in results.chunk_by(|a, b| a.group == b.group) {
            writeln!(f, "<h2>{}</h2>\n<div class=\"cards\">", Text(&group[0].group))?;
            operators(group).try_for_each(|entries| self.operator(f, entries))?;
            writeln!(f, "</div>")?;
        }
        write!(f, "</html>")
    }
}

impl Page<'_> {
    fn summary(&self, f: &mut Formatter, summary: &Summary) -> fmt::Result {
        let Summary { runner, mean_speedup, best, worst, top_five } = summary;
        writeln!(f, "<section>\n<h3>{}</h3>", Marked(runner))?;
        writeln!(
            f,
            "<p><strong>{}</strong> the baseline's speed, in geometric mean</p>",
            ratio(*mean_speedup)
        )?;
        writeln!(
            f,
            "<dl><dt>Best</dt><dd>{}</dd><dt>Worst</dt><dd>{}</dd>",
            Text(best),
            Text(worst)
        )?;
        writeln!(f, "<dt>Top five</dt><dd>")?;
        top_five.iter().try_for_each(|ranked| writeln!(f, "<div>{}</div>", Text(ranked)))?;
        writeln!(f, "</dd></dl>\n<table class=\"bars\">")?;
        for entries in operators(&self.0.results) {
            let Some(Summary { mean_speedup, .. }) = Summary::of(runner, entries) else { continue };
            // Bars start from 1x in the middle, and reach the ends at 1/32x and 32x.
            let reach = (10.0 * mean_speedup.log2()).clamp(-50.0, 50.0);
            writeln!(
                f,
                "<tr><th>{}</th><td><div style=\"margin-left:{:.1}%;width:{:.1}%;background:{}\"></div></td><td>{}</td></tr>",
                Text(&entries[0].operator),
                50.0 + reach.min(0.0),
                reach.abs(),
                colour(runner),
                ratio(mean_speedup),
            )?;
        }
        writeln!(f, "</table>\n</section>")
    }

    fn operator(&self, f: &mut Formatter, entries: &[Entry]) -> fmt::Result {
        let headings = self.0.headings();
        writeln!(f, "<section>\n<h3>{}</h3>", Text(&entries[0].operator))?;
        f.write_str(&chart::speeds(entries).unwrap_or_default())?;
        write!(f, "<table>\n<tr><th>size</th><th>runner</th>")?;
        headings.iter().try_for_each(|heading| write!(f, "<th class=\"figure\">{heading}</th>"))?;
        writeln!(f, "</tr>")?;
        for case in entries.chunk_by(|a, b| a.size == b.size) {
            write!(f, "<tbody><tr><th rowspan=\"{}\">{}</th>", case.len(), Text(&case[0].size))?;
            for (index, entry) in case.iter().enumerate() {
                write!(
                    f,
                    "{}<td>{}</td>",
                    if index > 0 { "<tr>" } else { "" },
                    Marked(&entry.runner)
                )?;
                match entry.cells() {
                    Ok(cells) => (cells[..headings.len()].iter())
                        .try_for_each(|cell| write!(f, "<td class=\"figure\">{cell}</td>"))?,
                    Err(reason) => write!(
                        f,
                        "<td class=\"reason\" colspan=\"{}\">{}</td>",
                        headings.len(),
                        Text(reason)
                    )?,
                }
                writeln!(f, "</tr>")?;
            }
            writeln!(f, "</tbody>")?;
        }
        writeln!(f, "</table>\n</section>")
    }
}

fn operators(entries: &[Entry]) -> impl Iterator<Item = &[Entry]> {
    entries.chunk_by(|a, b| a.operator == b.operator)
}

fn colour(runner: &str) -> String {
    let RGBColor(red, green, blue) = chart::colour(runner);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// A runner's name, after a dot of its colour.
struct Marked<'a>(&'a str);

impl Display for Marked<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "<i style=\"background:{}\"></i>{}", colour(self.0), Text(self.0))
    }
}

/// Text between tags.
struct Text<T>(T);

impl<T: Display> Display for Text<T> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.0.to_string().replace('&', "&amp;").replace('<', "&lt;"))
    }
}
