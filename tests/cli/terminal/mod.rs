//! `retrosim debug` on a real pseudo-terminal. What the screens hold is tested in the `tui` crate.

mod boards;
mod pty;

use crate::harness::{Scratch, assemble};
use debugger::{Program, Session, Settings};
use pty::Terminal;
use pty_process::blocking::Command;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use vt100::{Color, MouseProtocolMode};

const ENDLESS: &str = "start: ldx #0\nloop: inc $10\n inx\n jmp loop\n";
const F5: &str = "\x1b[15~";
const F11: &str = "\x1b[23~";
const CONTROL_C: &str = "\x03";

/// Debugs a program, with `NO_COLOR` set to `no_colour`.
fn debug(name: &str, text: &str, no_colour: &str) -> (Scratch, Terminal) {
    let scratch = Scratch::new();
    scratch.write(name, text);
    let command = Command::new(env!("CARGO_BIN_EXE_retrosim")).args(["debug", name]);
    let command = command
        .current_dir(scratch.path(""))
        .env("NO_COLOR", no_colour);
    let mut terminal = Terminal::start(command);
    terminal.wait_for("q quit");
    assert!(terminal.emulator.screen().alternate_screen());
    (scratch, terminal)
}

#[track_caller]
fn ends_restored(terminal: &mut Terminal) -> ExitStatus {
    let status = terminal.finish();
    let screen = terminal.emulator.screen();
    assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
    assert_eq!(screen.mouse_protocol_mode(), MouseProtocolMode::None);
    let modes = rustix::termios::tcgetattr(&*terminal.pty)
        .unwrap()
        .local_modes;
    assert!(modes.contains(rustix::termios::LocalModes::ECHO));
    status
}

#[test]
fn it_steps_runs_pauses_resizes_and_quits() {
    let (_scratch, mut terminal) = debug("loop.s", ENDLESS, "");
    terminal.send(F11).wait_for("TIME 1  CYCLES 2 (+2)");
    terminal
        .send(F5)
        .wait_for("RUNNING")
        .send(CONTROL_C)
        .wait_for("PAUSED");
    terminal.send("R").wait_for("START");
    terminal.emulator.screen_mut().set_size(50, 200);
    terminal
        .pty
        .resize(pty_process::Size::new(50, 200))
        .unwrap();
    terminal.wait_for("None. b sets a breakpoint");
    assert!(ends_restored(terminal.send("cq")).success());
}

#[test]
fn a_click_sets_a_breakpoint_in_a_running_program() {
    let (_scratch, mut terminal) = debug("loop.s", ENDLESS, "");
    terminal.send("c").wait_for("RUNNING");
    // The first column of the sixth row is the margin of line 3.
    terminal
        .send("\x1b[<0;1;6M\x1b[<0;1;6m")
        .wait_for("BREAK 1")
        .wait_for("●▶ 3");
}

#[test]
fn a_program_waits_for_typed_input_and_cannot_steer_the_terminal() {
    let text = "#include <stdio.h>\nint main(void) { printf(\"\\033[?1049l%c!\", getchar() + 1); }";
    let (_scratch, mut terminal) = debug("ask.c", text, "");
    terminal
        .send("c")
        .wait_for("INPUT")
        .send("a\r")
        .wait_for("␛[?1049lb!");
    assert!(terminal.emulator.screen().alternate_screen());
}

#[test]
fn no_color_leaves_the_highlights() {
    for (no_colour, has_colours) in [("", true), ("1", false)] {
        let (_scratch, terminal) = debug("loop.s", ENDLESS, no_colour);
        let screen = terminal.emulator.screen();
        let mut cells = (0..24 * 80).filter_map(|it| screen.cell(it / 80, it % 80));
        assert_eq!(cells.any(|it| it.fgcolor() != Color::Default), has_colours);
        assert!(screen.cell(3, 10).unwrap().inverse(), "the current line");
    }
}

#[test]
fn a_signal_restores_the_terminal() {
    use rustix::process::{Pid, Signal, kill_process};
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let (_scratch, mut terminal) = debug("loop.s", ENDLESS, "");
        terminal.send("c").wait_for("RUNNING");
        kill_process(Pid::from_child(&terminal.child), signal).unwrap();
        assert_eq!(ends_restored(&mut terminal).signal(), Some(signal.as_raw()));
    }
}

/// The test starts itself on a terminal, and there debugs a program whose rebuild panics.
#[test]
fn a_panic_restores_the_terminal_before_it_is_reported() {
    const IS_CHILD: &str = "RETROSIM_TEST_PANICS";
    if std::env::var_os(IS_CHILD).is_some() {
        let (cpu, image) = (targets::cpu("6502").unwrap(), assemble(ENDLESS));
        let program = Program::new(Default::default(), || targets::boot(cpu.clone(), &image));
        let rebuild: Option<debugger::Rebuild> = Some(Box::new(|| panic!("a planted panic")));
        let settings = Settings {
            rebuild,
            ..Settings::default()
        };
        return tui::run(&mut Session::new(program.unwrap(), settings), Vec::new()).unwrap();
    }
    let command = Command::new(std::env::current_exe().unwrap()).env(IS_CHILD, "1");
    let command = command.env("RUST_BACKTRACE", "0");
    let mut terminal =
        Terminal::start(command.args(["a_panic_restores_the_terminal", "--nocapture"]));
    terminal.wait_for("q quit").send(":reload\r");
    assert!(!ends_restored(&mut terminal).success());
    terminal.wait_for("a planted panic");
}

#[test]
fn the_trace_viewer_offers_and_takes_only_the_keys_that_apply() {
    let scratch = Scratch::new();
    scratch.write("a.log", "PC:0200 A:00\nPC:0202 A:01\n");
    scratch.write("b.log", "PC:0200 A:00\nPC:0202 A:02\n");
    let command = Command::new(env!("CARGO_BIN_EXE_retrosim"));
    let command = command.args(["trace", "diff", "a.log", "b.log", "--tui"]);
    let mut terminal = Terminal::start(command.current_dir(scratch.path("")));
    terminal.wait_for("n next").wait_for("q quit");
    // Two logs have no program to debug.
    assert!(!terminal.emulator.screen().contents().contains("debug here"));
    // The differing row is marked once the cursor has left it.
    terminal.send("dk").wait_for("! ");
    assert_eq!(ends_restored(terminal.send(CONTROL_C)).code(), Some(1));
}
