//! `retrosim debug --batch`

use crate::harness::Scratch;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

const COUNT: &str = ".org $200\nldx #3\nloop: inc $10\ndex\nbne loop\nlda $10\nbrk";
const ECHO: &str = "#include <stdio.h>\nint main(void) { int c; while ((c = getchar()) != EOF) putchar(c); return 7; }";

fn debug(source: &str, options: &str, script: &str) -> crate::harness::Outcome {
    let scratch = Scratch::new();
    scratch.write("a.s", source).write("script", script);
    scratch.run(&format!("retrosim debug --batch a.s -x script {options}"))
}

#[test]
fn the_status_tells_how_the_script_went() {
    debug(
        COUNT,
        "",
        "\u{FEFF}# A comment\r\n\r\n\tCONTINUE\r\nexpect @a == 3\r\n",
    )
    .prints(0, "...\nok: @a == 3\n");
    debug(COUNT, "", "expect @a == 3\ncontinue")
        .prints(1, "failed: @a == 3\n...")
        .says("script:1");
    debug(COUNT, "", "continue\nstpe").is_refused("script:2: there is no command `stpe`");
    debug(COUNT, "", "# A comment\rexpect 0\r").says("script:2: failed");
    debug(COUNT, "", "print nothing").is_refused("script:1: there is no `nothing` here");
    debug(COUNT, "", "# Nothing").is_refused("no commands");
    debug(COUNT, "--max-cycles 5", "continue").prints(124, "limit reached at $0204[..]\n...");
    debug(".byte 2", "", "continue\nreport").prints(126, "...\nSTOP fault\n...");
    debug(".byte 2", "", "continue\nexpect @stop == \"fault\"").prints(0, "...");
}

#[test]
fn scripts_and_commands_run_in_the_order_given() {
    let scratch = Scratch::new();
    scratch.write("a.s", COUNT).write("script", "print @time");
    scratch
        .run("retrosim debug --batch a.s -e stepi -x script -e stepi -x script")
        .prints(0, "...\n@time = 1\n...\n@time = 2\n");
}

#[test]
fn standard_input_is_the_programs_unless_it_holds_the_commands() {
    let scratch = Scratch::new();
    scratch.write("a.c", ECHO);
    let ended = "hi\nthe program ended with R0 = 7, [..]\n";
    scratch
        .run_with_input("retrosim debug --batch a.c -e continue", "hi")
        .prints(0, ended);
    scratch
        .run_with_input("retrosim debug --batch a.c", "input \"hi\"\ncontinue")
        .prints(0, ended);
}

#[test]
fn a_json_report_agrees_with_runs() {
    let scratch = Scratch::new();
    scratch.write("a.s", COUNT);
    let outcome = scratch.run("retrosim debug --batch --json a.s -e continue -e report");
    let report: serde_json::Value =
        serde_json::from_str(outcome.stdout.lines().last().unwrap()).unwrap();
    for (key, value) in scratch
        .run("retrosim run --json a.s")
        .json()
        .as_object()
        .unwrap()
    {
        assert_eq!(&report[key], value, "{key}");
    }
}

#[test]
fn reload_builds_again_and_keeps_the_breakpoints() {
    let scratch = Scratch::new();
    scratch.write("a.s", COUNT);
    let mut command = scratch.command("retrosim debug --batch --json a.s");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut replies = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut ask = |command: &str| -> serde_json::Value {
        writeln!(child.stdin.as_mut().unwrap(), "{command}").unwrap();
        serde_json::from_str(&replies.next().unwrap().unwrap()).unwrap()
    };
    ask("break loop");
    assert_eq!(ask("continue")["address"], 0x202);
    scratch.write("a.s", COUNT.replace("ldx", "nop\nldx"));
    assert_eq!(ask("reload")["cycles"], 0);
    assert_eq!(ask("continue")["address"], 0x203);
    assert!(child.wait().unwrap().success());
}

#[test]
fn naming_a_function_changes_no_cycle_count_and_brings_in_one_that_is_unused() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int used(int n) { return n; }\nstatic int unused(void) { return 5; }\nint main(void) { return used(4); }");
    for target in ["6502", "jackal", "ucode"] {
        let report = scratch
            .run(&format!("retrosim run -O0 -t {target} a.c"))
            .stdout;
        let debug = format!("retrosim debug --batch -t {target} a.c");
        scratch
            .run(&format!("{debug} -e print(used) -e continue -e report"))
            .prints(0, &format!("...\n{report}"));
        scratch
            .run(&format!("{debug} -e expect(unused()==used(5))"))
            .prints(0, "ok: [..]\n");
    }
}

#[test]
fn an_optimised_function_is_called_only_if_the_build_kept_it() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "static int twice(int n) { return n + n; }\nint main(void) { return twice(4); }",
    );
    scratch
        .run("retrosim debug --batch -O2 a.c -e expect(twice(300)==600)")
        .prints(0, "ok: [..]\n");
}

#[test]
fn an_expect_fails_if_its_call_does_not_return() {
    let source = "brk\nquit: brk\njam: nop\n.byte 2\nspin: inx\njmp spin";
    debug(source, "", "expect quit() == 99").prints(
        1,
        "failed: quit() == 99\n  the call did not return: the program ended[..]\n",
    );
    debug(source, "", "expect jam() == 99").prints(126, "failed: [..]\n...");
    debug(source, "--max-cycles 99", "expect spin() == 99").prints(124, "failed: [..]\n...");
}

#[test]
fn json_tells_of_every_failure() {
    for (options, script) in [
        ("", "stpe"),
        ("", "print nothing"),
        ("missing.s", "step"),
        ("", ""),
    ] {
        let outcome = debug(COUNT, &format!("--json {options}"), script);
        assert_eq!(
            (outcome.status, &outcome.json()["reply"]),
            (125, &"error".into())
        );
    }
}

#[test]
#[ignore = "needs cc65"]
fn cc65s_functions_get_their_arguments_or_say_what_is_missing() {
    let scratch = Scratch::new();
    scratch.write("a.c", "int sub(int a, int b) { return a - b; }\nint mul(char a, char b) { return a * b; }\nint main(void) { return 0; }");
    scratch
        .run("cl65 -t sim6502 -g -Wl --dbgfile,a.dbg a.c -o a")
        .prints(0, "");
    let expect =
        |condition: &str| scratch.run(&format!("retrosim debug --batch a -e expect({condition})"));
    expect("sub(300,1000)==-700").prints(0, "ok: [..]\n");
    expect("mul((char)30,50)==1500").prints(0, "ok: [..]\n");
    expect("mul(30,50)==1500").is_refused("cast the arguments");
}

/// `version-1.snapshot` was saved at `-O0`, at line 5 with `i` at 4.
const STORED: &str = "#include <stdio.h>
int total;
int main(void) {
    for (int i = 1; i <= 9; i++)
        total += putchar('0' + i) - '0';
    return total;
}
";

#[test]
fn a_stored_version_1_snapshot_opens_whatever_its_source_now_builds_to() {
    let scratch = Scratch::new();
    let restore = |level| scratch.run(&format!("retrosim debug --batch sum.c {level} -x s"));
    scratch.write(
        "s",
        "restore a\np total\np i\nsave b\nrestore b\nc\np @output",
    );
    scratch
        .write("a", include_bytes!("version-1.snapshot"))
        .write("sum.c", STORED);
    for level in ["-O0", "-O2"] {
        let expected = "...\ntotal = 6\ni = 4\n...\n[..]R0 = 45[..]\n@output = \"123456789\"\n";
        restore(level).prints(0, expected);
    }
    scratch.write("sum.c", STORED.replace("9", "8"));
    restore("-O0").says("other sources");
}
