//! What each kind of thing looks like.
//!
//! The background is always the terminal's, and colours come from its own palette, less those that
//! vanish on a dark or a light theme (black, white, yellow, blue). No meaning rests on colour
//! alone.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};

pub const PLAIN: Style = Style::new();
pub const FAINT: Style = PLAIN.add_modifier(Modifier::DIM);
pub const STRONG: Style = PLAIN.add_modifier(Modifier::BOLD);

pub const NAME: Style = PLAIN.fg(Color::Cyan);
pub const KEY: Style = STRONG.fg(Color::Cyan);
pub const KEYWORD: Style = PLAIN.fg(Color::Magenta);
pub const LITERAL: Style = PLAIN.fg(Color::Green);

/// Where the program is.
pub const HERE: Style = STRONG.fg(Color::Green);
/// Breakpoints, watched cells and errors.
pub const ALERT: Style = STRONG.fg(Color::Red);
/// Changed by the last move.
pub const CHANGED: Style = KEYWORD.add_modifier(Modifier::BOLD.union(Modifier::UNDERLINED));
/// Written a little earlier.
pub const RECENT: Style = STRONG.fg(Color::Cyan);

/// A solid bar in the colour of `style`, whatever was there before.
pub const fn bar(style: Style) -> Style {
    let colour = match style.fg {
        Some(colour) => colour,
        None => Color::Reset,
    };
    let style = style.fg(colour).add_modifier(Modifier::REVERSED);
    style.remove_modifier(Modifier::DIM)
}

/// Under `NO_COLOR` crossterm turns each change of colour into a reset, which would also end bold
/// and reversed text. So no colour must reach it.
pub fn remove_colours(buffer: &mut Buffer) {
    buffer.set_style(buffer.area, PLAIN.fg(Color::Reset));
}
