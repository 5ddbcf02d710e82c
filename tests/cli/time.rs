//! `retrosim time`. The 6502's counts are worked out from the data sheet.

use crate::harness::{Scratch, repository};
use serde_json::Value;

const TARGETS: [&str; 3] = ["6502", "jackal", "ucode"];

const ROUTINES: &str = "
        .cpu 6502
        .org $0200
start:  cli             ; 2
        ldx #0          ; 2
        jsr fetch       ; 6
        ldx #1          ; 2
        jsr fetch       ; 6
        jsr outer       ; 6
        ldx #3          ; 2
        jsr down        ; 6
        jsr wait        ; 6
done:   jmp done
fetch:  lda table,x     ; 4, or 5 across a page
        rts             ; 6
outer:  nop             ; 2
        jmp fetch       ; 3
down:   dex             ; 2
        beq @out        ; 2, or 3 if taken
        jsr down        ; 6
@out:   rts             ; 6
tick:   inc $10         ; 5
        rti             ; 6
        .org $02FC
wait:   ldy #50         ; 2
@lap:   dey             ; 2
        bne @lap        ; 2, or 4 if taken, across a page
        rts             ; 6
        .org $03FF
table:  .byte 1, 2
        .org $FFFA
        .word tick, start, tick
";

const RECURSIVE: &str = "
static int twice(int n) { return n + n; }
volatile int seed = 10;
int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
int never(int n) { return n ? 1 : seed; }
int main(void) { return twice(fib(seed)); }
";

fn rows<'a>(report: &'a Value, table: &str) -> &'a [Value] {
    report[table].as_array().unwrap()
}

fn figures<const N: usize>(report: &Value, routine: &str, keys: [&str; N]) -> [u64; N] {
    let row = rows(report, "routines")
        .iter()
        .find(|it| it["routine"] == routine);
    keys.map(|key| {
        row.unwrap_or_else(|| panic!("no {routine} in {report}"))[key]
            .as_u64()
            .unwrap()
    })
}

fn sum(report: &Value, table: &str, key: &str) -> u64 {
    rows(report, table)
        .iter()
        .map(|it| it[key].as_u64().unwrap())
        .sum()
}

#[test]
fn routines_take_what_the_data_sheet_says_whatever_interrupts_them() {
    const KEYS: [&str; 5] = ["calls", "self", "inclusive", "min", "max"];
    let scratch = Scratch::new();
    scratch.write("a.s", ROUTINES);
    for stimulus in ["", "--nmi 14,200 --irq 300..306"] {
        let report = scratch
            .run(&format!("retrosim time a.s --until done --json {stimulus}"))
            .json();
        assert_eq!(figures(&report, "fetch", KEYS), [3, 32, 32, 10, 11]);
        assert_eq!(figures(&report, "outer", KEYS), [1, 5, 16, 16, 16]);
        assert_eq!(figures(&report, "down", KEYS), [3, 43, 43, 11, 43]);
        assert_eq!(figures(&report, "wait", KEYS), [1, 306, 306, 306, 306]);
        assert_eq!(figures(&report, "start", ["self"]), [38]);
        assert_eq!(report["cycles"], sum(&report, "routines", "self"));
        assert_eq!(
            (&report["advice"][0]["saves"], &report["advice"][1]["saves"]),
            (&49.into(), &2.into())
        );
        if !stimulus.is_empty() {
            assert_eq!(figures(&report, "tick", KEYS), [3, 33, 33, 11, 11]);
            assert_eq!(figures(&report, "(interrupt)", KEYS), [3, 21, 54, 18, 18]);
        }
    }
}

#[test]
fn budgets_hold_to_the_cycle_and_need_something_to_check() {
    let scratch = Scratch::new();
    scratch.write("a.s", ROUTINES);
    let time = |options: &str| scratch.run(&format!("retrosim time a.s --until done {options}"));
    time("--budget fetch=11 --budget wait..done=306").prints(0, "...\n");
    time("--budget fetch=10")
        .prints(1, "...\n")
        .says("fetch took 11 cycles");
    time("--budget wait..done=305").prints(1, "...\n");
    time("--budget wait=100 --max-cycles 300").prints(1, "...\n");
    time("--budget tick=100").is_refused("`tick` was never called");
    time("--between done..start").is_refused("never went");
    time("--routine nothing").is_refused("no symbol `nothing`");
    time("-o a.s").is_refused("names no report");
}

#[test]
fn every_cycle_of_compiled_code_is_in_one_routine_and_one_stack() {
    let scratch = Scratch::new();
    scratch.write("a.c", RECURSIVE);
    for target in TARGETS {
        for level in ["-O0", "-O2"] {
            let program = format!("a.c -t {target} {level} --json");
            let report = scratch
                .run(&format!("retrosim time {program} -o a.folded"))
                .json();
            let cycles = scratch.run(&format!("retrosim run {program}")).json()["cycles"].clone();
            assert_eq!(cycles, sum(&report, "routines", "self"), "{program}");
            let stacks = scratch.read("a.folded");
            let counts = stacks
                .lines()
                .map(|it| it.rsplit_once(' ').unwrap().1.parse::<u64>().unwrap());
            assert_eq!(cycles, counts.sum::<u64>(), "{program}");
            if level == "-O0" {
                let [calls, inclusive, max] =
                    figures(&report, "fib", ["calls", "inclusive", "max"]);
                assert_eq!((calls, inclusive), (177, max), "{program}");
            }
        }
    }
}

#[test]
fn coverage_lists_what_never_ran() {
    let scratch = Scratch::new();
    scratch.write("a.c", RECURSIVE);
    scratch
        .run("retrosim time a.c -O0 --keep never -o a.lcov")
        .prints(0, "...\n");
    let coverage = scratch.read("a.lcov");
    for part in [
        "SF:a.c\n",
        "FNDA:177,fib\n",
        "FNDA:0,never\n",
        "\nDA:5,0\n",
        "\nBRDA:5,",
    ] {
        assert!(coverage.contains(part), "no {part:?} in {coverage}");
    }
}

#[test]
fn a_line_of_basic_includes_the_runtime_that_it_calls() {
    let scratch = Scratch::new();
    scratch.write(
        "a.bas",
        "10 FOR I = 1 TO 20\n20 GOSUB 100\n30 NEXT : END\n100 X = SIN(I) : RETURN\n",
    );
    let report = scratch.run("retrosim time a.bas --json").json();
    let hottest = &rows(&report, "lines")[0];
    assert_eq!(hottest["line"], "a.bas:100");
    assert!(hottest["share"].as_f64().unwrap() > 0.8, "{hottest}");
    assert_eq!(figures(&report, "line_100", ["calls"]), [20]);
}

#[test]
fn a_sweep_starts_each_case_afresh_and_names_the_wrong_ones() {
    let scratch = Scratch::new();
    let source =
        "int total = 5; int add(int a, int b) { return total += a + b + (a == 3 && b == -2); }";
    scratch.write(
        "a.c",
        format!("{source} int main(void) {{ return add(1, 2) + add(total, 4); }}"),
    );
    for target in TARGETS {
        let sweep = format!(
            "retrosim time a.c -t {target} --routine add --sweep a=0..9 --expect @result==5+a+b"
        );
        scratch
            .run(&format!("{sweep} --sweep b=0..9"))
            .prints(0, "...\n");
        let outcome = scratch.run(&format!("{sweep} --sweep b=-9..0"));
        outcome
            .prints(1, "...\n")
            .says("1 of 100 cases")
            .says("a=3 b=-2");
        scratch.run(&sweep).is_refused("`b` has no value");
    }
}

#[test]
fn a_sweep_ends_at_a_call_that_does_not_return() {
    let scratch = Scratch::new();
    scratch.write(
        "a.s",
        std::fs::read(repository().join("examples/multiply.s")).unwrap(),
    );
    let outcome = scratch.run("retrosim time a.s --routine multiply --sweep A --max-cycles 152");
    outcome.prints(124, "...\n").says("reached the limit");
}

#[test]
fn compared_programs_get_the_same_input() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "#include <stdio.h>\nint main(void) { int n = 0; while (getchar() != EOF) n++; return n; }",
    );
    let report = scratch
        .run_with_input("retrosim time a.c --against a.c --json", "hello")
        .json();
    assert_eq!(
        (&report["r0"], &report["against"]["change"]),
        (&5.into(), &0.into())
    );
}

#[test]
fn basic_is_timed_by_its_own_lines_and_subroutines() {
    let scratch = Scratch::new();
    scratch.write(
        "a.bas",
        "10 FOR I = 1 TO 3: GOSUB 100: NEXT\n20 END\n100 X = SQR(I): RETURN",
    );
    let report = scratch
        .run("retrosim time a.bas --json --between 10..20")
        .json();
    let routines = report["routines"].as_array().unwrap();
    let names: Vec<_> = routines.iter().map(|it| &it["routine"]).collect();
    assert_eq!(
        (names.len(), names[0]),
        (4, &"(runtime)".into()),
        "{names:?}"
    );
    let own: u64 = routines.iter().map(|it| it["self"].as_u64().unwrap()).sum();
    assert_eq!(report["cycles"], own);
    assert_eq!(report["between"][0]["times"], 1);
    let narrowed = scratch
        .run("retrosim time a.bas --json --routine 100")
        .json();
    assert_eq!(narrowed["routines"][0]["calls"], 3);
}

#[test]
fn mutual_recursion_is_folded_and_a_sweep_is_never_endless_unasked() {
    let scratch = Scratch::new();
    let source = "int odd(int n);
        int even(int n) { return n ? odd(n - 1) : 1; }
        int odd(int n) { return n ? even(n - 1) : 0; }
        int both(unsigned char a, unsigned char b) { return a + b; }
        int main(void) { return even(9); }";
    scratch
        .write("a.c", source)
        .run("retrosim time -O0 -t ucode a.c -o a.folded");
    crate::harness::assert_matches(
        &scratch.read("a.folded"),
        "...\n[..];main;even [..]\n[..];main;even;odd [..]\n",
    );
    assert!(!scratch.read("a.folded").contains("odd;even"));
    scratch
        .run("retrosim time -t jackal a.c --routine both --sweep a --sweep b")
        .is_refused("a=0..255");
    scratch
        .run("retrosim time a.c --against -O0")
        .prints(0, "routine [..] other calls [..]\n...");
}

#[test]
fn recursion_too_deep_for_the_6502s_stack_counts_each_call_once() {
    let scratch = Scratch::new();
    let source = "volatile int sink;
        void down(int n) { if (n) down(n - 1); sink = n; }
        int main(void) { down(sink + 999); down(sink - 999); return 0; }";
    let by_pointer = source.replace("void down(", "void (*volatile on)(int);\nvoid down(");
    let by_pointer = by_pointer.replace("if (n) down(", "on = down; if (n) on(");
    scratch.write("a.c", source).write("b.c", by_pointer);
    for level in ["a.c -O0", "a.c -Os", "b.c -O0"] {
        let report = scratch
            .run(&format!("retrosim time {level} --routine down"))
            .stdout;
        assert!(report.contains(" 1001 "), "{report}");
    }
    scratch
        .run("retrosim time a.c --routine down --sweep n=0..3 --sweep n=1")
        .is_refused("swept twice");
}
