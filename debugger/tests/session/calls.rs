//! `next`, `finish`, backtraces and `call`, where calls are not plain.

use crate::harness::{TARGETS, assembly, c};

const TRICKS: &str = "
    .org $200
main:   cli
        jsr inline
        .byte 42
one:    jsr tail
two:    jsr dispatch
three:  jsr bail
four:   jsr slow
five:   brk
inline: pla
        tax
        pla
        tay
        jsr leaf
        inx
        tya
        pha
        txa
        pha
        rts
tail:   jmp leaf
leaf:   inc $10
        rts
dispatch: lda #>(leaf - 1)
        pha
        lda #<(leaf - 1)
        pha
        rts
bail:   jsr deeper
        .byte 2
deeper: pla
        pla
        rts
slow:   pha
        ldy #0
@wait:  dex
        bne @wait
        dey
        bne @wait
end:    pla
        rts
nmi:    jsr leaf
        rti
    .org $FFFA
    .word nmi, main";

#[test]
fn next_and_its_reverse_survive_return_addresses_handled_by_hand() {
    let labels = ["one", "two", "three", "four", "five"];
    for command in ["next", "nexti"] {
        let mut driver = assembly(TRICKS);
        driver.run("stepi; nmi at 20; nmi at 200000");
        for label in labels {
            driver.holds(command, &format!("@pc == {label} && @s == $FD"));
        }
        for label in labels.iter().rev().skip(1) {
            driver.holds(&format!("reverse-{command}"), &format!("@pc == {label}"));
        }
    }
}

#[test]
fn finish_leaves_tail_calls_and_interrupts() {
    assembly(TRICKS)
        .holds("until tail; stepi; finish", "@pc == two")
        .holds("until leaf; finish", "@pc == three")
        .says(
            "until slow; nmi at 100000; until leaf; backtrace",
            "#0 $[..] <leaf> at a.s:23\n#1 $[..] <nmi> at a.s:43\n#2 $[..] <[..]> at a.s:[..], interrupted\n#3 $[..] <four> at a.s:9",
        )
        .holds("up 2; finish", "@pc == five")
        .says("reverse-stepi 2; backtrace", "#0 $[..] <end> at a.s:41\n#1 $[..] <four> at a.s:9")
        .holds("reverse-finish", "@pc == four")
        .says("finish", "error: this is the outermost frame: nothing called it");
}

const RECURSION: &str = "unsigned spins;
void spin(void) {
    for (spins = 0; spins < 20000; spins++);
}
int sum(int n) {
    int rest = 0;
    if (n > 0)
        rest = sum(n - 1);
    spin();
    return n + rest;
}
long scale(long a, int b) {
    return a * b;
}
int main(void) {
    int total = sum(3);
    spin();
    return total + (int)scale(1, 2);
}";

#[test]
fn recursion_keeps_its_frames_apart_on_every_cpu() {
    for target in TARGETS {
        c(target, RECURSION)
            .says(
                "break a.c:10 if n == 1; continue; backtrace",
                "#0 sum(n = 1) at a.c:10\n#1 sum(n = 2) at a.c:8\n#2 sum(n = 3) at a.c:8\n#3 main() at a.c:16",
            )
            .says("delete; up; locals", "n = 2\nrest = 0")
            .says("finish", "at [..] in sum (a.c:8)[..]\n...\nreturned 3")
            .holds("reverse-step; reverse-finish", "n == 3 && rest == 0")
            .holds("next", "n == 3 && rest == 3")
            .holds("reverse-next", "n == 3 && rest == 0")
            .says("continue; who spins", "...\n#0 spin() at a.c:3\n#1 main() at a.c:17")
            .says("rewind; until spin; finish; who spins", "...\n#0 spin() at a.c:3\n#1 sum(n = 0) at a.c:9\n#2 sum(n = 1) at a.c:8\n...");
    }
}

#[test]
fn next_steps_over_recursion_that_outgrows_the_6502s_stack() {
    let source = "int deep(int n) {\nint below = n ? deep(n - 1) : 0;\nreturn below + 1;\n}\nint main(void) {\nreturn deep(400);\n}";
    for n in (270..400).step_by(7) {
        c("6502", source).holds(
            &format!("tbreak deep if n == {n}; continue; next"),
            &format!("n == {n} && below == n"),
        );
    }
}

#[test]
fn call_runs_one_routine_and_can_be_undone() {
    for target in TARGETS {
        c(target, RECURSION)
            .says("call sum(4)", "sum(4) = 10, in [..] cycles")
            .holds("set spins = 1", "scale(-70000, sum(2)) == -210000")
            .says("call spin()", "spin() returned in [..] cycles")
            .says("call sum(1, 2)", "error: `sum` takes 1 argument, not 2")
            .holds("rewind; set spins = 0; continue", "@r0 == 8");
    }
    assembly(".org $200\nbrk\nadd: stx $10\nclc\nadc $10\nrts")
        .says("call add(3, 4)", "add(3, 4) = 7, in 14 cycles")
        .holds("registers", "@a == 7 && @pc == $200 && @s == $FD");
}

#[test]
fn a_jump_that_leaves_its_return_address_in_a_register_is_a_call() {
    let source = ".cpu jackal,jr\nLI R5, back\nJMP sub\nback: HALT\nsub: LI R0, 9\nJR R5";
    assembly(source)
        .holds("next 2", "@pc == back && @r0 == 9")
        .holds("reverse-step; finish", "@pc == back");
}

const SHARED_FRAMES: &str = "int calls, table[4];
int mix(int a, int b) { int k = a * 3, m = b + k; calls++; return k + m; }
void put(int *p) { *p = 40; }
int work(int n) {
    int a = n + 1, b = n + 2;
    return a * 16 + b;
}
int main(void) { int first = mix(1, 2); put(table); return work(3) + first; }";

#[test]
fn a_call_leaves_the_interrupted_code_able_to_go_on() {
    for target in TARGETS {
        for steps in [0, 1, 3, 6] {
            c(target, SHARED_FRAMES).holds(
                &format!(
                    "until a.c:6; stepi {steps}; expect mix(7, 8) == 50; call mix(9, 9); continue"
                ),
                "@r0 == 77 && calls == 3",
            );
        }
        c(target, SHARED_FRAMES).holds("until a.c:6; call put(&b)", "b == 40 && a == 4");
    }
}

#[test]
fn print_takes_its_calls_back() {
    for target in TARGETS {
        let mut driver = c(target, SHARED_FRAMES);
        let end = driver.run("continue; report");
        let before = driver.run("rewind; until a.c:6; stepi; registers");
        let history = driver.run("history");
        driver
            .says("print mix(7, 8) + a", "mix(7, 8) + a = 54 ($36)")
            .says("registers", &before)
            .says("history", &history)
            .says("continue; report", &end);
    }
}

#[test]
fn data_cannot_be_called() {
    for target in TARGETS {
        let mut driver = c(target, SHARED_FRAMES);
        for command in [
            "print calls(2)",
            "expect table(2)",
            "call calls",
            "call table()",
        ] {
            driver.says(command, "error: `[..]` is data, and cannot be called\n...");
        }
    }
}

#[test]
fn deep_in_a_long_recursion_every_frame_is_found() {
    let source = "int leaves;
        void leaf(void) { leaves++; }
        int odd(int n);
        int even(int n) { int big[9]; big[n & 7] = n; return n < 2 ? (leaf(), 1) : odd(n - 1) + even(n - 2); }
        int odd(int n) { return n < 2 ? (leaf(), 1) : even(n - 1) + odd(n - 2); }
        int main(void) { return even(19); }";
    // Leaves are reached in order, so the frames follow from how many lie under each call.
    let leaves_under = |n: usize| (1..n).fold((1, 1), |(a, b), _| (b, a + b)).1;
    for target in TARGETS {
        let (mut n, mut is_even, mut rest) = (19, true, 5000);
        let mut frames = vec!["main()".to_owned()];
        loop {
            frames.push(format!("{}(n = {n})", if is_even { "even" } else { "odd" }));
            match n {
                ..2 => break,
                _ if rest < leaves_under(n - 1) => (n, is_even) = (n - 1, !is_even),
                _ => (rest, n) = (rest - leaves_under(n - 1), n - 2),
            }
        }
        frames.push("leaf()".into());
        let rows: Vec<_> = frames
            .iter()
            .rev()
            .map(|it| format!("#[..] {it} at [..]"))
            .collect();
        c(target, source).says("break leaf hit 5001; continue; backtrace", &rows.join("\n"));
    }
}

#[test]
fn calls_in_an_expression_keep_to_cs_sequence_points() {
    let source = "int depth; char text[2];
        int push(void) { return ++depth; }
        char *digit(int n) { text[0] = '0' + n; return text; }
        int main(void) { return push() + *digit(1); }";
    for target in TARGETS {
        let mut driver = c(target, source);
        driver
            .holds(
                "tbreak main; continue",
                "depth == 0 && push() == 1 && depth == 1",
            )
            .holds("print 0", "(depth == 1 || push()) && depth == 1")
            .holds("print 0", "!(depth == 2 && push()) && depth == 1")
            .holds(
                "print 0",
                "(depth ? push() : push() + 9) == 2 && depth == 2",
            )
            .holds("print 0", r#"digit(1) == "1" && digit(2) == "2""#)
            .says("print depth == 2 && push() == 3", "[..] = 1")
            .says("expect depth == 3 && push()", "[..]\n...")
            .says(
                "call push() + 1",
                "error: `call` takes one routine[..]\n...",
            )
            .says(
                "expect sizeof(push())",
                "error: `sizeof` makes no call\n...",
            )
            .holds("print 0", "depth == 2")
            .says(
                "print 010",
                "error: `010` could be decimal, octal or hex[..]\n...",
            );
    }
}

#[test]
fn callers_keep_their_variables_as_a_deep_stack_shrinks_and_grows() {
    let source = "int down(int n) {
            if (n == 0)
                return 0;
            return down(n - 1) + 1;
        }
        int main(void) { return down(30); }";
    for target in TARGETS {
        let mut driver = c(target, source);
        driver.run("break a.c:3; continue; delete");
        for n in 1..=20 {
            driver.holds("finish; up 3", &format!("n == {}", n + 3));
            driver.run("frame 0");
        }
        driver.holds("break a.c:3; reverse-continue; up 25", "n == 25");
        driver.holds("frame 0; reverse-finish 4; up 2", "n == 6");
        driver.holds("continue; up 5", "n == 5");
    }
}

const DEEP: &str = "int depth(int n) {
    int r;
    if (n == 0)
        return 0;
    r = depth(n - 1);
    return r + 1;
}
int main(void) { return depth(600); }";

#[test]
fn recursion_too_deep_for_the_6502s_stack_keeps_its_frames() {
    for n in [0, 1, 76, 100, 333, 470, 590] {
        let stop = format!("rewind; tbreak :6 if n == {}; continue", n + 1);
        let mut driver = c("6502", DEEP);
        let frames = driver.run(&format!("{stop}; backtrace"));
        assert_eq!(frames.lines().count(), 600 - n + 1, "{frames}");
        driver
            .holds("up 3", &format!("n == {}", n + 4))
            .holds("finish", &format!("n == {} && @result == {}", n + 5, n + 4))
            .holds(&format!("{stop}; reverse-next"), &format!("n == {}", n + 1))
            .holds("next", &format!("n == {0} && r == {n}", n + 1))
            .holds("next", &format!("n == {}", n + 2))
            .holds(
                &format!("{stop}; reverse-finish"),
                &format!("n == {}", n + 2),
            );
    }
}

#[test]
fn a_pointer_to_a_function_shows_and_calls_it_however_it_is_kept() {
    let source = "int negate(int x) { return -x; } int twice(int x) { return 2 * x; }
        int (*table[2])(int) = {negate, twice}, (*chosen)(int) = negate;
        int apply(int (*f)(int), int x) { return f(x); }
        int main(void) { return apply(chosen, 5) + table[0](0); }";
    for target in TARGETS {
        c(target, source)
            .holds(
                "tbreak main; continue",
                "chosen == negate && table[1] == twice",
            )
            .says("print chosen", "[..]<negate>")
            .holds("print 0", "chosen(3) == -3 && apply(twice, 4) == 8")
            .holds("set chosen = twice; continue", "@r0 == 10");
    }
}

#[test]
fn expressions_convert_and_measure_as_c_does() {
    let source = "_Bool flag; long list[2] = {1, -2}; int truth(_Bool b) { return b; }
        int main(void) { return truth(flag) + list[0]; }";
    c("6502", source)
        .holds(
            "tbreak main; continue",
            "(_Bool)256 == 1 && truth(256) == 1 && truth(2) == 1",
        )
        .holds(
            "set flag = 2",
            "flag == 1 && 1[list] == -2 && (int)-2.9 == -2",
        )
        .holds("print 0", r#"sizeof "abc" == 4 && sizeof(long *) == 2"#)
        .holds(
            "print 0",
            "sizeof(long unsigned int) == 4 && (const char signed)255 == -1",
        )
        .says(
            "print sizeof(flag + 1)",
            "error: its size is not known\n...",
        )
        .says(
            "print --flag",
            "error: an expression changes nothing[..]\n...",
        );
}
