//! Listings as people save them, and ones that are wrong.

use crate::harness::{boot, options, run};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use sim_core::{BufferHost, Limits, Stop};

fn messages(listing: &str) -> String {
    basic::build("game.bas", listing, &options(true))
        .map_or_else(|it| it.to_string(), |it| it.warnings.to_string())
}

#[test]
fn a_listing_is_read_as_if_it_were_typed() {
    let listings = [
        "10 A=1\n20 PRINT A;\"x\"\n",
        "20 print a;\"x\"\r\n\r\n  10\ta = 1  \r\n",
        "10 A=1\r20 ?A;\"x\r",
        "My game\n]10 A=5\n]15 A=7\n]20 P R I N T A;\"x\"\n]10 A=1:REM caf\u{E9}\n]15\n]RUN\n\x1A",
    ];
    for listing in listings {
        assert_eq!(run(listing, ""), ("1x\n".into(), 0), "{listing:?}");
    }
}

#[test]
fn utf16_with_no_byte_order_mark_is_refused_but_padding_is_not() {
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes = "10 PRINT 1\r\n20 END".encode_utf16().flat_map(order);
        let said = messages(&bytes.map(char::from).collect::<String>());
        assert!(
            said.starts_with("error") && said.contains("UTF-16"),
            "{said}"
        );
    }
    assert_eq!(messages("10 PRINT 1\n\0\0\0"), "");
}

#[test]
fn messages_give_the_row_and_the_line() {
    let cases = [
        (
            "10 END\n20 PRINT (",
            "warning: game.bas:2: line 20 has a syntax error",
        ),
        (
            "10 GOTO 30",
            "warning: game.bas:1: line 10 has no line 30 to go to",
        ),
        (
            "\n10 HGR2",
            "error: game.bas:2: line 10: HGR2 is unsupported",
        ),
        (
            "10 IF P THEN PR#1",
            "warning: game.bas:1: line 10: PR# is unsupported, and fails there if",
        ),
        (
            "10 CALL -151",
            "error: game.bas:1: line 10: CALL -151 is unsupported",
        ),
        (
            "10 PRINT \"A\nB\"",
            "error: game.bas:2: the line has no number",
        ),
        ("64000 END", "error: game.bas:1: line numbers end at 63999"),
        ("", "error: game.bas: there are no numbered lines"),
    ];
    for (listing, start) in cases {
        assert!(
            messages(listing).starts_with(start),
            "{}",
            messages(listing)
        );
    }
}

#[test]
fn a_program_that_is_too_large_is_refused() {
    let line = |n| format!("{n} PRINT \"{n:240}\"\n");
    let listing: String = (1..300).map(line).collect();
    assert!(
        messages(&listing).contains("does not fit"),
        "{}",
        messages(&listing)
    );
}

/// As plain code it would not fit. An Apple II keeps it in about 33 KB.
#[test]
fn a_listing_that_fills_an_apple_runs_and_has_room_for_arrays() {
    let mut listing = String::from("1 DIM A(9,9),B(2000):DEF FN D(X)=X+X:Q=.5:ONERR GOTO 9000\n");
    let (mut cells, mut sum) = ([[0; 10]; 10], 0);
    for n in 10..610 {
        let (i, j) = (n % 7, n % 10);
        listing += &format!("{n} I={i}:J={j}:A(I,J)=A(I,J)+FN D(Q)*{j}:S=S+A(J,I)/Q:GOSUB 8000\n");
        cells[i][j] += j;
        sum += 2 * cells[j][i];
    }
    listing += "700 A(I,J)=A(I,J)/Z\n8000 C=C+1:RETURN\n";
    listing += "9000 PRINT S;\" \";C;\" \";PEEK(218)+256*PEEK(219)";
    assert_eq!(run(&listing, "").0, format!("{sum} 600 700\n"));
}

/// Whatever builds must run without derailing the 6502, and alike with either kind of arithmetic.
#[test]
fn scrambled_programs_neither_panic_nor_crash() {
    let statements = [
        "FOR I=1 TO 3 STEP J",
        "NEXT",
        "NEXT I,J",
        "GOSUB 3",
        "RETURN",
        "POP",
        "ON I GOSUB 1,4,9",
        "ONERR GOTO 5",
        "RESUME",
        "DIM A(I,3),B$(4)",
        "A(I,J)=I%*2.5-FN F(J)",
        "DEF FN F(X)=X^2/I",
        "J=J+1",
        "I%=-J*300",
        "CLEAR",
        "IF A$>B$(J) OR NOT I THEN PRINT MID$(A$+STR$(I),LEN(A$)+1,2)",
        "A$=A$+CHR$(65+J)",
        "READ A,B$(2)",
        "DATA 1,X",
        "PRINT TAB(J);SQR(I);VAL(A$),",
        "INPUT \"Q\";I,A$",
        "GET B$(1)",
        "POKE 768+J,PEEK(222)",
    ];
    let mut random = SmallRng::seed_from_u64(1);
    let mut ended = 0;
    for _ in 0..120 {
        let mut listing = String::new();
        for number in 1..=7 {
            let mut line = [(); 2]
                .map(|()| *statements.choose(&mut random).unwrap())
                .join(":");
            if random.random_bool(0.08) {
                let at = random.random_range(0..line.len());
                line.replace_range(
                    at..=at,
                    ["", "(", ")", "$", "\"", ",", "E", "-"]
                        .choose(&mut random)
                        .unwrap(),
                );
            }
            listing += &format!("{number} {line}\n");
        }
        let [fast, slow] = [true, false].map(|fast| {
            let program = basic::build("fuzz.bas", &listing, &options(fast))
                .unwrap_or_else(|it| panic!("{it}\n{listing}"));
            let mut host = BufferHost {
                input: b"2,AB\nC".to_vec().into(),
                output: Vec::new(),
            };
            let stop = boot(&program).run(Limits::cycles(2_000_000), &mut host);
            assert!(
                matches!(stop, Stop::Exit(_) | Stop::Limit),
                "{stop:?}\n{listing}"
            );
            (stop != Stop::Limit).then_some(host.output)
        });
        if fast.is_some() && slow.is_some() {
            assert_eq!(fast, slow, "{listing}");
            ended += 1;
        }
    }
    assert!(ended > 60);
}
