//! An SVG document that grows downwards, with the drawing operations that all plots share. Lengths
//! are in pixels, and y increases downwards.

use crate::cli::output::{escape, names};

const WIDTH: f64 = 880.0;
/// The x coordinate of a plot's left edge.
pub const LEFT: f64 = 84.0;
/// The x coordinate of a plot's right edge.
pub const RIGHT: f64 = 850.0;
/// A generous estimate of the average width of a character.
pub const CHARACTER_WIDTH: f64 = 7.2;
const LINE_HEIGHT: f64 = 19.0;

/// Okabe and Ito's palette for colour-blind readers, without its yellow.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"];
/// The values of `stroke-dasharray` that distinguish lines of the same colour.
const DASHES: [&str; 7] = ["none", "9 4", "2 4", "10 3 2 3", "16 5", "5 2", "10 3 2 3 2 3"];

/// The colour and the dash pattern of a line.
#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: &'static str,
    /// An index into [`DASHES`], modulo its length.
    dashes: usize,
}

impl Pen {
    /// The pen for a line that shows an ideal rather than a measurement.
    pub const GUIDE: Pen = Pen { colour: "#888888", dashes: 5 };

    /// Returns the pen with the given `number`. When the colours run out, the dashes change.
    pub fn numbered(number: usize) -> Self {
        Self { colour: COLOURS[number % COLOURS.len()], dashes: 3 * (number / COLOURS.len()) }
    }

    /// Returns a pen of the same colour, whose dash pattern is `steps` further on in [`DASHES`].
    pub fn dashed(self, steps: usize) -> Self {
        Self { dashes: self.dashes + steps, ..self }
    }
}

/// The part of a text that is placed at its x coordinate.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

/// An SVG document that is being drawn.
pub struct Canvas {
    title: String,
    elements: Vec<String>,
    /// The y coordinate of the bottom of everything that has been drawn.
    pub height: f64,
}

impl Canvas {
    pub fn new(title: &str, captions: &[String]) -> Self {
        let mut canvas = Self { title: title.to_owned(), elements: Vec::new(), height: 0.0 };
        canvas.heading(title);
        for caption in captions {
            canvas.caption(caption);
        }
        canvas
    }

    /// Adds an SVG element, whose text must already be escaped.
    pub fn add(&mut self, element: String) {
        self.elements.push(element);
    }

    /// Draws `text`, centred vertically on `y`.
    pub fn text(&mut self, (x, y): (f64, f64), anchor: Anchor, text: &str) {
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        self.add(format!(
            r#"<text x="{x:.1}" y="{:.1}" text-anchor="{anchor}">{}</text>"#,
            y + 4.5,
            escape::xml(text)
        ));
    }

    /// Draws a bold heading below everything else.
    pub fn heading(&mut self, text: &str) {
        self.height += 34.0;
        self.add(format!(
            r#"<text x="24" y="{}" font-size="17" font-weight="bold">{}</text>"#,
            self.height,
            escape::xml(text)
        ));
        self.height += 2.0;
    }

    /// Draws a paragraph of small text below everything else.
    pub fn caption(&mut self, text: &str) {
        for line in textwrap::wrap(text, (WIDTH / CHARACTER_WIDTH) as usize) {
            self.height += LINE_HEIGHT;
            self.add(format!(
                r##"<text x="24" y="{}" font-size="12" fill="#555">{}</text>"##,
                self.height,
                escape::xml(&line)
            ));
        }
    }

    /// Draws a faint horizontal line across a plot, with `label` to its left.
    pub fn gridline(&mut self, y: f64, label: &str) {
        self.add(format!(r##"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="#ddd"/>"##));
        self.text((LEFT - 8.0, y), Anchor::End, label);
    }

    /// Labels the x axis, which is at `y`, and gives it a `name`. Each tick is an x coordinate and
    /// a label. A label that would touch the previous label is left out.
    pub fn x_axis(&mut self, y: f64, ticks: impl Iterator<Item = (f64, String)>, name: &str) {
        let mut previous_x = f64::MIN;
        for (x, label) in ticks {
            if x - previous_x > CHARACTER_WIDTH * (label.len() + 1) as f64 {
                self.text((x, y + 16.0), Anchor::Middle, &label);
                previous_x = x;
            }
        }
        self.text((LEFT.midpoint(RIGHT), y + 36.0), Anchor::Middle, name);
        self.height = y + 46.0;
    }

    /// Draws a line through `points`, which are pairs of x and y.
    pub fn line(&mut self, points: &[(f64, f64)], Pen { colour, dashes }: Pen) {
        let dashes = DASHES[dashes % DASHES.len()];
        let points: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1} {y:.1}")).collect();
        let path = points.join("L");
        let style = format!(r#"stroke="{colour}" stroke-width="2.2" stroke-dasharray="{dashes}""#);
        self.add(format!(r#"<path d="M{path}" fill="none" {style}/>"#));
    }

    /// Draws the SVG `path` as a thin line.
    pub fn stroke(&mut self, path: &str, colour: &str) {
        self.add(format!(r#"<path d="{path}" fill="none" stroke="{colour}" stroke-width="1.3"/>"#));
    }

    /// Draws a vertical whisker between the y coordinates `from` and `to`.
    pub fn whisker(&mut self, x: f64, [from, to]: [f64; 2], Pen { colour, .. }: Pen) {
        self.stroke(&format!("M{x:.1} {from:.1}m-5 0h10m-5 0V{to:.1}m-5 0h10"), colour);
    }

    /// Draws a legend with the name and the pen of each line, in as many columns as fit.
    pub fn legend(&mut self, entries: &[(String, Pen)]) {
        let longest_name = entries.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let width = (60.0 + CHARACTER_WIDTH * longest_name as f64).min(RIGHT - LEFT);
        for row in entries.chunks(((RIGHT - LEFT) / width) as usize) {
            self.height += LINE_HEIGHT;
            for (column, (name, pen)) in (0..).zip(row) {
                let x = LEFT + width * f64::from(column);
                let y = self.height;
                self.line(&[(x, y), (x + 34.0, y)], *pen);
                let others = entries.iter().map(|(name, _)| name.as_str());
                self.text((x + 42.0, y), Anchor::Start, &shortened(name, others, width - 42.0));
            }
        }
        self.height += 8.0;
    }

    /// Returns the SVG document. It has a white background, so that it is legible on a dark page.
    pub fn finish(self) -> String {
        let height = (self.height + 16.0).ceil();
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13" fill="#222">
<title>{}</title>
<rect width="{WIDTH}" height="{height}" fill="#fff"/>
{}
</svg>
"##,
            escape::xml(&self.title),
            self.elements.join("\n")
        )
    }
}

/// Shortens `name` to about `width` pixels, so that it can still be told apart from the `others`.
pub fn shortened<'a>(name: &str, others: impl Iterator<Item = &'a str>, width: f64) -> String {
    names::shortened(name, others, (width / CHARACTER_WIDTH).round() as usize)
}
