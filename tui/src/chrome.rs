//! What surrounds the panes: the status row, the rules with their tabs, and the key bar.

use crate::canvas::Canvas;
use crate::keys::{self, Binding};
use crate::layout::Slot;
use crate::panes::PaneId;
use crate::screen::State;
use crate::text::{self, grouped};
use crate::theme::{self, ALERT, FAINT, HERE, KEY, STRONG};
use debugger::Session;
use debugger::view::Reason;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::symbols::merge::MergeStrategy;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Widget};

/// A key's name, and a word for what it does.
pub type Hint = (&'static str, &'static str);

pub fn draw_status(canvas: &mut Canvas, session: &Session, state: State) {
    let (word, style) = badge(session, state);
    let badge = Span::styled(format!(" {word} "), theme::bar(style));
    let mut counts = counters(session, grouped, "  ");
    if badge.width() + counts.width() >= canvas.width() {
        counts = counters(session, |number| number.to_string(), " ");
    }
    let start = canvas.width().saturating_sub(counts.width());
    let used = canvas.put(0, 0, badge);
    let place = session.place();
    let position = text::position(&place);
    let routine = place.routine.map(|name| format!("{name} at {position}"));
    let mut wordings = routine.into_iter().chain([position]);
    if let Some(words) = wordings.find(|it| used + text::width(it) + 2 <= start) {
        canvas.put(0, used + 1, words);
    }
    canvas.put(0, start.max(used), counts);
}

fn badge(session: &Session, state: State) -> (String, Style) {
    match (state, session.reason()) {
        (State::Running, _) => ("RUNNING".into(), HERE),
        (State::Searching(_), _) => ("SEARCHING".into(), theme::KEYWORD),
        (State::WantsInput, _) | (_, Reason::Input) => ("INPUT".into(), theme::KEYWORD),
        (_, Reason::Start) => ("START".into(), KEY),
        (_, Reason::Step | Reason::Interrupted) => ("PAUSED".into(), KEY),
        (_, Reason::Breakpoint { number }) => (format!("BREAK {number}"), ALERT),
        (_, Reason::Watchpoint { number, .. }) => (format!("WATCH {number}"), ALERT),
        (_, Reason::Exit { .. }) => ("EXITED".into(), STRONG),
        (_, other) => (<&str>::from(other).to_uppercase(), ALERT),
    }
}

fn counters(session: &Session, show: fn(u64) -> String, gap: &str) -> Line<'static> {
    let moved = session.cycles_since_stop();
    let sign = if moved < 0 { '-' } else { '+' };
    Line::from(vec![
        Span::styled(format!("{gap}R0 "), FAINT),
        Span::styled(session.system().result().to_string(), STRONG),
        Span::styled(format!("{gap}TIME "), FAINT),
        Span::styled(show(session.system().instructions()), STRONG),
        Span::styled(format!("{gap}CYCLES "), FAINT),
        Span::styled(show(session.cycles()), STRONG),
        Span::raw(format!(" ({sign}{})", show(moved.unsigned_abs()))),
    ])
}

/// Each slot is framed as far as its neighbours' rules, so that they join.
pub fn draw_rules(buffer: &mut Buffer, slots: &[Slot], body: Rect) {
    for slot in slots {
        let mut area = slot.area;
        let mut borders = Borders::TOP;
        borders.set(Borders::LEFT, area.x > body.x);
        borders.set(Borders::RIGHT, area.right() < body.right());
        borders.set(Borders::BOTTOM, area.bottom() < body.bottom());
        (area.width, area.height) = (area.width + 1, area.height + 1);
        let block = Block::new().borders(borders).border_style(FAINT);
        let block = block.merge_borders(MergeStrategy::Exact);
        block.render(area.intersection(body), buffer);
    }
}

/// Draws a slot's tabs into its rule, and gives the place of each.
pub fn draw_tabs(
    buffer: &mut Buffer,
    slot: &Slot,
    shown: PaneId,
    is_focused: bool,
    detail: &str,
) -> Vec<(Rect, PaneId)> {
    let rule = slot.inside();
    let mut canvas = Canvas::new(buffer, rule);
    let names: usize = slot.panes.iter().map(|it| it.name().len() + 4).sum();
    let mut places = Vec::new();
    let mut column = 0;

    for &pane in &slot.panes {
        let number = pane.number().map_or(String::new(), |it| format!(" {it}"));
        let name = pane.name();
        let (title, style) = match (pane == shown, is_focused) {
            (true, true) => (format!("{number} {name} "), theme::bar(KEY)),
            (true, false) => (format!("{number} {name} "), STRONG),
            _ if names > canvas.width() => (
                if number.is_empty() {
                    " +".into()
                } else {
                    number
                },
                FAINT,
            ),
            _ => (format!("{number} {name} "), FAINT),
        };
        let end = canvas.put(0, column, Span::styled(title, style));
        let place = Rect::new(rule.x + column as u16, rule.y, (end - column) as u16, 1);
        places.push((place, pane));
        column = end;
    }
    if !detail.is_empty() {
        let detail = Span::raw(format!(" {detail} "));
        let start = canvas.width().saturating_sub(detail.width() + 1);
        canvas.put(0, start.max(column), detail);
    }
    places
}

pub fn hints<'a, A: 'a>(bindings: impl IntoIterator<Item = &'a Binding<A>>) -> Vec<Hint> {
    let labelled = bindings.into_iter().filter(|it| !it.label.is_empty());
    labelled.map(|it| (it.first_key(), it.label)).collect()
}

/// The hints for moving. Those that suit the pane come first, in case not all fit.
pub fn moving_hints(focus: PaneId) -> Vec<Hint> {
    let mut all = hints(keys::GLOBAL[0].1);
    if matches!(focus, PaneId::Disassembly | PaneId::Bus) {
        all[1..].rotate_right(2);
    }
    all.insert(3, ("Shift", "backwards"));
    all
}

pub fn draw_rule(canvas: &mut Canvas) {
    canvas.put(0, 0, Span::styled("─".repeat(canvas.width()), FAINT));
}

/// As many of `hints` as leave room for `last`, which go at the right.
pub fn draw_hints(canvas: &mut Canvas, hints: &[Hint], last: &[Hint]) {
    let spans = |&(key, label): &Hint| {
        let label = Span::raw(format!(" {label} "));
        [Span::raw(" "), Span::styled(key, KEY), label]
    };
    let last = Line::from_iter(last.iter().flat_map(spans));
    let room = canvas.width().saturating_sub(last.width());
    let mut column = 0;
    for hint in hints.iter().map(|hint| Line::from_iter(spans(hint))) {
        if column + hint.width() > room {
            break;
        }
        column = canvas.put(0, column, hint);
    }
    canvas.put(0, room, last);
}
