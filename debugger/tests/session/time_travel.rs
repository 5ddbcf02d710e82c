//! However a moment is reached, its state is that of a straight run.

use crate::harness::{TARGETS, assemble, assembly, assembly_with, c};
use debugger::Settings;
use rand::{Rng, SeedableRng, rngs::SmallRng};
use sim_core::{BufferHost, Engine, Limits, Line, System};

/// Mixes its input into a table and its output, under two kinds of interrupt.
const MIXER: &str = "
    .org $200
reset:  cli
loop:   lda $FFF5
        jsr mix
        sta $FFF9
        inx
        jmp loop
mix:    adc $10
        ldy #9
@more:  eor $400,x
        rol a
        dey
        bne @more
        sta $400,x
        rts
irq:    inc $10
        rti
nmi:    dec $10
        rti
    .org $FFE0
    .byte \"retrosim\", 1
    .org $FFFA
    .word nmi, reset, irq";

const ECHO: &str = "#include <stdio.h>
int total[8];
int sum(int n) {
    if (n == 0) return 1;
    return n + sum(n - 1);
}
int main(void) {
    int c;
    while ((c = getchar()) != EOF) {
        total[c & 7] += sum(c & 3);
        putchar(c + 1);
    }
    return total[1];
}";

const MOVES: [&str; 7] = [
    "step", "next", "finish", "stepi", "nexti", "tick", "continue",
];

fn random_move(random: &mut SmallRng, last_cycle: u64) -> String {
    let direction = ["", "", "reverse-"][random.random_range(0..3)];
    match MOVES.get(random.random_range(0..=MOVES.len())) {
        Some(name) => format!("{direction}{name} {}", random.random_range(1..20)),
        None => format!("seek {}", random.random_range(0..last_cycle)),
    }
}

fn assert_same(
    session: &debugger::Session,
    straight: &System,
    host: &BufferHost,
    story: &[String],
) {
    assert_eq!(session.system().core(), straight.core(), "{story:?}");
    assert!(
        session.system().memory().cells() == straight.memory().cells(),
        "{story:?}"
    );
    assert_eq!(session.console(), host.output, "{story:?}");
}

#[test]
fn any_mix_of_moves_and_stimulus_reaches_the_state_of_a_straight_run() {
    const LAST_CYCLE: u64 = 20_000;
    let image = assemble(MIXER).image;
    for seed in 0..12 {
        let mut random = SmallRng::seed_from_u64(seed);
        let limits = Limits::cycles(LAST_CYCLE);
        let mut driver = assembly_with(
            MIXER,
            Settings {
                limits,
                ..Settings::default()
            },
        );
        let text: String = (0..200).map(|_| random.random_range('a'..='z')).collect();
        driver.run(&format!(
            "input \"{text}\"; input end; watch $10; break mix if @x == 5"
        ));

        // Each with the moment at which it was given: one given earlier discards it.
        let mut stimuli: Vec<(u64, u64, &str)> = Vec::new();
        let mut story = Vec::new();
        for _ in 0..60 {
            let now = driver.0.system().cycles();
            story.push(if random.random_bool(0.25) {
                let kind = ["irq on", "irq off", "irq off", "nmi"][random.random_range(0..4)];
                let cycle = driver.0.cycles() + random.random_range(0..300);
                stimuli.retain(|&(given, ..)| given <= now);
                stimuli.push((now, cycle, kind));
                format!("{kind} at {cycle}")
            } else {
                random_move(&mut random, LAST_CYCLE)
            });
            driver.run(&story[story.len() - 1]);

            let mut straight = targets::boot(driver.0.system().cpu().clone(), &image).unwrap();
            straight.set_engine(Engine::Interpreter);
            for &(_, cycle, kind) in &stimuli {
                let line = if kind == "nmi" { Line::Nmi } else { Line::Irq };
                straight.drive(line, kind != "irq off", cycle);
                if line == Line::Nmi {
                    straight.drive(line, false, cycle + 1);
                }
            }
            let mut host = BufferHost {
                input: text.bytes().collect(),
                output: Vec::new(),
            };
            straight.run(Limits::cycles(driver.0.system().cycles()), &mut host);
            assert_same(&driver.0, &straight, &host, &story);
        }
    }
}

#[test]
fn any_mix_of_moves_through_compiled_code_reaches_the_state_of_a_straight_run() {
    const TEXT: &str = "the quick brown fox";
    for (target, seed) in TARGETS.into_iter().zip(0..) {
        let mut random = SmallRng::seed_from_u64(seed);
        let mut driver = c(target, ECHO);
        let start = driver.0.system().snapshot(None);
        let options = compiler::Options::new(target.parse().unwrap(), compiler::Level::Debug);
        let image = compiler::build(&[compiler::Source::new("a.c", ECHO)], &options)
            .unwrap()
            .image;
        let mut straight = targets::boot(driver.0.system().cpu().clone(), &image).unwrap();
        driver.run(&format!(
            "input \"{TEXT}\"; input end; continue; watch total"
        ));
        let last_cycle = driver.0.cycles();
        let mut story = Vec::new();
        for _ in 0..25 {
            story.push(random_move(&mut random, last_cycle).replace('1', "2"));
            driver.run(&story[story.len() - 1]);
            straight.restore(&start);
            let mut host = BufferHost {
                input: TEXT.bytes().collect(),
                output: Vec::new(),
            };
            straight.run(Limits::cycles(driver.0.system().cycles()), &mut host);
            assert_same(&driver.0, &straight, &host, &story);
        }
    }
}

#[test]
fn a_replay_repeats_no_output_and_an_edit_discards_the_future() {
    let mut driver = c("jackal", ECHO);
    driver.says("continue", "waiting for input at [..]\n...");
    driver.holds(
        "input \"ab\"; continue",
        "@stop == \"input\" && @output == \"bc\"",
    );
    assert_eq!(driver.0.take_fresh_output(), b"bc");
    driver
        .holds("rewind", "@output == \"\"")
        .holds("continue", "@output == \"bc\"");
    assert_eq!(driver.0.take_fresh_output(), b"");
    driver.holds(
        "rewind; input \"x\"; input end; continue",
        "@stop == \"exit\" && @output == \"y\"",
    );
    assert_eq!(driver.0.take_fresh_output(), b"y");
}

#[test]
fn timed_input_is_not_there_before_its_cycle() {
    // The port is read in the last of LDA's four cycles, and a round takes nine.
    let source = MIXER.replace(
        "reset:  cli",
        "reset: lda $FFF5\n cmp #$FF\n beq reset\ndone:",
    );
    assembly(&source).holds(
        "input \"A\" at 100; until done",
        "@a == 'A' && @cycles == 97 + 8",
    );
}

/// Writes to a new page every 65,536 rounds, and to $20 only once.
const LONG: &str = "
    .org $200
        lda #7
        sta $20
        lda #4
        sta $12
loop:   inc $10
        bne loop
        lda $13
        sta ($11),y
        inc $13
        bne loop
        inc $12
        jmp loop";

#[test]
fn history_stays_within_its_budget_and_still_reaches_everywhere() {
    let settings = Settings {
        history_bytes: 450_000,
        ..Settings::default()
    };
    let mut driver = assembly_with(LONG, settings);
    driver.run("seek 1000001");
    let early = driver.0.system().snapshot(None);
    driver.run("seek 120000000");
    let extent = driver.0.extent();
    assert!(
        extent.bytes <= 450_000 && (2..20).contains(&extent.snapshots),
        "{extent:?}"
    );
    driver.says(
        "who $20",
        "$20 was last written by the instruction at cycle 2\n  $0020: $00 -> $07\n...",
    );
    driver.run("seek 1000001");
    assert!(driver.0.system().snapshot(None) == early);
}

#[test]
fn many_edits_bring_snapshots_which_go_with_a_discarded_future() {
    let mut driver = assembly(".org $200\ntop: jmp top2\ntop2: jmp top");
    let fresh = driver.0.extent().bytes;
    for count in 1..=1000 {
        driver.run(&format!("stepi; set [$300] = {}", count % 251));
    }
    // One at the start, and one after each of edits 256, 512 and 768.
    assert_eq!(driver.0.extent().snapshots, 4);
    for count in (1..1000).rev() {
        driver.holds("reverse-stepi", &format!("[$300] == {}", count % 251));
    }
    driver.run("set [$300] = 0");
    let extent = driver.0.extent();
    assert_eq!((extent.snapshots, extent.bytes), (1, fresh));
}

#[test]
fn a_tick_goes_one_bus_cycle_and_shows_its_write() {
    assembly(".org $200\njsr sub\nbrk\nsub: rts")
        .holds("tick 3", "@cycles == 3 && @pc == $200 && [$1FD] == 0")
        .says("tick", "...\n * cycle 3  write $01FD $02  data")
        .holds("bus", "[$1FD] == 2 && @time == 0")
        .holds("reverse-tick", "[$1FD] == 0")
        .holds("tick 3", "@pc == sub && @cycles == 6")
        .holds("seek 8; reverse-stepi", "@cycles == 6")
        .holds("seek 8; stepi", "@cycles == 12");
}

#[test]
fn watchpoints_see_the_stack_and_dummy_cycles_only_on_request() {
    let source = ".org $200\npha\npla\ninc $10\nldx #1\nlda $3FF,x\nbrk";
    assembly(source)
        .holds("awatch $1FD; continue", "@pc == $201")
        .holds("continue", "@pc == $202")
        .holds("reverse-continue", "@pc == $201")
        .holds("delete; rwatch $300; continue", "@stop == \"exit\"")
        .says(
            "rewind; rwatch $300 dummy; continue",
            "watchpoint 3: $0300: dummy read of $00\n...",
        )
        .says(
            "watch $10 dummy; reverse-continue 2",
            "watchpoint 4: $0010: dummy write of $00; $0010: $00 -> $01\n...",
        );
}

#[test]
fn breakpoints_have_conditions_counts_and_a_one_shot_form() {
    assembly(".org $200\nloop: inx\nbne loop\nbrk")
        .holds("break loop hit 3 if @x % 10 == 9; continue", "@x == 29")
        .holds("reverse-continue", "@x == 19")
        .holds("disable 1; tbreak loop; continue", "@x == 20")
        .holds("continue", "@stop == \"exit\"")
        .holds("enable; reverse-continue", "@x == 249");
}

#[test]
fn looking_disturbs_no_device() {
    assembly(MIXER)
        .holds(
            "input \"AB\"; stepi; dump $FFF0,10; print [$FFF5]; bus; disasm; find 1; who $10",
            "@cycles == 9",
        )
        .holds("stepi", "@a == 'A'");
}

#[test]
fn a_snapshot_restores_the_machine_its_input_and_its_output() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.snapshot");
    let restore = format!("restore {}", path.display());
    let mut first = assembly(MIXER);
    first.run(&format!(
        "input \"abcdef\"; nmi at 600; until mix; finish; next 3; save {}; continue",
        path.display()
    ));
    let mut second = assembly(MIXER);
    second.run(&format!("{restore}; continue"));
    assert!(first.0.system().snapshot(None) == second.0.system().snapshot(None));
    assert_eq!(
        (first.0.console().len(), first.0.console()),
        (6, second.0.console())
    );
    assembly(LONG).says(&restore, "error: cannot restore [..]");

    let bytes = std::fs::read(&path).unwrap();
    for place in (0..bytes.len()).step_by(7) {
        let mut damaged = bytes.clone();
        damaged[place] ^= 0x10;
        std::fs::write(&path, damaged).unwrap();
        if second.0.run(&restore).is_ok() {
            second.run("continue");
            assert_eq!(first.0.console(), second.0.console());
        }
    }
    std::fs::write(&path, "int main;").unwrap();
    first.says(
        &format!("save {}", path.display()),
        "error: [..] is no snapshot\n...",
    );
}
