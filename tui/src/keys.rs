//! Keys and what they do. One table serves the key itself, the key bar, the help and the manual.

use crate::scroll::Motion;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Executes this command line.
    Run(&'static str),
    /// Opens the prompt with the start of a command.
    Begin(&'static str),
    /// The same, followed by what the cursor is on.
    BeginWithSubject(&'static str),
    Prompt,
    Pause,
    VisitWriter,
    NextPane(isize),
    NumberedPane,
    Zoom,
    Follow,
    Help,
    Repaint,

    // Each pane gives these its own meaning.
    Move(Motion),
    Sideways(isize),
    Open,
    Edit,
    Toggle,
    Remove,
    Search,
    Leave,
    Complete,
    EndInput,
    Breakpoint,
    RunToCursor,
}

pub struct Binding<A = Action> {
    /// Names as [`name`] gives them, between spaces.
    pub keys: &'static str,
    /// Its word in the key bar, or nothing to stay out of it.
    pub label: &'static str,
    pub help: &'static str,
    pub action: A,
}

pub const fn bind<A>(
    keys: &'static str,
    label: &'static str,
    help: &'static str,
    action: A,
) -> Binding<A> {
    Binding {
        keys,
        label,
        help,
        action,
    }
}

impl<A> Binding<A> {
    pub fn first_key(&self) -> &'static str {
        self.keys.split(' ').next().unwrap_or_default()
    }
}

pub fn find<'a, A: Copy + 'a>(
    bindings: impl IntoIterator<Item = &'a Binding<A>>,
    name: &str,
) -> Option<A> {
    let mut bindings = bindings.into_iter();
    let binding = bindings.find(|it| it.keys.split(' ').any(|key| key == name))?;
    Some(binding.action)
}

pub fn name(key: KeyEvent) -> String {
    let base = match key.code {
        KeyCode::Char(' ') => "Space".into(),
        KeyCode::Char(character) => character.into(),
        KeyCode::F(number) => format!("F{number}"),
        KeyCode::BackTab => return "Shift-Tab".into(),
        KeyCode::Up => "↑".into(),
        KeyCode::Down => "↓".into(),
        KeyCode::Left => "←".into(),
        KeyCode::Right => "→".into(),
        other => format!("{other:?}"),
    };
    let is_held = |modifier| key.modifiers.contains(modifier);
    if is_held(KeyModifiers::CONTROL) {
        format!("Ctrl-{}", base.to_uppercase())
    } else if is_held(KeyModifiers::ALT) {
        format!("Alt-{base}")
    } else if is_held(KeyModifiers::SHIFT) && matches!(key.code, KeyCode::F(_)) {
        format!("Shift-{base}")
    } else {
        base
    }
}

/// The keys that work in every pane, by heading.
pub const GLOBAL: [(&str, &[Binding]); 5] = [
    ("Forwards", FORWARDS),
    ("Backwards", BACKWARDS),
    ("Asking", ASKING),
    ("The screen", SCREEN),
    ("The cursor", CURSOR),
];

pub fn global() -> impl Iterator<Item = &'static Binding> {
    GLOBAL.into_iter().flat_map(|(_, bindings)| bindings)
}

use Action::*;

#[rustfmt::skip]
const FORWARDS: &[Binding] = &[
    bind("c F5", "continue", "run until something stops it", Run("continue")),
    bind("s F11", "step", "to the next source line, into calls", Run("step")),
    bind("n F10", "next", "the same, over calls", Run("next")),
    bind("f F12", "finish", "until this call returns", Run("finish")),
    bind("i F7", "instruction", "one instruction", Run("stepi")),
    bind("o F8", "", "the same, over calls", Run("nexti")),
    bind("t", "tick", "one clock cycle", Run("tick")),
    bind("Esc Space F6 Ctrl-C", "", "pause a run or give up a search", Pause),
];

#[rustfmt::skip]
const BACKWARDS: &[Binding] = &[
    bind("C Shift-F5", "", "back to a breakpoint or watched access", Run("reverse-continue")),
    bind("S Shift-F11", "", "to the source line before, into calls", Run("reverse-step")),
    bind("N Shift-F10", "", "the same, over calls", Run("reverse-next")),
    bind("F Shift-F12", "", "back to where this call was made", Run("reverse-finish")),
    bind("I Shift-F7", "", "one instruction back", Run("reverse-stepi")),
    bind("O Shift-F8", "", "the same, over calls", Run("reverse-nexti")),
    bind("T", "", "one clock cycle back", Run("reverse-tick")),
    bind("R", "", "rewind to the start", Run("rewind")),
];

#[rustfmt::skip]
const ASKING: &[Binding] = &[
    bind("w", "watch", "stop when a variable or cell is written", BeginWithSubject("watch ")),
    bind("W", "who wrote", "who wrote it last, called from where", BeginWithSubject("who ")),
    bind("v", "", "visit that write: go to its cycle", VisitWriter),
    bind("b F9", "", "set a breakpoint by name or address", Begin("break ")),
    bind("p", "", "print an expression", BeginWithSubject("print ")),
    bind("H", "", "heat: show or hide each line's share of the cycles", Run("heat")),
    bind("[", "", "look at the caller's frame", Run("up")),
    bind("]", "", "look at the callee's frame", Run("down")),
    bind("Ctrl-R", "", "build again, keeping the breakpoints", Run("reload")),
    bind(":", "command", "type commands at the prompt", Prompt),
];

#[rustfmt::skip]
const SCREEN: &[Binding] = &[
    bind("Tab", "pane", "the next pane", NextPane(1)),
    bind("Shift-Tab", "", "the pane before", NextPane(-1)),
    bind("1 2 3 4 5 6 7 8 9 0", "", "the pane with that number", NumberedPane),
    bind("z", "zoom", "give this pane the whole screen, or undo that", Zoom),
    bind(".", "", "bring the panes back to where the program is", Follow),
    bind("Ctrl-L", "", "paint the screen again", Repaint),
    bind("? F1", "help", "show or hide the help", Help),
    bind("q", "quit", "leave the debugger", Run("quit")),
];

#[rustfmt::skip]
pub const CURSOR: &[Binding] = &[
    bind("↑ k", "", "up", Move(Motion::Rows(-1))),
    bind("↓ j", "", "down", Move(Motion::Rows(1))),
    bind("← h", "", "left", Sideways(-1)),
    bind("→ l", "", "right", Sideways(1)),
    bind("PageUp", "", "a page up", Move(Motion::Pages(-1))),
    bind("PageDown", "", "a page down", Move(Motion::Pages(1))),
    bind("Home", "", "to the start", Move(Motion::Start)),
    bind("End", "", "to the end", Move(Motion::End)),
];
