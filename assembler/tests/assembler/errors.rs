//! What the assembler says of bad sources.

use assembler::{Options, Source, assemble};

use crate::{build, dump, try_build};

/// Checks that the source has one error, with these words in its report.
#[track_caller]
fn check(text: &str, words: &str) {
    let errors = try_build(text, &Options::default()).map(drop).unwrap_err();
    assert!(errors.to_string().contains(words), "{text}\n{errors}");
    assert_eq!(errors.0.len(), 1, "{text}\n{errors}");
}

#[test]
fn each_bad_line_is_shown_with_a_caret() {
    let errors = try_build("lda #1,x | nop | \tsta #2", &Options::default());
    let expected = "\
error: expected the end of the line
 --> test.s:1:7
  |
1 | lda #1,x
  |       ^
error: STA does not have this addressing mode
 --> test.s:3:2
  |
3 |     sta #2
  |     ^^^^^^
";
    let report = errors.map(drop).unwrap_err().to_string();
    assert!(report.starts_with(expected), "{report}");
}

#[test]
fn mistakes_are_named_with_the_way_out() {
    check(
        "counter: nop | lda countr | sta countr",
        "did you mean `counter`?",
    );
    check("stz $10", "use `-t 65c02`");
    check("lda ($10)", "use `-t 65c02`");
    check("start lda #1", "a label ends with a colon");
    check(".db 1", "write `.byte`");
    check(".repeat 9 | nap | .endrepeat", "did you mean `nop`?");
    check("lda #256", "256 ($100) does not fit in 8 bits");
    check("lda ($1234),y", "a zero-page address is from 0 to 255");
    check("x: nop | x: nop", "first defined here");
    check(".import f | jsr f", "no module exports `f`");
    check(
        ".import f | jsr f | .module \"b\" | f: rts",
        "add `.export f`",
    );
    check(
        ".if later | nop | .else | bad | .endif | later = 1",
        "not yet known",
    );
    check(
        ".macro m v | lda #v | .endmacro | m 300",
        "in this use of `m`",
    );
    check(".proc p | nop", "never closed");
    check(".byte 1/0", "divides by zero");
    check("a1 = a1 + 1", "defined by its own value");
    check(".bss | .byte 1", "takes no room in the image");
    check(
        ".include \"absent.inc\" | lda ABSENT",
        "cannot find `absent.inc`",
    );
    check(".assert * = 0, error, \"moved\"", "moved");
    check(".cpu jackal | MUL R1, R2, R3", "jackal,mul");
    check(".cpu jackal | MOV R12, R2", "jackal,regs=13");
    check(".cpu jackal | LD R1, R2, 16", "an offset is from 0 to 15");
    check(".cpu z80 | ld a, b", "the targets are");
}

#[test]
fn a_program_that_does_not_fit_says_by_how_much_and_what_is_largest() {
    let text = "small: .res 24 | .bss | big: .res 65003";
    check(text, "it is 3 bytes too large");
    check(text, "`big` (65003 bytes), `small` (24 bytes)");
    check(
        ".zeropage | .res 257",
        "the zero page: it is 1 byte too large",
    );
    check(".org $FFFF | lda #1", "1 byte past the end of memory");
    check(
        ".org 5 | .word 1 | .org 6 | nop",
        "overlap by 1 byte at $0006",
    );
}

#[test]
fn a_lengthened_branch_never_silently_spoils_a_count() {
    check("bcc *+4 | bne $4000 | rts", "counts its way over");
    check(
        "s: bne $4000 | .if * - s = 2 | nop | .endif",
        "has changed since",
    );
}

#[test]
fn runaway_sources_meet_a_limit() {
    check(".macro m | m | .endmacro | m", "nested more than 1000 deep");
    check(".define d d | d", "nested more than 1000 deep");
    check(
        ".repeat 9999999 | .repeat 9999999 | .endrep | .endrep",
        "more than 10000000 tokens",
    );
    check(&":\n".repeat(500_001), "more than 500000 symbols");
    check(
        &format!(
            ".define s \"{}\" | .byte s{}",
            "a".repeat(60_000),
            ",s".repeat(99_999)
        ),
        "has grown past",
    );
    check(".repeat 9999999 | .res 999 | .endrep", "has grown past");
    check(
        &format!(".byte {}1", "(".repeat(9999)),
        "nested more than 200 deep",
    );
    check(
        &format!("s: .word s{}", "+1".repeat(9999)),
        "more than 2000 steps",
    );
    check("s: .res 1 - (e - s) | e:", "do not settle");
}

#[test]
fn a_very_long_line_is_named_but_not_shown() {
    let errors = try_build(
        &format!(".word \"{}\"", "a".repeat(10_000)),
        &Options::default(),
    );
    let text = errors.map(drop).unwrap_err().to_string();
    assert!(text.starts_with("error: test.s:1: expected"), "{text}");
}

#[test]
fn a_symbol_doubled_sixty_times_is_worked_out_once() {
    let doublings = (0..60).map(|n| format!("v{n} = v{0} + v{0} | ", n + 1));
    let text = format!("{} v60 = 1 | .byte v0 >> 60", doublings.collect::<String>());
    crate::check(&text, "200: 01");
}

#[test]
fn a_late_zero_page_symbol_is_a_warning() {
    let assembly = build("lda late | late = $10");
    assert_eq!(dump(&assembly), "200: AD 10 00");
    assert!(assembly.warnings.to_string().contains("in the zero page"));
}

#[test]
fn files_as_people_save_them_give_the_same_image() {
    for text in [
        &b"\xEF\xBB\xBF\tLDA #1 ; caf\xE9\r\n\r\n  RTS\r\n\x1A"[..],
        b"lda #1\rrts",
        b"\xFF\xFEl\0d\0a\0#\x001\0\n\0r\0t\0s\0",
        b"lda #1\n\xEF\xBB\xBFrts",
        b"\xFF\xFEl\0d\0a\0 \0#\x001\0\n\0r\0t\0s\0",
        b"\n\nlda\xC2\xA0#1  \nrts",
    ] {
        let assembly = assemble(&[Source::new("test.s", text)], &Options::default());
        assert_eq!(dump(&assembly.unwrap()), "200: A9 01 60");
    }
}

#[test]
fn a_source_cannot_send_control_sequences_to_the_terminal() {
    let errors = try_build(".error \"\x1B[2J\"", &Options::default());
    assert!(!errors.map(drop).unwrap_err().to_string().contains('\x1B'));
}

#[test]
fn a_long_scope_name_counts_for_each_of_its_labels() {
    let scope = "s".repeat(100_000);
    let labels: String = (0..700).map(|it| format!("l{it}: | ")).collect();
    check(
        &format!(".scope {scope} | {labels} .endscope"),
        "more than 64 MiB",
    );
}
