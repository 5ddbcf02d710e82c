//! `run --trace` and `retrosim trace`.

use crate::harness::{Outcome, Scratch};
use serde_json::json;
use std::process::Stdio;
use std::time::Duration;

const SUM: &str = r#"
#include <stdio.h>
int total, squares[4];
int add(int n) { total += n; return total; }
int main(void) {
    int i;
    for (i = 0; i < 4; i++) {
        squares[i] = i * i;
        add(300 * i);
    }
    putchar(getchar());
    return 0;
}
"#;

#[test]
fn a_json_line_is_an_instruction_with_the_state_before_it() {
    let scratch = Scratch::new();
    scratch
        .write("a.s", ".org $C000\nlda #1\nbrk\n")
        .run("retrosim run a.s --trace a.jsonl --trace-bus");
    let lines: Vec<serde_json::Value> = scratch
        .read("a.jsonl")
        .lines()
        .map(|it| it.parse().unwrap())
        .collect();
    let first = ["cycle", "pc", "text", "registers", "bus"].map(|key| &lines[0][key]);
    let registers = json!({"A": 0, "X": 0, "Y": 0, "S": 253, "P": 36});
    assert_eq!(
        json!(first),
        json!([
            0,
            49152,
            "LDA #$01",
            registers,
            [[49152, 169, "read"], [49153, 1, "read"]]
        ])
    );
    assert_eq!((lines.len(), &lines[1]["registers"]["A"]), (2, &json!(1)));

    scratch
        .write("m.s", ".cpu jackal,mul\nMUL R0, R0, R0\nHALT\n")
        .run("retrosim run m.s --trace m.jsonl --trace-bus");
    assert!(scratch.read("m.jsonl").contains(r#"[null, null, "idle"]"#));
}

#[test]
fn a_recording_agrees_with_its_program_in_every_form_and_from_the_debugger() {
    let scratch = Scratch::new();
    scratch.write("sum.c", SUM).write("in", "x");
    for (target, form) in [
        ("6502", "log"),
        ("jackal", "vcd"),
        ("ucode", "jsonl"),
        ("65c02", "rtrace"),
    ] {
        scratch.run(&format!("retrosim build sum.c -t {target} -o sum.elf"));
        scratch
            .run_with_input(
                &format!("retrosim run -q sum.elf --trace t.{form} --trace-bus"),
                "x",
            )
            .prints(0, "x");
        scratch.write(
            "script",
            "input \"x\"\ncontinue\ntrace all.rtrace bus\ntrace last.log last 9\n",
        );
        scratch
            .run("retrosim debug --batch sum.elf -x script")
            .prints(0, "...");
        for other in ["sum.elf --input in", "all.rtrace"] {
            scratch
                .run(&format!("retrosim trace diff t.{form} {other}"))
                .prints(0, "compared: PC, bytes, [..], cycles, bus\nsame: [..]\n");
        }
        let last = scratch
            .run(&format!("retrosim trace diff t.{form} last.log --json"))
            .json();
        assert_eq!((&last["same"], &last["agreed"]), (&json!(true), &json!(9)));
        scratch
            .run_with_input(&format!("retrosim trace diff t.{form} sum.elf"), "y")
            .prints(1, "...");
    }
}

#[test]
fn a_routine_is_recorded_alone_and_shown_with_its_source() {
    let scratch = Scratch::new();
    scratch
        .write("sum.c", SUM)
        .run("retrosim build sum.c -O0 -o sum.elf");
    scratch.run("retrosim run sum.elf --trace t.rtrace --trace-routine add");
    let shown = scratch
        .run("retrosim trace show t.rtrace --program sum.elf")
        .stdout;
    assert_eq!(shown.matches("RTS").count(), 4, "{shown}");
    assert!(
        shown.contains("# add  sum.c:4: int add(int n)") && !shown.contains("# main"),
        "{shown}"
    );
}

#[test]
fn moved_code_is_no_difference_by_symbol_but_another_path_is() {
    let source = |padding, limit| {
        format!(
            "start: ldx #0\njmp loop\n.res {padding}, 0\nloop: inx\ncpx #{limit}\nbne loop\ndone: brk\n"
        )
    };
    let scratch = Scratch::new();
    scratch
        .write("a.s", source(1, 3))
        .write("b.s", source(4, 3))
        .write("c.s", source(4, 2));
    scratch.run("retrosim trace diff a.s b.s").prints(1, "...");
    scratch
        .run("retrosim trace diff a.s b.s --by symbol")
        .prints(0, "...");
    let report = scratch
        .run("retrosim trace diff a.s c.s --by symbol --json")
        .json();
    assert_eq!(
        (&report["index"], &report["b"]["values"]["PC"]),
        (&json!(8), &json!("done"))
    );
    assert_eq!(report["cause"]["source"]["line"], 6);
}

#[test]
fn effects_agree_across_levels_and_cpus_and_a_wrong_write_is_found() {
    let scratch = Scratch::new();
    scratch.write("sum.c", SUM);
    for options in ["-O2", "-tjackal", "-tucode"] {
        let outcome = scratch.run_with_input(
            &format!(
                "retrosim trace diff sum.c sum.c --by effects --with-a -O0 --with-b {options}"
            ),
            "x",
        );
        outcome.prints(0, "compared: output, result, squares, total\n...");
    }
    for (from, to, field) in [
        ("i * i", "i + i", "squares[1]"),
        ("300 * i", "900 - 300 * i", "total"),
        ("getchar()", "'?'", "output"),
        ("return 0", "return 1", "result"),
    ] {
        scratch.write("other.c", SUM.replace(from, to));
        let report = scratch
            .run("retrosim trace diff sum.c other.c --by effects --json")
            .json();
        assert_eq!(
            (&report["same"], &report["fields"]),
            (&json!(false), &json!([field]))
        );
    }
}

#[test]
fn the_debugger_opens_at_the_difference_with_history_behind_it() {
    let scratch = Scratch::new();
    scratch
        .write("a.s", "lda #1\nsta $10\nldx #2\nbrk\n")
        .run("retrosim run a.s --trace a.log");
    scratch.write("a.log", scratch.read("a.log").replace("X:02", "X:03"));
    scratch.write(
        "script",
        "expect @cycles == 7\nreverse-stepi 2\nexpect [0x10] == 0\nprint @cycles\n",
    );
    let outcome = scratch.run("retrosim trace diff a.log a.s --debug --batch -x script");
    outcome.prints(
        1,
        "...\ncaused by LDX #$02 at [..]\n  a.s:3: ldx #2\n...\nok: [0x10] == 0\n@cycles = 2\n",
    );
    assert_eq!(outcome.stderr, "");
}

#[test]
fn trouble_is_status_2() {
    let scratch = Scratch::new();
    scratch
        .write("a.log", "pc=0200 a=01\n")
        .write("empty.log", "")
        .write("prose.log", "nothing here\n");
    for (rest, message) in [
        ("", "two files"),
        ("missing.log", "cannot read"),
        ("empty.log", "empty"),
        ("prose.log", "--template"),
        ("a.log --frob", "--frob"),
        ("a.log --by symbol", "no symbols"),
        ("a.log --by effects", "two programs"),
        ("a.log --tui", "terminal"),
    ] {
        scratch
            .run(&format!("retrosim trace diff a.log {rest}"))
            .prints(2, "")
            .says(message);
    }
    scratch
        .run_with_input("retrosim trace diff - a.log", "PC:0200 A:01")
        .prints(0, "...");
}

#[test]
fn a_failure_leaves_the_old_file_whole() {
    let scratch = Scratch::new();
    scratch
        .write("a.s", "brk\n")
        .write("old.log", "pc=0200 a=01\n")
        .write("bad.log", "pc=0200 a=01\npc=0201 a=?\n");
    scratch
        .run("retrosim run a.s --trace old.log --trace-routine nowhere")
        .is_refused("nowhere");
    scratch
        .run("retrosim run a.s --trace a.txt")
        .is_refused(".rtrace, .log");
    scratch
        .run("retrosim trace convert bad.log old.log")
        .is_refused("bad.log:2");
    scratch
        .run("retrosim trace convert old.log old.log")
        .is_refused("write to another");
    assert_eq!(scratch.read("old.log"), "pc=0200 a=01\n");
}

#[test]
fn a_killed_run_leaves_a_trace_that_opens() {
    let scratch = Scratch::new();
    scratch.write("a.s", "loop: inx\nadc $10\nsta $10\njmp loop\n");
    let mut run = scratch
        .command("retrosim run a.s --trace t.rtrace")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    while scratch.path("t.rtrace").metadata().map_or(0, |it| it.len()) < 2000
        && run.try_wait().unwrap().is_none()
    {
        std::thread::sleep(Duration::from_millis(5));
    }
    std::thread::sleep(Duration::from_millis(20));
    run.kill().unwrap();
    run.wait().unwrap();
    let outcome = Outcome::of(&mut scratch.command("retrosim trace show t.rtrace --last 1"));
    outcome
        .prints(0, "# instruction [..]\n[..] CYC:[..]\n")
        .says("cut short");
}

const LAPS: &str = ".org $200\nldx #3\nloop: jsr lap\ndex\nbne loop\nlda #16\nbrk\nlap: iny\nrts";

#[test]
fn a_filtered_trace_agrees_with_its_program_in_every_form() {
    let scratch = Scratch::new();
    scratch.write("a.s", LAPS);
    for form in ["rtrace", "log", "jsonl", "vcd"] {
        for filter in [
            "cycles 10..30",
            "instructions 2,5",
            "routine lap",
            "routine lap --trace-last 3",
        ] {
            scratch.run(&format!(
                "retrosim run a.s --trace t.{form} --trace-{filter}"
            ));
            scratch
                .run(&format!("retrosim trace diff t.{form} a.s"))
                .prints(0, "...");
            scratch
                .run(&format!("retrosim trace diff a.s t.{form}"))
                .prints(0, "...");
        }
    }
    // A row that the filter would have kept is still missed.
    scratch.run("retrosim run a.s --trace t.log --trace-routine lap --max-instructions 9");
    assert_eq!(
        scratch.run("retrosim trace diff t.log a.s --json").json()["fields"][0],
        "end"
    );
}

#[test]
fn unreadable_rows_at_the_end_are_trouble_but_a_closing_remark_is_not() {
    let scratch = Scratch::new();
    let rows = "PC=0200 A=00 X=00\nPC=0202 A=00 X=03\n";
    scratch.write("a.log", rows);
    for (tail, status) in [
        ("garbage\n", 2),
        ("020B|00|03\n", 2),
        ("PC", 2),
        ("Halted after 2 steps\nbye\n", 0),
    ] {
        scratch.write("b.log", format!("{rows}{tail}"));
        assert_eq!(
            scratch.run("retrosim trace diff a.log b.log").status,
            status,
            "{tail}"
        );
    }
    scratch
        .run("retrosim trace convert a.log a.rtrace")
        .prints(0, "");
    let whole = std::fs::read(scratch.path("a.rtrace")).unwrap();
    scratch.write("b.rtrace", whole.repeat(2));
    assert_eq!(
        scratch.run("retrosim trace diff a.rtrace b.rtrace").status,
        2
    );
}

#[test]
fn the_other_side_settles_whether_bare_digits_are_hex() {
    let scratch = Scratch::new();
    scratch.write("a.s", ".org $200\nlda #16\nldx #32\ninx\nbrk");
    let hex = "pc=200 a=0 x=0\npc=202 a=10 x=0\npc=204 a=10 x=20\npc=205 a=10 x=21\n";
    let decimal = "pc=512 a=0 x=0\npc=514 a=16 x=0\npc=516 a=16 x=32\npc=517 a=16 x=33\n";
    for log in [hex, decimal] {
        scratch
            .write("a.log", log)
            .run("retrosim trace diff a.log a.s")
            .prints(0, "...");
        scratch.run("retrosim trace show a.log").says("--radix");
    }
    scratch.write("a.log", hex.replace("x=21", "x=22"));
    assert_eq!(
        scratch.run("retrosim trace diff a.log a.s --json").json()["index"],
        3
    );
}

/// The emulator's `STA` misses its cell, and it prints each line after the instruction.
#[test]
fn a_log_of_the_state_afterwards_is_known_and_a_wrong_store_is_traced() {
    let scratch = Scratch::new();
    scratch.write(
        "a.s",
        "lda #1\nldx #2\nsta $10\ninx\ndex\nlda $10\ninx\nbrk",
    );
    let log = "PC:0200 A:01 X:00 CYC:2
PC:0202 A:01 X:02 CYC:4
PC:0204 A:01 X:02 CYC:7
PC:0206 A:01 X:03 CYC:9
PC:0207 A:01 X:02 CYC:11
PC:0208 A:00 X:02 CYC:14
PC:020A A:00 X:03 CYC:16
";
    let report = "...
first difference: [..]:6
...
caused by LDA $10 at $0208
...
it reads $01 from $0010 in a.s; [..]
...
";
    scratch.write("a.log", log);
    scratch
        .run("retrosim trace diff a.log a.s")
        .prints(1, report);
    let piped = scratch.run_with_input("retrosim trace diff - a.s --state-after", log);
    piped.prints(1, report);
    scratch.write("a.log", log.replace("A:00", "A:01"));
    scratch
        .run("retrosim trace diff a.s a.log --prefix")
        .prints(0, "...");
}

#[test]
fn registers_without_names_are_not_taken_for_an_instruction() {
    let scratch = Scratch::new();
    scratch.write("a.s", "lda #1\nbrk");
    scratch.write("a.log", "0200 A9 00 00 00 24 FD\n0202 00 01 00 00 24 FD\n");
    let run = scratch.run("retrosim trace diff a.log a.s");
    run.prints(2, "").says("--template");
}

#[test]
fn effects_that_are_left_out_are_listed() {
    let scratch = Scratch::new();
    let program = |count| {
        format!("int g[{count}]; struct {{ int n, *p; }} s[2]; int main(void) {{ g[0] = 1; }}")
    };
    scratch.write("a.c", program(3)).write("b.c", program(4));
    let report = scratch
        .run("retrosim trace diff a.c b.c --by effects")
        .stdout;
    assert!(
        report.contains("g from [3] on") && report.contains("s[].p"),
        "{report}"
    );
}
