//! Logs as emulators and test benches print them.

use crate::samples::*;
use std::io::Write;
use traces::ReadOptions;

/// The program counter, A, X, P and the cycle.
type State = (u32, u32, u32, u32, u64);

const STATES: [State; 4] = [
    (0xC000, 0, 0, 0x24, 7),
    (0xC002, 0xAB, 9, 0xA5, 9),
    (0xC5F5, 0x10, 0xFD, 0x26, 120),
    (0x0200, 100, 1, 0x6C, 1234),
];

fn log(header: &str, line: impl Fn(State) -> String) -> String {
    header.to_owned() + &STATES.map(|state| line(state) + "\n").concat()
}

fn letters(p: u32, clear: impl Fn(char) -> char) -> String {
    "NVUBDIZC"
        .chars()
        .zip((0..8).rev())
        .map(|(letter, bit)| {
            if p >> bit & 1 == 1 {
                letter
            } else {
                clear(letter)
            }
        })
        .collect()
}

fn clean() -> String {
    log("", |(pc, a, x, p, cycle)| {
        format!("PC:{pc:04X} A:{a:02X} X:{x:02X} P:{p:02X} CYC:{cycle}")
    })
}

#[track_caller]
fn check(text: impl AsRef<[u8]>, options: &ReadOptions) {
    let shown = String::from_utf8_lossy(text.as_ref()).into_owned();
    let mut source = open_with(text, options).unwrap_or_else(|error| panic!("{error}\n{shown}"));
    let registers = source.layout().registers.clone();
    let place = |name| {
        registers
            .iter()
            .position(|it| it.name == name)
            .unwrap_or_else(|| panic!("no {name} in\n{shown}"))
    };
    let [a, x, p] = ["A", "X", "P"].map(place);
    let rows = rows(&mut *source).unwrap_or_else(|error| panic!("{error}\n{shown}"));
    let states = rows.iter().map(|it| {
        (
            it.pc,
            it.registers[a],
            it.registers[x],
            it.registers[p] | 0x20,
            it.cycle,
        )
    });
    assert_eq!(states.collect::<Vec<_>>(), STATES, "\n{shown}");
}

#[test]
fn ordinary_lines_need_no_option() {
    let logs = [
        clean(),
        log("my emulator 2024, v1.0\n\n", |(pc, a, x, p, cycle)| {
            format!("pc={pc:x} a={a:x} x={x:x} sr={p:x} cycles={cycle}")
        }),
        log("", |(pc, a, x, p, cycle)| {
            format!("pc={pc}, a={a}, x={x}, p={p}, cycle={cycle}")
        }),
        log("", |(pc, a, x, p, cycle)| {
            format!("cycle = {cycle:6} | PC = {pc:#06x} | A = {a} | X = {x} | P = {p:08b}")
        }),
        log("", |(pc, a, x, p, cycle)| {
            format!(
                "[{pc:04X}] LDA a:$0010,X  A:{a:02X} X:{x:02X} {} Cycle:{cycle}",
                letters(p, |_| '.')
            )
        }),
        log("", |(pc, a, x, p, cycle)| {
            let flags = letters(p, |it| it.to_ascii_lowercase());
            format!(
                "{pc:04X}  STX $00 = $12   A:{a:02X} X:{x:02X} Y:00 S:FD P:{flags} V:0   H:27  Fr:0 Cycle:{cycle} BC:86 00"
            )
        }),
        log("", |(pc, a, x, p, cycle)| {
            let [n, v, d, i, z, c] = [7, 6, 3, 2, 1, 0].map(|bit| p >> bit & 1);
            format!(
                "PC=${pc:04X} A=${a:02X} X=${x:02X} N={n} V={v} D={d} I={i} Z={z} C={c} clk={cycle}"
            )
        }),
        log("", |(pc, a, x, p, cycle)| {
            let [n, v, d, i, z, c] = [7, 6, 3, 2, 1, 0].map(|bit| p >> bit & 1);
            format!(
                "pc={pc:04X} a={a:02X} x={x:02X} sign={n} overflow={v} DF={d} flag_i={i} zero={z} \
                 carry={c} clk={cycle}"
            )
        }),
        log("", |(pc, a, x, p, cycle)| {
            let [n, v, d, i, z, c] = [7, 6, 3, 2, 1, 0].map(|bit| p >> bit & 1 == 1);
            let flags = format!(r#""N": {n}, "V": {v}, "D": {d}, "I": {i}, "zero": {z}"#);
            let rest = format!(r#""pc": {pc}, "a": {a}, "x": {x}, "cycle": {cycle}"#);
            format!(r#"{{{rest}, "flags": {{{flags}}}, "c": {}}}"#, u8::from(c))
        }),
        log("", |(pc, a, x, p, cycle)| {
            let flags = letters(p, |_| '.');
            format!("[{x:6}] ${pc:04x}: LDA (imm) | A=${a:02x} X=${x:02x} [{flags}] cyc={cycle}")
        }),
        log(
            "| PC | A | X | NV-BDIZC | CYC |\n",
            |(pc, a, x, p, cycle)| format!("| {pc:04X} | {a:02X} | {x:02X} | {p:08b} | {cycle} |"),
        ),
        log("cycle,pc,asm,a,x,p\n", |(pc, a, x, p, cycle)| {
            format!("{cycle},{pc:04X},LDA $10,X,{a:02X},{x:02X},{p:02X}")
        }),
        log(
            "Results\n\"PC\";\"A\";\"X\";\"Status\";\"CPU Cycles\"\n",
            |(pc, a, x, p, cycle)| format!("{pc};{a};{x};\"{p}\";{cycle}"),
        ),
        log(
            "PC   A  X  P  CYC\n-----------\n",
            |(pc, a, x, p, cycle)| format!("{pc:04x} {a:02x} {x:02x} {p:02x} {cycle:5}"),
        ),
        log("", |(pc, a, x, p, cycle)| {
            format!(r#"{{"pc": {pc}, "a": "{a:#x}", "x": {x}, "p": {p}, "cycles": {cycle}}}"#)
        }),
    ];
    for text in logs {
        check(text, &ReadOptions::default());
    }
}

#[test]
fn how_a_log_was_saved_makes_no_difference() {
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    zipped.write_all(clean().as_bytes()).unwrap();
    let wide = format!("\u{FEFF}{}", clean())
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        clean().replace('\n', "\r\n"),
        clean().replace('\n', "\r"),
        clean().replace('\n', "\n\n"),
        clean().replace(' ', "\t"),
        clean().to_lowercase(),
        format!("\u{FEFF}{}done\n", clean()),
    ];
    for bytes in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([zipped.finish().unwrap(), wide])
    {
        check(bytes, &ReadOptions::default());
    }
}

#[test]
fn a_template_reads_anything_else() {
    let text = log("", |(pc, a, x, p, cycle)| {
        format!("@{cycle:x}/{pc}-{a:02x} ({x}) 77 lda #1 {p:b}")
    });
    let template = Some(
        "@{cycle:x}/{pc:d}-{A:x} ({X:d}) {_} {text} {P:b}"
            .parse()
            .unwrap(),
    );
    check(
        text,
        &ReadOptions {
            template,
            ..ReadOptions::default()
        },
    );
}

#[test]
fn a_line_that_cannot_be_read_is_an_error_at_that_line() {
    for (from, to, message) in [
        ("A:AB", "A:?", "t:2: "),
        ("A:00", "A:GG", "t:1: `GG` is not like the other rows' A"),
        (" P:26 CYC:120", "", "t:3: "),
        (" CYC:1234", "", "t:4: "),
        ("PC:C5F5", "hello\nPC:C5F5", "t:3: `hello`"),
    ] {
        let error = rows(&mut *open(clean().replace(from, to)))
            .unwrap_err()
            .to_string();
        assert!(error.starts_with(message), "{error}");
    }
    for row in ["#N/A,0001,12,0", "0,?,12,0"] {
        let table = format!("cycle,addr,data,we\n{row}\n1,0002,3F,0\n2,0003,3F,1\n");
        let error = rows(&mut *open(table)).unwrap_err().to_string();
        assert!(error.starts_with("t:2: "), "{error}");
    }
    let skip = vec!["hello".to_owned()];
    check(
        clean().replace("PC:C5F5", "hello\nPC:C5F5"),
        &ReadOptions {
            skip,
            ..ReadOptions::default()
        },
    );
}

#[test]
fn a_count_of_dots_is_not_taken_for_cycles() {
    let source = open("C000 A:00 CYC:330\nC001 A:00 CYC:336\nC002 A:00 CYC:  1\n");
    assert!(!source.layout().has_cycles);
}

#[test]
fn one_flag_beside_an_accumulator_is_a_part_of_the_status() {
    let text = log("", |(pc, a, _, p, _)| {
        format!("PC={pc:04X} A={a:02X} C={}", p & 1)
    });
    let source = open_with(text, &ReadOptions::default()).unwrap();
    let status = source.layout().registers.last().unwrap();
    assert_eq!(
        (&*status.name, status.flags.as_deref()),
        ("P", Some("-------C"))
    );
}
