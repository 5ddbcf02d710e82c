//! Every reader, on its file as people save it.

use crate::harness::{Outcome, Scratch};

/// A program of each kind. The files have accents only in comments.
const FILES: &[(&str, &str)] = &[
    (
        "a.c",
        "// é\n#include \"é h.h\"\nint main(void) {\n  return \\\n N;\n}\n",
    ),
    ("é h.h", "/* é */\n#define N 5\n"),
    ("a.s", "; é\n.include \"a.inc\"\nstart: lda #N\n brk\n"),
    ("a.inc", "; é\nN = 5\n"),
    (
        "a.cfg",
        "# é\nMEMORY { M: start = $300, size = 16; }\nSEGMENTS { CODE: load = M; }\n",
    ),
    ("a.bas", "10 REM é\n20 PRINT 2 + 3\n"),
    ("h.hex", "; é\n:03020000A905004D\n:00000001FF\n"),
    ("h.names", "; é\nal C:0202 .stop\n"),
    (
        "h.cc65",
        "version\tmajor=2,minor=0\nsym\tid=0,name=\"stop\",val=0x202,type=lab\n",
    ),
    ("log.txt", "# é\nPC:0200 A:00\nPC:0202 A:05\n"),
    ("a.txt", "# é\nbreak a.s:4\ncontinue\nexpect @a == 5\n"),
    (
        "a.test",
        "# é\nprogram a.c\ncase five\n expect main() == 5\n",
    ),
    (
        "a.toml",
        "# é\ncpu = \"65c02\"\n[[device]]\nkind = \"exit\"\nat = 0x6000\n",
    ),
    ("exit.s", "lda #5\nsta $6000\n"),
    ("j.asm", "; é\n.cpu jackal\nli r0, 5\nhalt\n"),
    ("j.jack", "// é\nint main() {\n return 5; }\n"),
];

/// Each with its standard input, and a part of what it prints.
const COMMANDS: &[(&str, Option<&str>, &str)] = &[
    ("retrosim run a.c", None, "R0 5"),
    ("retrosim run a.s -C a.cfg", None, "R0 5"),
    ("retrosim run a.bas -q", None, "5\n"),
    (
        "retrosim run h.hex -t 6502 --symbols h.names --until stop",
        None,
        "STOP until\nR0 5",
    ),
    (
        "retrosim run h.hex -t 6502 --symbols h.cc65 --until stop",
        None,
        "STOP until\nR0 5",
    ),
    (
        "retrosim trace diff log.txt h.hex -t 6502",
        None,
        "2 instructions",
    ),
    ("retrosim debug --batch a.s -x a.txt", None, "brk\n"),
    ("retrosim debug --batch a.s", Some("a.txt"), "brk\n"),
    ("retrosim test a.test", None, "1 passed"),
    ("retrosim run --machine a.toml exit.s", None, "R0 5"),
    ("jackas -sim j.asm", None, "R0 5"),
    ("jackas -sim", Some("j.asm"), "R0 5"),
    ("jackcc -offsets", Some("j.jack"), "main"),
];

fn outcomes(save: fn(&str) -> Vec<u8>) -> Vec<Outcome> {
    let scratch = Scratch::new();
    for (name, text) in FILES {
        scratch.write(name, save(text));
    }
    let run = |&(line, input, _): &(&str, Option<&str>, &str)| {
        let input = input.map(|it| std::fs::read(scratch.path(it)).unwrap());
        scratch.run_with_input(line, input.unwrap_or_default())
    };
    COMMANDS.iter().map(run).collect()
}

#[track_caller]
fn check(save: fn(&str) -> Vec<u8>) {
    for (outcome, (line, _, part)) in outcomes(save).iter().zip(COMMANDS) {
        let is_right = outcome.stdout.contains(part) && matches!(outcome.status, 0 | 5);
        assert!(
            is_right && outcome.stderr.is_empty(),
            "{line}: {outcome:#?}"
        );
    }
}

#[test]
fn as_notepad_saves_it() {
    check(|text| format!("\u{FEFF}{}", text.trim_end().replace('\n', "\r\n")).into());
}

#[test]
fn as_powershell_saves_it() {
    check(|text| {
        let text = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    });
}

#[test]
fn as_utf16_with_the_high_byte_first() {
    check(|text| {
        let text = format!("\u{FEFF}{text}");
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    });
}

#[test]
fn with_windows_1252_in_comments() {
    check(|text| {
        let text = text.replace("é h.h", "\u{C3}\u{A9} h.h");
        text.chars().map(|it| it as u8).collect()
    });
}

#[test]
fn with_carriage_returns_alone() {
    check(|text| text.replace('\n', "\r").into());
}
