//! A report for a terminal.

use super::summary::Summary;
use super::{Entry, Report};
use crate::ratio;

impl Report {
    /// The runners, a table of every result, and the summary.
    pub fn to_text(&self) -> String {
        let mut lines: Vec<_> =
            self.runners.iter().map(|it| format!("{:<10}{}", it.name, it.details())).collect();
        let headings = self.headings();
        let row = |[operator, size, runner]: [&str; 3], rest: String| {
            format!("{operator:<13}{size:<16}{runner:<9}{rest}")
        };
        let columns = |cells: &[&str]| {
            cells[..headings.len()].iter().map(|cell| format!("{cell:>12}")).collect()
        };
        lines.extend([String::new(), row(["operator", "size", "runner"], columns(headings))]);
        for entry in &self.results {
            let Entry { operator, size, runner, .. } = entry;
            let rest = match entry.cells() {
                Ok(cells) => columns(&cells.each_ref().map(String::as_str)),
                Err(reason) => format!("  {reason}"),
            };
            lines.push(row([operator, size, runner], rest));
        }
        for Summary { runner, mean_speedup, best, worst, top_five } in &self.summary {
            lines.push(String::new());
            lines.push(format!("{runner} against the baseline"));
            lines.push(format!("  mean      {} (geometric)", ratio(*mean_speedup)));
            lines.push(format!("  best      {best}"));
            lines.push(format!("  worst     {worst}"));
            let labels = ["top five"].into_iter().chain(std::iter::repeat(""));
            lines.extend(
                labels.zip(top_five).map(|(label, ranked)| format!("  {label:<10}{ranked}")),
            );
        }
        // A stored report's text must not steer the terminal.
        lines.iter().map(|line| line.replace(char::is_control, " ")).collect::<Vec<_>>().join("\n")
    }
}
