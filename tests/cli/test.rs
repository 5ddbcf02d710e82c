//! `retrosim test`

use crate::harness::{Outcome, Scratch};

const PROGRAM: &str = "
#include <stdio.h>
#include <stdlib.h>
int count;
int bump(int by) { putchar('x'); return count += by; }
void hang(void) { volatile int i = 0; for (;;) i++; }
int leave(void) { exit(3); }
int main(void) { return bump(2); }
";

fn test(options: &str, text: &str) -> Outcome {
    let scratch = Scratch::new();
    scratch.write("t/a.c", PROGRAM).write("t/a.test", text);
    scratch.run(&format!("retrosim test t {options}"))
}

#[test]
fn each_case_starts_afresh_on_every_cpu() {
    let case = "expect bump(5) == 5\r\n\texpect @output == \"x\"\r\nbreak bump\r\n";
    for target in ["6502", "jackal", "ucode"] {
        let run = "continue\r\nexpect @r0 == 2";
        let text = format!(
            "\u{FEFF}program a.c -t {target}\r\ncase a\r\n{case}CASE b\r\n{case}case c\r\n{run}"
        );
        test("", &text).prints(0, "...\n3 passed, 0 failed\n");
    }
}

#[test]
fn nothing_passes_for_want_of_a_check() {
    for case in [
        "call bump(1)",
        "call hang()\nexpect 1",
        "expect leave() == 3",
        "call leave()\nexpect 1",
        "expect nothing == 0",
    ] {
        let text = format!("program a.c\nlimit 50000\ncase only\n{case}");
        test("", &text).prints(1, "...\n0 passed, 1 failed\n");
    }
    test("", "program a.c\nexpect 1").is_refused("has no case");
    test("", "case a\nexpect 1").is_refused("names no program");
    test("--filter b", "program a.c\ncase a\nexpect 1").is_refused("no case to run");
    test("", "program a.c\ncase a\nexpetc 1").is_refused("a.test:3");
}

#[test]
fn a_limit_can_be_expected() {
    let text = "program a.c\ncase hangs\nlimit 9000\ncall hang()\nexpect @stop == \"limit\"";
    test("", text).prints(0, "...\n1 passed, 0 failed\n");
}

#[test]
fn junit_keeps_names_as_text_and_a_missing_submission_fails() {
    let scratch = Scratch::new();
    scratch
        .write("a.c", PROGRAM)
        .write("all/one/a.c", PROGRAM)
        .write("all/two/a.pdf", PROGRAM);
    scratch.write("a.test", "program a.c\ncase <&>\nexpect bump(1) == 1");
    let report = scratch
        .run("retrosim test a.test --submissions all --json --junit a.xml")
        .json();
    assert_eq!(
        (
            &report["suites"][0]["passed"],
            &report["suites"][1]["failed"]
        ),
        (&1.into(), &1.into())
    );
    let xml = scratch.read("a.xml");
    assert!(
        xml.contains(r#"name="&lt;&amp;&gt;""#) && xml.contains("<error "),
        "{xml}"
    );
}

#[test]
fn lines_may_end_in_a_carriage_return_alone() {
    test("", "program a.c\rcase a\rexpect bump(5) == 5\r").prints(0, "...\n1 passed, 0 failed\n");
}

#[test]
fn submissions_are_found_under_the_names_that_students_give_them() {
    let scratch = Scratch::new();
    scratch.write(
        "a.test",
        "program gcd.asm -t jackal\ncase a\nc\nexpect @r0 == 6",
    );
    let files = [
        "a/GCD.ASM",
        "b/lab 3/gcd.asm",
        "b/lab 3/old.asm",
        "b/__MACOSX/gcd.asm",
        "c/final_v2.asm",
        "d/gcd.asm.txt",
        "d/notes.txt",
        "e.asm (1)",
        "f",
        "g.asm",
        "g.asm~",
        "h/one.asm",
        "h/two.asm",
        "i.zip",
        "Thumbs.db",
    ];
    for file in files {
        scratch.write(&format!("all/{file}"), "LI R0, 6\nHALT");
    }
    scratch.write("all/j.asm", ".include \"g.asm\"");
    scratch.write("all/k.asm", ".warning \"odd\"\nHLT");
    let passed = ["a", "b", "c", "d", "e.asm (1)", "f", "g.asm"];
    let passed = passed.map(|it| format!("{it} [..]100.0%[..]\n")).concat();
    let failed = "h [..]both [..]one.asm and [..]two.asm could be gcd.asm
i.zip [..]it is no .asm file
j.asm [..]another's submission (j.asm:1)
k.asm [..]`HLT` [..] (k.asm:2)
";
    let run = scratch.run("retrosim test a.test --submissions all");
    run.prints(1, &format!("program [..]\n{passed}{failed}"));
}

#[test]
fn a_submission_includes_only_its_own_files_and_the_tests_headers() {
    let scratch = Scratch::new();
    scratch.write("a.test", "program six.c -I lib\ncase a\nc\nexpect @r0 == 6");
    scratch.write("six.c", "int main(void) { return 6; }");
    scratch.write("six.h", "#define SIX 6");
    scratch.write("lib/half.c", "#define HALF 3");
    scratch.write("marks.txt", "hunter2");
    let submissions = [
        ("a.c", "#include \"six.h\"\nint main(void) { return SIX; }"),
        (
            "b.c",
            "#include \"half.c\"\nint main(void) { return 2 * HALF; }",
        ),
        ("c/six.c", "#include \"more/body.c\""),
        ("c/more/body.c", "int main(void) { return 6; }"),
        ("d.c", "#include \"../six.c\""),
        ("e.c", "#include \"../marks.txt\""),
        ("f.s", ".incbin \"marks.txt\""),
        (
            "g.c",
            "int main(void) { __asm__(\".include \\\"marks.txt\\\"\"); }",
        ),
    ];
    for (file, text) in submissions {
        scratch.write(&format!("all/{file}"), text);
    }
    let passed = ["a.c", "b.c", "c"].map(|it| format!("{it} [..]100.0%[..]\n"));
    let refused = ["d.c", "e.c", "f.s", "g.c"];
    let refused = refused.map(|it| format!("{it} [..]outside the submission[..]\n"));
    let rows = format!("program [..]\n{}{}", passed.concat(), refused.concat());
    scratch
        .run("retrosim test a.test --submissions all")
        .prints(1, &rows);
}

#[test]
#[cfg(unix)]
fn a_link_does_not_hand_in_what_it_points_to() {
    let scratch = Scratch::new();
    scratch.write("a.test", "program six.s -I all\ncase a\nc\nexpect @r0 == 6");
    for file in ["six.s", "all/a/six.s"] {
        scratch.write(file, "lda #6\nbrk");
    }
    scratch.write("all/f/notes.md", "");
    scratch.write("all/g.s", ".include \"a/six.s\"");
    let links = [
        ("b", "a"),
        ("c.s", "../six.s"),
        ("d.s", "a/six.s"),
        ("e.s", "nowhere"),
        ("f/six.s", "../a/six.s"),
    ];
    for (link, target) in links {
        std::os::unix::fs::symlink(target, scratch.path(&format!("all/{link}"))).unwrap();
    }
    let rows = "program [..]
a [..]100.0%[..]
b [..]it is a symbolic link
c.s [..]it is a symbolic link
d.s [..]it is a symbolic link
e.s [..]it is a symbolic link
f [..]another's submission
g.s [..]another's submission (g.s:1)
";
    let run = scratch.run("retrosim test a.test --submissions all");
    run.prints(1, rows);
}

#[test]
fn a_call_may_be_given_strings() {
    let source = "#include <string.h>
        char big[300];
        int order(const char *a, int n, const char *b) { return strcmp(a, b) * strlen(b) * n; }
        int main(void) { return big[0]; }";
    let cases = r#"case a
        expect order("ab", 1, "ab") == 0 && order("b", 2, "abc") > 0
        info registers"#;
    for target in [
        "6502",
        "jackal",
        "ucode",
        "65c02 --machine breadboard",
        "6502 --machine apple1",
    ] {
        let scratch = Scratch::new();
        scratch.write("a.c", source);
        scratch.write("a.test", format!("program a.c -t {target}\n{cases}"));
        let run = scratch.run("retrosim test a.test --check");
        run.prints(0, "...\n1 passed, 0 failed\n");
    }
}

#[test]
fn a_case_calls_the_public_function_and_must_reach_its_until() {
    let scratch = Scratch::new();
    scratch
        .write("own.c", "static int two; int *volatile at = &two; static int ok(void) { return 1; } int (*volatile keep)(void) = ok;")
        .write("driver.c", "int two(void) { return 2; } int ok(void) { return 0; } int main(void) { return 0; }")
        .write(
            "a.test",
            "program own.c driver.c\ncase public\nexpect ok() == 0 && two() == 2\ncase unreached\nuntil ok\nexpect 1",
        );
    scratch.run("retrosim test a.test").prints(
        1,
        "...\n[..]FAIL  unreached [..]\n...\n1 passed, 1 failed\n",
    );
}
