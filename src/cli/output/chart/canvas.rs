//! An SVG page that grows downwards, and the marks that every panel uses.

use crate::cli::output::{escape, names};

const WIDTH: f64 = 880.0;
/// The edges of a plot.
pub const LEFT: f64 = 84.0;
pub const RIGHT: f64 = 850.0;
/// About the width of a character, with room to spare.
pub const CHARACTER: f64 = 7.2;
const LINE: f64 = 19.0;

/// Okabe and Ito's palette for colour-blind readers, without its yellow.
const COLOURS: [&str; 7] =
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"];
/// Lines of one colour differ in their dashes.
const DASHES: [&str; 7] = ["none", "9 4", "2 4", "10 3 2 3", "16 5", "5 2", "10 3 2 3 2 3"];

/// How a series is drawn.
#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: &'static str,
    dashes: usize,
}

impl Pen {
    pub const GUIDE: Pen = Pen { colour: "#888888", dashes: 5 };

    pub fn numbered(number: usize) -> Self {
        Self { colour: COLOURS[number % COLOURS.len()], dashes: 3 * (number / COLOURS.len()) }
    }

    /// Its colour, with the pattern of dashes that is so many `steps` further on.
    pub fn dashed(self, steps: usize) -> Self {
        Self { dashes: self.dashes + steps, ..self }
    }
}

/// Which end of a text is at its position.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

pub struct Canvas {
    title: String,
    elements: Vec<String>,
    /// The bottom of what has been drawn.
    pub height: f64,
}

impl Canvas {
    pub fn new(title: &str, captions: &[String]) -> Self {
        let mut canvas = Self { title: title.to_owned(), elements: Vec::new(), height: 0.0 };
        canvas.heading(title);
        captions.iter().for_each(|caption| canvas.caption(caption));
        canvas
    }

    pub fn add(&mut self, element: String) {
        self.elements.push(element);
    }

    /// Text that is centred on `y`.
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

    pub fn heading(&mut self, text: &str) {
        self.height += 34.0;
        self.add(format!(
            r#"<text x="24" y="{}" font-size="17" font-weight="bold">{}</text>"#,
            self.height,
            escape::xml(text)
        ));
        self.height += 2.0;
    }

    pub fn caption(&mut self, text: &str) {
        for line in textwrap::wrap(text, (WIDTH / CHARACTER) as usize) {
            self.height += LINE;
            self.add(format!(
                r##"<text x="24" y="{}" font-size="12" fill="#555">{}</text>"##,
                self.height,
                escape::xml(&line)
            ));
        }
    }

    /// A faint line across a plot, with its `label` on the left.
    pub fn rule(&mut self, y: f64, label: &str) {
        self.add(format!(r##"<path d="M{LEFT} {y:.1}H{RIGHT}" stroke="#ddd"/>"##));
        self.text((LEFT - 8.0, y), Anchor::End, label);
    }

    /// The `ticks` and the `name` of the axis at `y`. A tick that would touch the last is left out.
    pub fn x_axis(&mut self, y: f64, ticks: impl Iterator<Item = (f64, String)>, name: &str) {
        let mut last = f64::MIN;
        for (x, label) in ticks {
            if x - last > CHARACTER * (label.len() + 1) as f64 {
                self.text((x, y + 16.0), Anchor::Middle, &label);
                last = x;
            }
        }
        self.text((LEFT.midpoint(RIGHT), y + 36.0), Anchor::Middle, name);
        self.height = y + 46.0;
    }

    pub fn line(&mut self, points: &[(f64, f64)], Pen { colour, dashes }: Pen) {
        let dashes = DASHES[dashes % DASHES.len()];
        let points: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1} {y:.1}")).collect();
        self.add(format!(r#"<path d="M{}" fill="none" stroke="{colour}" stroke-width="2.2" stroke-dasharray="{dashes}"/>"#, points.join("L")));
    }

    /// An upright whisker.
    pub fn whisker(&mut self, x: f64, [from, to]: [f64; 2], Pen { colour, .. }: Pen) {
        self.add(format!(r#"<path d="M{x:.1} {from:.1}m-5 0h10m-5 0V{to:.1}m-5 0h10" fill="none" stroke="{colour}" stroke-width="1.3"/>"#));
    }

    /// The key to some lines, in as many columns as fit.
    pub fn legend(&mut self, entries: &[(String, Pen)]) {
        let widest = entries.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let width = (60.0 + CHARACTER * widest as f64).min(RIGHT - LEFT);
        for row in entries.chunks(((RIGHT - LEFT) / width) as usize) {
            self.height += LINE;
            for (column, (name, pen)) in (0..).zip(row) {
                let (x, y) = (LEFT + width * f64::from(column), self.height);
                self.line(&[(x, y), (x + 34.0, y)], *pen);
                let others = entries.iter().map(|(name, _)| name.as_str());
                self.text((x + 42.0, y), Anchor::Start, &shortened(name, others, width - 42.0));
            }
        }
        self.height += 8.0;
    }

    /// The document. It has a white ground of its own, so that it can be read on a dark page.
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

/// `name`, shortened to about `width` so that it can still be told from the `others`.
pub fn shortened<'a>(name: &str, others: impl Iterator<Item = &'a str>, width: f64) -> String {
    names::shortened(name, others, (width / CHARACTER).round() as usize)
}
