//! The help page and the manual's table, both made from the keys' own tables.

use crate::canvas::Canvas;
use crate::keys::{self, Binding};
use crate::panes::{PaneId, Panes};
use crate::scroll::Motion;
use crate::{comparison, prompt, text, theme};
use ratatui::text::{Line, Span};

const INTRODUCTION: &str = "A small letter runs the program forwards, and its capital backwards. \
    To find who spoiled a variable: run to where it is wrong, press w and name it, then press C. \
    The mouse picks panes, scrolls, sets breakpoints in the margin and seeks on the timeline. \
    For the commands, type :help.";
const KEYS_WIDTH: usize = 21;
const COLUMN_WIDTH: usize = 72;

#[derive(Default)]
pub struct Help {
    top: usize,
    height: usize,
}

impl Help {
    pub fn scroll(&mut self, motion: Motion) {
        self.top = self.top.saturating_add_signed(motion.rows(self.height));
    }

    pub fn draw(&mut self, canvas: &mut Canvas) {
        let introduction = text::wrap(INTRODUCTION, canvas.width().saturating_sub(2));
        let columns = columns((canvas.width() / COLUMN_WIDTH).max(1));
        let start = introduction.len() + 1;
        let length = start + columns.iter().map(Vec::len).max().unwrap_or(0);
        self.height = canvas.height();
        self.top = self.top.min(length.saturating_sub(self.height));
        let mut put = |row: usize, column, line: Line| {
            if let Some(row) = row.checked_sub(self.top) {
                canvas.put(row, column, line);
            }
        };
        for (row, words) in introduction.into_iter().enumerate() {
            put(row, 1, words.into());
        }
        for (index, lines) in columns.into_iter().enumerate() {
            for (row, line) in (start..).zip(lines) {
                put(row, 1 + index * COLUMN_WIDTH, line);
            }
        }
    }
}

/// The sections, dealt into columns of about one length.
fn columns(count: usize) -> Vec<Vec<Line<'static>>> {
    let sections = sections();
    let length: usize = sections.iter().map(|(_, keys)| keys.len() + 2).sum();
    let mut columns = vec![Vec::new(); count];
    let mut dealt = 0;
    for (heading, bindings) in sections {
        let column = &mut columns[(dealt + bindings.len() / 2) * count / length];
        dealt += bindings.len() + 2;
        column.push(Line::styled(heading, theme::STRONG));
        column.extend(bindings.iter().map(|binding| {
            let keys = Span::styled(format!("  {:KEYS_WIDTH$}", binding.keys), theme::KEY);
            Line::from(vec![keys, binding.help.into()])
        }));
        column.push(Line::default());
    }
    columns
}

fn sections() -> Vec<(String, &'static [Binding])> {
    let mut panes = Panes::default();
    let global = keys::GLOBAL.map(|(heading, keys)| (heading.to_owned(), keys));
    let mut sections = Vec::from(global);
    for id in PaneId::all() {
        let pane = panes.get(id);
        sections.push((format!("In {}", id.name()), pane.keys()));
        sections.push((format!("While typing in {}", id.name()), pane.typing_keys()));
    }
    sections.push(("At the prompt".into(), prompt::KEYS));
    sections.retain(|(_, keys)| !keys.is_empty());
    sections
}

/// Every key, as a page of Markdown.
pub fn key_table() -> String {
    const HEAD: &str = "| | Keys | Meaning |\n|---|---|---|\n";
    let sections = sections().into_iter();
    let debugger: String = sections
        .map(|(heading, keys)| rows(&heading, keys))
        .collect();
    let viewer = rows("In `trace diff --tui`", comparison::KEYS);
    format!(
        "# Keys\n\nThe keys of [the terminal debugger](terminal.md), as `?` shows them. A pane's \
         own keys come before\nthe others.\n\n{HEAD}{debugger}\n\
         [Two traces](traces.md) side by side have these instead.\n\n{HEAD}{viewer}"
    )
}

fn rows<A>(heading: &str, bindings: &[Binding<A>]) -> String {
    let mut heading = Some(format!("**{heading}** "));
    let row = |Binding { keys, help, .. }: &Binding<A>| {
        let (heading, keys) = (heading.take().unwrap_or_default(), keys.replace(' ', "` `"));
        format!("| {heading}| `{keys}` | {help} |\n")
    };
    bindings.iter().map(row).collect()
}
