//! Turns the scoreboard's JSON lines into a chart and a Markdown table.

use std::fmt::Write;
use std::path::PathBuf;

use clap::Parser;
use dunnage_benches::{Result, human};
use serde::Deserialize;

const WIDTH: f64 = 860.0;
/// Where the axis starts and ends.
const PLOT: [f64; 2] = [360.0, 810.0];
const TOP: usize = 70;
const ROW: usize = 16;
/// The powers of two at the ends of the axis. A bar that passes one is cut off there.
const OCTAVES: [i32; 2] = [-2, 6];

/// It brings its own background, because a page's theme need not be the system's.
const STYLE: &str = "\
text{font:11px system-ui,sans-serif;fill:#1f2328}.end{text-anchor:end}.middle{text-anchor:middle}\
.paper{fill:#fff}.grid{stroke:#d8dee4}.level{stroke:#6e7781}.target{stroke:#1f2328;stroke-width:2}\
.met{fill:#3d8fd9}.missed{fill:#e8822b}.untargeted{fill:#9aa4af}\
@media(prefers-color-scheme:dark){text{fill:#e6edf3}.paper{fill:#0d1117}.grid{stroke:#30363d}\
.target{stroke:#e6edf3}.untargeted{fill:#59636e}}";

/// Reads the output of `scoreboard --json` on standard input, and prints it as a Markdown table.
#[derive(Parser)]
struct Arguments {
    /// Where to draw the chart
    svg: PathBuf,
}

#[derive(Deserialize)]
struct Line {
    id: String,
    case: String,
    peer: String,
    ours_ns: Option<f64>,
    peer_ns: Option<f64>,
    speedup: f64,
    target: Option<f64>,
    met: bool,
    adapter: String,
}

fn table(lines: &[Line]) -> String {
    let row = |line: &Line| {
        let Line { id, case, peer, .. } = line;
        let [ours, theirs] =
            [line.ours_ns, line.peer_ns].map(|ns| ns.map_or("".into(), human::time));
        let target = line.target.map_or("".into(), |target| target.to_string());
        let (speedup, mark) = (speedup(line), if line.met { "" } else { " **missed**" });
        format!("| {id} | {case} | {peer} | {ours} | {theirs} | {speedup} | {target}{mark} |\n")
    };
    let head =
        "| id | case | peer | ours | peer's | speed-up | target |\n|---|---|---|--:|--:|--:|--:|\n";
    head.to_owned() + &lines.iter().map(row).collect::<String>()
}

/// With enough digits to compare it with a target such as 1.25.
fn speedup(line: &Line) -> String {
    if line.speedup < 10.0 { format!("{:.2}", line.speedup) } else { human::number(line.speedup) }
}

fn x_of(speedup: f64) -> f64 {
    let [least, most] = OCTAVES.map(f64::from);
    let share = (speedup.log2().clamp(least, most) - least) / (most - least);
    (PLOT[0] + share * (PLOT[1] - PLOT[0])).round()
}

fn text(x: f64, y: usize, class: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!(r#"<text x="{x}" y="{y}" class="{class}">{words}</text>"#)
}

fn upright(x: f64, from: usize, to: usize, class: &str) -> String {
    format!(r#"<path d="M{x} {from}V{to}" class="{class}"/>"#)
}

fn chart(lines: &[Line], adapter: &str) -> Result<String> {
    let height = TOP + ROW * (lines.len() + 1);
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}">
<style>{STYLE}</style><rect width="{WIDTH}" height="{height}" class="paper"/>"#
    );
    let key = "The peer's time over ours, on a log scale. A tick is the target: blue meets it, \
               orange misses it, grey has none.";
    writeln!(svg, "{}{}", text(10.0, 18, "", key), text(10.0, 34, "", adapter))?;
    for octave in OCTAVES[0]..=OCTAVES[1] {
        let (speedup, class) = (2f64.powi(octave), if octave == 0 { "level" } else { "grid" });
        let label = text(x_of(speedup), TOP - 10, "middle", &format!("{speedup}×"));
        writeln!(svg, "{}{label}", upright(x_of(speedup), TOP - 4, height - ROW, class))?;
    }
    for (line, y) in lines.iter().zip((TOP..).step_by(ROW)) {
        let (level, end, target) = (x_of(1.0), x_of(line.speedup), line.target.map(x_of));
        let class = target.map_or("untargeted", |_| if line.met { "met" } else { "missed" });
        let (left, width, top) = (level.min(end), (end - level).abs().max(2.0), y + 3);
        svg += &text(PLOT[0] - 8.0, y + 12, "end", &format!("{}: {}", line.id, line.case));
        write!(svg, r#"<rect x="{left}" y="{top}" width="{width}" height="10" class="{class}"/>"#)?;
        svg.extend(target.map(|x| upright(x, y + 1, y + ROW - 1, "target")));
        let clear = level.max(end).max(target.unwrap_or(0.0)) + 6.0;
        writeln!(svg, "{}", text(clear, y + 12, "", &speedup(line)))?;
    }
    Ok(svg + "</svg>\n")
}

fn main() -> Result {
    let Arguments { svg } = Arguments::parse();
    let input = serde_json::Deserializer::from_reader(std::io::stdin().lock());
    let lines: Vec<Line> = input.into_iter().collect::<serde_json::Result<_>>()?;
    let first = lines.first().ok_or("no rows; pipe in the output of `scoreboard --json`")?;
    std::fs::write(svg, chart(&lines, &first.adapter)?)?;
    print!("{}", table(&lines));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_miss_is_marked_in_the_table_and_ends_left_of_its_target() {
        let json = r#"{"id": "up", "case": "a < b", "peer": "p", "ours_ns": 1000, "peer_ns": 2000,
                       "speedup": 2, "target": 4, "met": false, "adapter": ""}"#;
        let lines = [serde_json::from_str(json).unwrap()];
        assert!(
            table(&lines).ends_with("| up | a < b | p | 1.0 µs | 2.0 µs | 2.00 | 4 **missed** |\n")
        );
        // An octave is 56.25 wide, and 1 lies two octaves past 360.
        let svg = chart(&lines, "").unwrap();
        assert!(svg.contains(
            r#"<rect x="473" y="73" width="56" height="10" class="missed"/><path d="M585 "#
        ));
        assert!(svg.contains("up: a &lt; b"));
    }
}
