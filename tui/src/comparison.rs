//! Two traces side by side, level at a difference.

use crate::app::Device;
use crate::canvas::Canvas;
use crate::keys::{self, Binding, bind};
use crate::{chrome, text, theme};
use crossterm::event::{Event, KeyEventKind, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use std::io;
use traces::diff::{Comparison, Difference, ShownRow};

const PAGE: isize = 10;
/// Room for the cursor.
const MARGIN: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Scroll(isize),
    /// Goes to the difference that is so many after this one.
    Jump(isize),
    Debug,
    Quit,
}

#[rustfmt::skip]
pub const KEYS: &[Binding<Action>] = &[
    bind("↑ k", "up", "an earlier row", Action::Scroll(-1)),
    bind("↓ j", "down", "a later row", Action::Scroll(1)),
    bind("PageUp", "", "ten rows earlier", Action::Scroll(-PAGE)),
    bind("PageDown", "", "ten rows later", Action::Scroll(PAGE)),
    bind("n", "next", "the next difference", Action::Jump(1)),
    bind("p N", "previous", "the difference before", Action::Jump(-1)),
    bind("Home", "back", "back to the row that differs", Action::Jump(0)),
    bind("d", "debug here", "open the debugger there, if a side is a program", Action::Debug),
    bind("q Esc Ctrl-C", "quit", "leave", Action::Quit),
];

pub struct Viewer<'a> {
    comparison: &'a Comparison,
    can_debug: bool,
    /// Which difference is shown.
    number: usize,
    /// The selected row, counted from the differing one.
    cursor: isize,
}

impl<'a> Viewer<'a> {
    /// `comparison` has a difference.
    pub fn new(comparison: &'a Comparison, can_debug: bool) -> Self {
        Self {
            comparison,
            can_debug,
            number: 0,
            cursor: 0,
        }
    }

    /// Gives the number of the difference to debug, if the user picks one.
    pub fn run(mut self, device: &mut impl Device) -> io::Result<Option<usize>> {
        loop {
            device.draw(|buffer| {
                self.draw(buffer);
                None
            })?;
            let Some(event) = device.wait()? else {
                return Ok(None);
            };
            match self.action_for(&event) {
                Some(Action::Scroll(rows)) => self.scroll(rows),
                Some(Action::Jump(count)) => self.go_to(self.number.saturating_add_signed(count)),
                Some(Action::Debug) => return Ok(Some(self.number)),
                Some(Action::Quit) => return Ok(None),
                None => {}
            }
        }
    }

    fn keys(&self) -> impl Iterator<Item = &'static Binding<Action>> {
        KEYS.iter()
            .filter(|it| self.can_debug || it.action != Action::Debug)
    }

    fn action_for(&self, event: &Event) -> Option<Action> {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                keys::find(self.keys(), &keys::name(*key))
            }
            Event::Mouse(it) if it.kind == MouseEventKind::ScrollUp => Some(Action::Scroll(-1)),
            Event::Mouse(it) if it.kind == MouseEventKind::ScrollDown => Some(Action::Scroll(1)),
            _ => None,
        }
    }

    fn difference(&self) -> &'a Difference {
        &self.comparison.differences[self.number]
    }

    fn go_to(&mut self, number: usize) {
        (self.number, self.cursor) = (number.min(self.comparison.differences.len() - 1), 0);
    }

    fn scroll(&mut self, rows: isize) {
        let [a, b] = &self.difference().excerpts;
        let (before, onward) = (
            a.before.len().max(b.before.len()),
            a.onward.len().max(b.onward.len()),
        );
        self.cursor = (self.cursor + rows)
            .min(onward as isize - 1)
            .max(-(before as isize));
    }

    fn row(&self, side: usize, offset: isize) -> Option<ShownRow> {
        let excerpt = &self.difference().excerpts[side];
        let row = match usize::try_from(offset) {
            Ok(offset) => excerpt.onward.get(offset),
            Err(_) => excerpt
                .before
                .get(excerpt.before.len().checked_add_signed(offset)?),
        };
        row.map(|row| self.comparison.parties[side].show(row))
    }

    fn draw(&self, buffer: &mut Buffer) {
        let (comparison, difference) = (self.comparison, self.difference());
        let explanation = comparison.explanation(difference);
        let lengths = [
            Constraint::Length(1),
            Constraint::Fill(1),
            Constraint::Length(explanation.len().min(8) as u16 + 1),
            Constraint::Length(1),
        ];
        let [title, middle, below, keys] = Layout::vertical(lengths).areas(buffer.area);

        let mut canvas = Canvas::new(buffer, title);
        let count = comparison.differences.len();
        canvas.put(
            0,
            1,
            format!(
                "difference {} of {count}: {}",
                self.number + 1,
                comparison.headline(difference)
            ),
        );
        canvas.bar(0, 0..canvas.width(), theme::PLAIN);

        let halves: [_; 2] = Layout::horizontal([Constraint::Fill(1); 2])
            .spacing(1)
            .areas(middle);
        let width = usize::from(halves[0].width.min(halves[1].width))
            .saturating_sub(MARGIN)
            .max(1);
        let samples =
            (0..2).flat_map(|side| (-PAGE..PAGE).filter_map(move |offset| self.row(side, offset)));
        let lines_per_row = samples
            .map(|row| lines_of(&row, width).len())
            .max()
            .unwrap_or(1);
        for (side, half) in halves.into_iter().enumerate() {
            self.draw_side(&mut Canvas::new(buffer, half), side, width, lines_per_row);
        }

        let mut canvas = Canvas::new(buffer, below);
        chrome::draw_rule(&mut canvas);
        for (row, sentence) in explanation.iter().enumerate() {
            canvas.put(row + 1, 1, &**sentence);
        }
        let hints = chrome::hints(self.keys());
        let (others, quit) = hints.split_at(hints.len() - 1);
        chrome::draw_hints(&mut Canvas::new(buffer, keys), others, quit);
    }

    /// Its name, its rows around the cursor, and the source of the row there.
    fn draw_side(&self, canvas: &mut Canvas, side: usize, width: usize, lines_per_row: usize) {
        canvas.put(
            0,
            MARGIN,
            Span::styled(&self.comparison.parties[side].name, theme::NAME),
        );
        let rows = canvas.height().saturating_sub(2) / lines_per_row;
        let first = self.cursor - (rows * 2 / 3) as isize;
        for (place, offset) in (first..).take(rows).enumerate() {
            let top = 1 + place * lines_per_row;
            let mark = match offset {
                _ if offset == self.cursor => Span::styled(">", theme::HERE),
                0 => Span::styled("!", theme::ALERT),
                _ => Span::raw(" "),
            };
            canvas.put(top, 0, mark);
            let Some(row) = self.row(side, offset) else {
                if offset == 0 {
                    canvas.put(top, MARGIN, Span::styled("(the end)", theme::ALERT));
                }
                continue;
            };
            let other = self
                .row(1 - side, offset)
                .filter(|_| offset >= 0)
                .map(|it| it.instruction + &it.state);
            let plain = if offset == 0 {
                theme::STRONG
            } else {
                theme::PLAIN
            };
            for (line, words) in lines_of(&row, width).iter().take(lines_per_row).enumerate() {
                let spans = words
                    .split_inclusive(' ')
                    .map(|word| Span::styled(word, self.style(word, other.as_deref(), plain)));
                canvas.put(top + line, MARGIN, Line::from_iter(spans));
            }
        }
        if let Some(ShownRow { place, source, .. }) = self.row(side, self.cursor) {
            let parts: Vec<_> = place
                .into_iter()
                .chain(source.map(|it| it.to_string()))
                .collect();
            canvas.put(
                canvas.height().saturating_sub(1),
                MARGIN,
                Span::styled(parts.join("  "), theme::FAINT),
            );
        }
    }

    /// A field that the other side's row has otherwise stands out. Counts of cycles need not be
    /// equal.
    fn style(&self, word: &str, other: Option<&str>, plain: Style) -> Style {
        let is_field = word.contains([':', '<', '>']) && !word.starts_with("CYC:");
        let is_unlike = other.is_some_and(|other| other.split(' ').all(|it| it != word.trim_end()));
        if is_field && is_unlike {
            theme::CHANGED
        } else {
            plain
        }
    }
}

/// A row on one line if it fits, and else with its state below its instruction.
fn lines_of(row: &ShownRow, width: usize) -> Vec<String> {
    let whole = format!("{:30}{}", row.instruction, row.state);
    if text::width(&whole) <= width {
        return vec![whole];
    }
    let state = text::wrap(&row.state, width).into_iter().map(str::to_owned);
    std::iter::once(row.instruction.clone())
        .chain(state)
        .filter(|it| !it.is_empty())
        .collect()
}
