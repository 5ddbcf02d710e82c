//! Standing in for sim65. The ignored tests compare with it. The others call what newer versions
//! of cc65 added, as their source defines it.

use crate::harness::{Outcome, Scratch, assemble};

/// The C stack is kept at $00, and a call's result is appended at $10.
const PRELUDE: &str = "
    lseek = $FFF1
    remove = $FFF2
    open = $FFF4
    close = $FFF5
    read = $FFF6
    write = $FFF7
    exit = $FFF9
    results .set $10
    .macro call routine, last, stack
        lda #<stack
        sta 0
        lda #>stack
        sta 1
        lda #<last
        ldx #>last
        ldy #4
        jsr routine
        sta results
        results .set results + 1
    .endmacro
    .org $200
";

fn write_image(scratch: &Scratch, code: &str) {
    let image = assemble(&format!("{PRELUDE}{code}"));
    let prg = formats::write_prg(&image);
    scratch.write(
        "a",
        [b"sim65\x02\x00\x00\x00\x02\x00\x02", &prg[2..]].concat(),
    );
}

fn run(code: &str, options: &str) -> Outcome {
    let scratch = Scratch::new();
    write_image(&scratch, code);
    scratch.run(&format!("retrosim run a {options}"))
}

#[test]
fn the_sim65_command_has_sim65s_options_and_statuses() {
    let scratch = Scratch::new();
    write_image(&scratch, "ldx #0\n: dex\nbne :-\nlda #200\njmp exit");
    let run = |rest| scratch.run(&format!("retrosim sim65 {rest}"));
    run("-v -c -x 0 a").prints(200, "1286 cycles\n");
    run("-c -c a").prints(200, "1286 cycles\n");
    run("-V").prints(0, "retrosim[..]\n");
    run("a -c -x 5").prints(200, "");
    run("-x 100 a").prints(126, "").says("still runs");
}

#[test]
fn a_break_with_no_handler_is_a_fault_in_a_program_that_has_an_exit() {
    let scratch = Scratch::new();
    write_image(&scratch, "lda #0\nbrk");
    scratch.write("wild.bas", "10 POKE 768,0: CALL 768").write(
        "wild.c",
        "char zeros[9]; void (*volatile wild)(void) = (void (*)(void))zeros;
        int main(void) { wild(); return 0; }",
    );
    scratch.write("break.c", r#"int main(void) { asm("brk"); }"#);
    let outcome = scratch.run("retrosim run a");
    outcome
        .prints(126, "STOP fault\n...")
        .says("PC=0202 A=00 X=00 Y=00 S=FD");
    for command in [
        "sim65 a",
        "run -q wild.c",
        "run -q wild.c --machine apple1",
        "run -q wild.c --machine py65",
        "run -q break.c --check",
        "run -q wild.bas",
    ] {
        let outcome = scratch.run(&format!("retrosim {command}"));
        outcome.prints(126, "").says("no handler");
    }
    let handled = "lda #<exit\nsta $FFFE\nlda #7\nbrk";
    run(handled, "").prints(7, "STOP exit\n...");
}

#[test]
fn a_host_call_costs_only_its_jump_and_the_status_is_the_programs_own() {
    run("ldx #$FF\njsr close\nlda #200\njmp exit", "")
        .prints(200, "STOP exit\nR0 200\nTIME 4\nCYCLES 13\n");
}

#[test]
fn until_stops_before_a_host_call() {
    run("ldx #$FF\njsr close\nlda #9\njmp exit", "--until 0xFFF9")
        .prints(0, "STOP until\nR0 9\nTIME 4\n...");
}

#[test]
fn files_can_be_read_at_any_position_and_removed() {
    let scratch = Scratch::new();
    scratch.write("box/f", "abcdef");
    let code = r#"
        call open, 0, for_reading
        call lseek, 1, two_back
        call read, 9, into_20
        call close, 3, 0
        call close, 3, 0
        call remove, name, 0
        jmp exit
        for_reading: .word 1, name
        two_back: .dword -2
        .word 3
        into_20: .word $20, 3
        name: .asciiz "box/f""#;
    write_image(&scratch, code);
    scratch
        .run("retrosim run a --allow-dir box --dump 0x10,6 --dump 0x20,2")
        .prints(0, "DUMP 0010: 03 04 02 00 FF 00\nDUMP 0020: 65 66\n...");
    assert!(!scratch.path("box/f").exists());
}

#[test]
fn open_takes_the_flags_that_posix_allows_together() {
    let scratch = Scratch::new();
    scratch.write("old", "abc");
    let code = r#"
        call open, 0, create_to_read
        call open, 0, create_to_read
        call open, 0, create_only_if_new
        call open, 0, empty_to_append
        call write, 1, from_old
        jmp exit
        create_to_read: .word $11, new
        create_only_if_new: .word $91, new
        empty_to_append: .word $62, old
        from_old: .word old, 5
        new: .asciiz "new"
        old: .asciiz "old""#;
    write_image(&scratch, code);
    scratch
        .run("retrosim run a --allow-dir . --dump 0x10,5")
        .prints(1, "DUMP 0010: 03 04 FF 05 01\n...");
    assert_eq!([scratch.read("new"), scratch.read("old")], ["", "o"]);
}

/// Whether a program can open `name` to write over it, or can remove it.
fn reaches(scratch: &Scratch, name: &str, options: &str) -> bool {
    let code = format!(
        "call open, 0, for_writing\ncall remove, name, 0\nand $10\njmp exit
        for_writing: .word $32, name\nname: .asciiz \"{name}\""
    );
    write_image(scratch, &code);
    let outcome = scratch.run(&format!("retrosim run a {options}"));
    outcome.status != 0xFF
}

#[test]
fn no_path_leads_out_of_the_allowed_folder() {
    let scratch = Scratch::new();
    scratch
        .write("secret", "kept")
        .write("boxed/secret", "kept")
        .write("box/inner/f", "");
    let absolute = |name| scratch.path(name).display().to_string();
    for name in ["new", "box/new", "box/inner/../new", &absolute("box/new")] {
        assert!(reaches(&scratch, name, "--allow-dir box"), "{name}");
        assert!(!reaches(&scratch, name, ""), "{name}");
    }
    for name in [
        "../secret",
        "box/../secret",
        "boxed/secret",
        &absolute("secret"),
    ] {
        assert!(!reaches(&scratch, name, "--allow-dir box"), "{name}");
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::symlink;
        symlink("..", scratch.path("box/up")).unwrap();
        symlink(scratch.path("secret"), scratch.path("box/link")).unwrap();
        assert!(!reaches(&scratch, "box/up/secret", "--allow-dir box"));
        symlink("../made", scratch.path("box/dangling")).unwrap();
        assert!(reaches(&scratch, "box/dangling", "--allow-dir box"));
        assert!(!scratch.path("made").exists());
        // The link itself is inside, and can be removed.
        assert!(reaches(&scratch, "box/link", "--allow-dir box"));
    }
    assert!(reaches(&scratch, "secret", "--allow-dir box"));
    assert_eq!(
        [scratch.read("secret"), scratch.read("boxed/secret")],
        ["kept"; 2]
    );
}

#[test]
fn the_counters_count_cycles_and_instructions_on_every_engine() {
    let code = "
        loop: dex
        bne loop
        sta $FFC0
        ldy $FFC2
        sty $10
        ldy $FFC3
        sty $11
        inc $FFC1
        ldy $FFC2
        sty $12
        ldy $FFC3
        sty $13
        jmp exit";
    // 256 turns take 1279 cycles, and the store writes after 3 more. It is instruction 513.
    for engine in ["auto", "interpreter", "cycle"] {
        run(code, &format!("--dump 0x10,4 --engine {engine}"))
            .prints(0, "DUMP 0010: 02 05 01 02\n...");
    }
}

#[test]
fn where_the_c_stack_starts_tells_whether_there_are_counters() {
    for (top, read_back) in [("$FFF0", 77), ("$FFC0", 0)] {
        let code = format!(
            "lda #<{top}\nldx #>{top}\nsta 0\nstx 1\nlda #77\nsta $FFC0\nlda $FFC0\njmp exit"
        );
        assert_eq!(run(&code, "").status, read_back);
    }
}

/// Runs `source` under sim65 and under us, and asserts that all that shows is the same.
fn compare(source: &str, arguments: &str, input: &str) -> Outcome {
    let outcomes = ["sim6502", "sim65c02"].map(|target| {
        let scratch = Scratch::new();
        scratch
            .write("a.c", source)
            .run(&format!("cl65 -O -t {target} a.c -o a"))
            .prints(0, "");
        let theirs = scratch.run_with_input(&format!("sim65 a {arguments}"), input);
        for engine in ["auto", "interpreter", "cycle"] {
            let line = format!("retrosim run -q --allow-dir . --engine {engine} a -- {arguments}");
            assert_eq!(
                scratch.run_with_input(&line, input),
                theirs,
                "{target} {engine}"
            );
        }
        theirs
    });
    let [first, _] = outcomes;
    first
}

#[test]
#[ignore = "needs cl65 and sim65"]
fn printf_input_and_arguments_behave_as_under_sim65() {
    let source = r#"
        #include <stdio.h>
        int main(int argc, char **argv) {
            char line[40];
            long sum = 0, n;
            while (*argv) printf("%d <%s>\n", argc--, *argv++);
            while (fgets(line, sizeof line, stdin))
                if (sscanf(line, "%ld", &n) == 1) sum += n; else fprintf(stderr, "? %s", line);
            printf("%8ld %04x", sum, (unsigned)sum);
            return 456;
        }"#;
    compare(source, "one -2 three", "100000\nx\n-7").prints(200, "4 <a>\n...\n   99993 8699");
}

#[test]
#[ignore = "needs cl65 and sim65"]
fn files_behave_as_under_sim65() {
    let source = r#"
        #include <fcntl.h>
        #include <stdio.h>
        #include <unistd.h>
        int main(void) {
            char text[20] = "";
            FILE *file = fopen("notes", "w");
            fputs("one ", file);
            fclose(file);
            file = fopen("notes", "a");
            fprintf(file, "%d", 2);
            fclose(file);
            printf("%d ", open("notes", O_WRONLY | O_CREAT | O_EXCL, 3));
            printf("%d ", open("missing", O_RDONLY));
            close(0);
            printf("%d ", open("notes", O_RDONLY));
            printf("%d ", write(0, "x", 1));
            printf("%d ", read(0, text, 19));
            printf("%d %s", read(0, text, 19), text);
            return 0;
        }"#;
    compare(source, "", "").prints(0, "-1 -1 0 -1 5 0 one 2");
}

#[test]
#[ignore = "needs cl65 and sim65"]
fn a_deep_c_stack_of_cc65_2_19_meets_no_counters() {
    let source = "
        unsigned sum(unsigned n) { return n ? sum(n - 1) + n : 0; }
        int main(void) { return sum(100) != 5050; }";
    compare(source, "", "").prints(0, "");
}
