//! `retrosim build`, and sources as programs.

use std::fs;

use crate::harness::Scratch;

const COUNT: &str = "
        .org $0600
start:  ldx #N
loop:   inc total
        dex
        bne loop
done:   lda total
        brk
total:  .byte 0
";

const SUM: &str =
    "int total;\nint main(void) { for (int i = 1; i <= N; i++) total += i; return total; }\n";

#[test]
fn assembly_runs_with_its_own_names() {
    let scratch = Scratch::new();
    scratch.write("count.s", COUNT);
    let outcome = scratch.run("retrosim run count.s -D N=3 --until done --dump total");
    outcome.prints(0, "DUMP 060C: 03\nSTOP until\nR0 0\nTIME 10\nCYCLES 34\n");
    scratch
        .run("retrosim run count.s -D N=many")
        .is_refused("-D N");
    scratch
        .run("retrosim run count.s")
        .is_refused("count.s:3:14")
        .says("`N` is not defined");
}

#[test]
fn c_gives_one_report_from_its_source_and_from_every_output() {
    let scratch = Scratch::new();
    scratch.write("sum.c", SUM);
    for target in ["6502", "2a03", "65c02", "jackal,mul,jr", "ucode"] {
        let report = scratch.run(&format!("retrosim run sum.c -DN=10 -O0 -t {target}"));
        report.prints(55, "STOP exit\nR0 55\n...");
        let outputs = "-o a.hex -o b.bin -o c.elf -o d.s";
        scratch
            .run(&format!(
                "retrosim build sum.c -DN=10 -O0 -t {target} {outputs}"
            ))
            .prints(0, "");
        for program in [
            &format!("a.hex -t {target}"),
            &format!("b.bin -t {target}"),
            "c.elf",
            "d.s",
        ] {
            assert_eq!(
                scratch.run(&format!("retrosim run {program}")),
                report,
                "{program}"
            );
        }
        scratch
            .run("retrosim run c.elf --dump total")
            .prints(55, "DUMP [..]37[..]\n...");
    }
}

#[test]
fn a_jack_file_or_a_cpu_line_names_the_target() {
    let scratch = Scratch::new();
    scratch
        .write("a.jack", "int main() { return 1; }")
        .write("a.c", "int main(void) { return 1; }");
    scratch.write("wide.s", ".cpu ucode");
    let target = |files: &str| {
        scratch
            .run(&format!("retrosim build {files} --json"))
            .json()["target"]
            .clone()
    };
    assert_eq!(
        ["a.c", "a.jack", "a.c wide.s"].map(target),
        ["6502", "jackal", "ucode"]
    );
    scratch
        .run("retrosim run wide.s -t jackal")
        .is_refused("this is for ucode");
}

#[test]
fn naming_a_function_keeps_it_and_says_so() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "static int one(void) { return 1; }\nint main(void) { return one(); }",
    );
    scratch
        .run("retrosim run a.c --until one")
        .prints(0, "STOP until\n...")
        .says("keeping one");
}

#[test]
fn dumping_a_global_at_the_end_leaves_the_timing_alone() {
    let scratch = Scratch::new();
    scratch.write("sum.c", SUM);
    let plain = scratch.run("retrosim run sum.c -DN=4");
    let dumped = scratch.run("retrosim run sum.c -DN=4 --dump total");
    dumped.prints(10, &format!("DUMP [..]: 0A 00\n{}", plain.stdout));
    assert_eq!(dumped.stderr, "");
}

#[test]
fn bytes_count_code_and_initialised_data() {
    let scratch = Scratch::new();
    scratch.write(
        "a.s",
        ".cpu jackal\nHALT\n.data\n.word 1, 2\n.bss\n.res 100",
    );
    let summary = scratch.run("retrosim build a.s --json").json();
    assert_eq!(
        (&summary["bytes"], &summary["cells"]),
        (&6.into(), &3.into())
    );
    assert_eq!(summary["sections"][2]["kind"], "zeroed");
}

#[test]
fn each_stage_of_the_compiler_can_be_shown() {
    let scratch = Scratch::new();
    scratch.write("sum.c", SUM).write("count.s", COUNT);
    for stage in [
        "asm",
        "listing",
        "quads",
        "dag",
        "callgraph",
        "symbols",
        "offsets",
    ] {
        let outcome = scratch.run(&format!("retrosim build sum.c -DN=1 -O0 --emit {stage}"));
        assert!(
            outcome.status == 0 && outcome.stdout.contains("main"),
            "{outcome:#?}"
        );
    }
    scratch
        .run("retrosim build count.s --emit quads")
        .is_refused("with C in it");
    scratch.run("retrosim build sum.c").is_refused("--output");
}

#[test]
fn an_output_never_replaces_an_input() {
    let scratch = Scratch::new();
    scratch
        .write("a.s", ".incbin \"font.bin\"")
        .write("font.bin", "font");
    scratch
        .write("b.c", "#include \"b.s\"")
        .write("b.s", "int main(void) { return 0; }");
    scratch
        .run("retrosim build a.s -o ./font.bin")
        .is_refused("also an input");
    scratch
        .run("retrosim build b.c -o b.s")
        .is_refused("also an input");
    scratch
        .run("retrosim build a.s -o b.c")
        .is_refused("the name of a source");
    assert_eq!(scratch.read("font.bin"), "font");
}

#[test]
fn a_failure_leaves_every_old_output_whole() {
    let scratch = Scratch::new();
    scratch
        .write("good.s", "nop")
        .write("bad.s", "nap")
        .write("a.hex", "old");
    scratch
        .run("retrosim build bad.s -o a.hex")
        .is_refused("did you mean `nop`?");
    scratch
        .run("retrosim build good.s -o a.hex -o absent/a.elf")
        .is_refused("cannot write");
    assert_eq!(scratch.read("a.hex"), "old");
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 3);
}

#[test]
fn a_format_that_loses_the_entry_says_how_to_run_it() {
    let scratch = Scratch::new();
    scratch.write("count.s", COUNT);
    scratch
        .write("late.s", format!("{COUNT}.org $500\n.byte 1"))
        .run("retrosim build late.s -DN=3 -o a.bin")
        .prints(0, "")
        .says("--entry 0x0600");
    scratch
        .run("retrosim build count.s -DN=3 -o a.bin --from 0x601")
        .is_refused("$0600");
    assert_eq!(
        scratch.run("retrosim build count.s -DN=3 -o a.prg").stderr,
        ""
    );
    scratch
        .run("retrosim run a.prg")
        .prints(3, "STOP exit\nR0 3\n...");
}

#[test]
fn sources_and_images_load_together_and_the_sources_start() {
    let scratch = Scratch::new();
    scratch.write("a.s", "lda $10\nbrk").write("data.bin", [42]);
    scratch
        .run("retrosim run a.s data.bin@0x10")
        .prints(42, "STOP exit\nR0 42\n...");
}

#[test]
fn a_configuration_that_makes_a_cartridge_runs_as_one() {
    let scratch = Scratch::new();
    let config = "MEMORY { H: start = 0, size = 16, fill = yes; P: start = $C000, size = $4000, fill = yes; }
        SEGMENTS { HEADER: load = H; CODE: load = P; VECTORS: load = P, start = $FFFC; }";
    let source = ".segment \"HEADER\"\n.byte \"NES\", $1A, 1\n.code\nreset: lda #7\ndone: jmp done
        .segment \"VECTORS\"\n.word reset";
    scratch.write("nes.cfg", config).write("a.s", source);
    let report = scratch
        .run("retrosim run a.s -C nes.cfg --until done --json")
        .json();
    assert_eq!(
        (&report["target"], &report["r0"]),
        (&"2a03".into(), &7.into())
    );
    scratch
        .run("retrosim build a.s -C nes.cfg -o a.nes")
        .prints(0, "");
    assert_eq!(fs::read(scratch.path("a.nes")).unwrap().len(), 16 + 0x4000);
}

#[test]
fn banks_go_whole_into_a_raw_file_and_are_missed_aloud_elsewhere() {
    let scratch = Scratch::new();
    let config = "MEMORY { ONE: start = $8000, size = 1; TWO: start = $8000, size = 1; }
        SEGMENTS { CODE: load = ONE; DATA: load = TWO; }";
    scratch
        .write("a.cfg", config)
        .write("a.s", ".byte '1'\n.data\n.byte '2'");
    assert_eq!(
        scratch.run("retrosim build a.s -C a.cfg -o a.rom").stderr,
        ""
    );
    assert_eq!(scratch.read("a.rom"), "12");
    scratch
        .write("a.c", SUM)
        .run("retrosim run a.c -C a.cfg")
        .is_refused("assembly alone");
    scratch
        .run("retrosim build a.s -C a.cfg -o a.hex")
        .says("the first being TWO");
}

#[test]
fn names_are_found_beside_an_image_unless_they_are_of_another_program() {
    let scratch = Scratch::new();
    scratch.write("count.s", COUNT);
    scratch.run("retrosim build count.s -DN=3 -o a.hex -o a.elf -o b.hex -o b.lbl -o c.hex");
    for program in [
        "a.hex",
        "b.hex",
        "c.hex --symbols a.elf",
        "c.hex --symbols b.lbl",
    ] {
        let outcome = scratch.run(&format!(
            "retrosim run {program} -t 6502 --until done --dump total"
        ));
        outcome.prints(0, "DUMP 060C: 03\n...");
    }
    scratch.run("retrosim build count.s -DN=4 -o a.hex");
    scratch
        .run("retrosim run a.hex -t 6502 --until done")
        .is_refused("a.elf is another program");
    scratch.write("c.sym", "not labels");
    scratch
        .run("retrosim run c.hex -t 6502")
        .prints(3, "...")
        .says("c.sym");
    scratch
        .run("retrosim run c.hex -t 6502 --symbols c.sym")
        .is_refused("has no labels");
    scratch
        .run("retrosim run a.elf -t jackal")
        .is_refused("is for 6502");
}

#[test]
#[ignore = "needs cl65"]
fn a_cc65_build_is_known_by_its_debug_file_and_its_labels() {
    let scratch = Scratch::new();
    scratch.write(
        "sum.c",
        "int total;\nint main(void) { total = 0x1234; return 0; }",
    );
    scratch
        .run("cl65 -g -t sim6502 -Wl --dbgfile,sum.dbg -Ln sum.lbl sum.c")
        .prints(0, "");
    scratch
        .run("retrosim run sum --until exit --dump total")
        .prints(0, "DUMP [..]: 34 12\nSTOP until\n...");

    for body in ["", "total = 1; total *= total;"] {
        scratch.write(
            "sum.c",
            format!("int total;\nint main(void) {{ {body} return 0; }}"),
        );
        scratch.run("cl65 -t sim6502 sum.c").prints(0, "");
        let outcome = scratch.run("retrosim run sum --dump total");
        outcome
            .prints(125, "")
            .says("sum.dbg is from another build");
    }
}

#[test]
#[ignore = "needs llvm-dwarfdump and ../shared"]
fn llvm_accepts_the_dwarf_of_every_benchmark() {
    let scratch = Scratch::new();
    let folder = crate::harness::repository().join("../shared/bench/c");
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let sources: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|it| it == "c"))
        .collect();
    assert!(!sources.is_empty());
    for source in sources {
        scratch.write("a.c", fs::read(&source).unwrap());
        for options in [
            "-t 6502 -O0",
            "-t 6502",
            "-t jackal -O0",
            "-t jackal",
            "-t ucode",
        ] {
            scratch
                .run(&format!("retrosim build a.c {options} -o a.elf"))
                .prints(0, "");
            let verdict = scratch.run("llvm-dwarfdump --verify a.elf");
            assert!(
                verdict.stdout.ends_with("No errors.\n"),
                "{source:?} {options}: {verdict:#?}"
            );
        }
    }
}

#[test]
fn a_raw_image_of_assembly_starts_after_its_padding() {
    let scratch = Scratch::new();
    scratch.write("count.s", COUNT);
    let built = scratch.run("retrosim build count.s -D N=3 -o count.bin");
    assert_eq!(built.prints(0, "").stderr, "");
    let report = scratch.run("retrosim run count.s -D N=3");
    assert_eq!(
        &scratch.run("retrosim run count.bin -t 6502"),
        report.prints(3, "...")
    );
}

#[test]
fn a_function_is_reached_at_its_first_instruction() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "int f(int x) { return x + 1; }\nint main(void) { return f(3); }\n",
    );
    for target in ["6502", "jackal", "ucode"] {
        let outcome = scratch.run(&format!("retrosim run a.c -t {target} --until f"));
        outcome.prints(0, "STOP until\n...");
    }
}

#[test]
fn a_call_through_a_null_pointer_faults() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "int (*volatile p)(void);\nint main(void) { return p(); }\n",
    );
    for (target, cause) in [
        ("6502", "no program here"),
        ("jackal", "not a function"),
        ("ucode", "not a function"),
    ] {
        let outcome = scratch.run(&format!("retrosim run a.c -t {target}"));
        outcome.prints(126, "STOP fault\n...").says(cause);
    }
}

#[test]
fn what_would_go_wrong_unseen_is_refused() {
    let scratch = Scratch::new();
    let print =
        |format| format!("#include <stdio.h>\nint main(void) {{ printf(\"{format}\", 1); }}");
    let place = |address| format!("\nchar a[256] @ {address}; int main(void) {{ return a[1]; }}");
    for (source, target, cause) in [
        (print("%5.2f"), "6502", "floating point"),
        (print("%lld"), "ucode", "`long long`"),
        (place("0x100"), "6502", "where the stack may grow"),
        (place("0xC0001"), "ucode", "where the stack may grow"),
    ] {
        let outcome = scratch
            .write("a.c", source)
            .run(&format!("retrosim run a.c -t {target}"));
        outcome.is_refused(cause).says("a.c:2");
    }
}

#[test]
fn a_name_that_two_variables_have_is_not_guessed() {
    let scratch = Scratch::new();
    scratch.write(
        "a.c",
        "int f(void) { static int n; return ++n; }
         int g(void) { static int n = 7; return ++n; }
         int main(void) { return f() + g(); }",
    );
    scratch
        .run("retrosim run a.c --dump n")
        .is_refused("several things")
        .says("f::n");
    scratch
        .run("retrosim run a.c --dump g::n")
        .prints(9, "DUMP [..]: 08 00\n...");
}

#[test]
fn a_program_that_is_too_large_for_speed_is_built_for_size() {
    let squares = "volatile unsigned char k = 3; const volatile char filler[FILLER] = {1};
        int main(void) {
            unsigned sum = filler[0];
            for (unsigned char i = 0; i < 100; i++) sum += k * k;
            return sum & 63;
        }";
    let board = "version = 1\ncpu = '6502'
        [[ram]]\nat = '0x0000..0x0FFF'\n[[rom]]\nat = '0xF800..0xFFFF'";
    let scratch = Scratch::new();
    scratch.write("a.c", squares).write("small.toml", board);
    for place in ["--machine small.toml -D FILLER=1", "-D FILLER=63000"] {
        let outcome = scratch.run(&format!("retrosim run a.c {place}"));
        outcome.says("note: built with -Os, since with -O2 the program does not fit");
        assert_eq!(outcome.status, 901 & 63);
        let [shown, small] = ["", "-Os"]
            .map(|level| scratch.run(&format!("retrosim build a.c {place} {level} --emit asm")));
        shown.says("note: this is the code for -Os");
        assert_eq!(shown.stdout, small.stdout);
    }
    scratch
        .run("retrosim run a.c --machine small.toml -D FILLER=3000")
        .is_refused("does not fit in ROM");
}

const SPLIT_ARRAYS: &str = "volatile int two = 2;
    static struct ship { char unread; int x, small; } ships[3];
    static struct node { int key; struct node *next; } pool[4], *head;
    __attribute__((noinline)) static void push(struct node *n, int key) {
        n->key = key, n->next = head;
        head = n;
    }
    int main(void) {
        for (int i = 0; i <= two; i++) {
            struct ship *s = &ships[i];
            s->x = 0x1234 * two + i, s->small = i & 3, s->unread = 9;
            push(pool + i + 1, 300 * i);
        }
        return ships[two].x + ships[two].small + head->next->key;
    }";

#[test]
fn an_array_in_planes_is_dumped_as_declared() {
    let scratch = Scratch::new();
    scratch
        .write("a.c", SPLIT_ARRAYS)
        .run("retrosim build a.c -o a.elf");
    let whole = ": -- 68 24 00 00 -- 69 24 01 00 -- 6A 24 02 00\n";
    let outcome = scratch.run("retrosim run a.elf --dump ships --dump pool+8,4");
    outcome.says("`ships` is stored in planes");
    let debugged = scratch.run_with_input("retrosim debug a.elf --batch", "continue\ndump ships\n");
    for (text, dump) in [
        (&outcome.stdout, whole),
        (&outcome.stdout, ": 2C 01 -- --\n"),
        (&debugged.stdout, whole),
    ] {
        assert!(text.contains(dump), "{text}");
    }
    scratch
        .run("retrosim run a.elf --dump ships,16")
        .is_refused("within its 15 bytes");
    scratch
        .run("retrosim run a.elf --dump head")
        .is_refused("`head` holds the numbers of elements");
}

#[test]
fn the_debugger_follows_pointers_into_planes() {
    let script = "break push\ncontinue\ncontinue\nprint n\nexpect n == pool + 2 && head == n - 1
        delete 1\ncontinue\nprint head\nprint pool[2]\nprint ships[1]
        expect (ships + 1)->x == 0x2469 && &ships[2] - ships == 2 && *&ships[2].small == 2
        expect head->next->key == 300 && !head->next->next->next && head < &pool[4]\n";
    let scratch = Scratch::new();
    scratch
        .write("a.c", SPLIT_ARRAYS)
        .run("retrosim build a.c -o a.elf");
    for program in ["a.elf", "a.c -O2"] {
        let outcome = scratch.run_with_input(&format!("retrosim debug {program} --batch"), script);
        assert_eq!(outcome.status, 0, "{outcome:#?}");
        for shown in [
            "<pool[2]>",
            "<pool[3]>",
            "{key = 300, next = <pool[1]>}",
            "{unread = <optimised away>, x = 9321, small = 1}",
        ] {
            assert!(outcome.stdout.contains(shown), "{outcome:#?}");
        }
    }
}

#[test]
fn a_wrong_mnemonic_hides_no_undefined_name() {
    let source =
        ".import far\n.proc a\nldq #1\nbne nowhere\njsr far\njmp later\n.endproc\nlater: rts";
    let run = Scratch::new().write("a.s", source).run("retrosim run a.s");
    run.is_refused("`ldq`").says("`nowhere` is not defined");
    assert_eq!(run.stderr.matches("error:").count(), 2, "{}", run.stderr);
}

#[test]
fn a_define_is_the_same_number_to_assembly_with_or_without_c() {
    let scratch = Scratch::new();
    scratch.write("alone.s", "lda #N + 20\nbrk");
    scratch.write("part.s", ".export _n\n_n: .byte N + 20");
    scratch.write("a.c", "extern char n; int main(void) { return n; }");
    for (value, result) in [("", 21), ("=1_0", 30), ("=0X10", 36), ("=-0x10", 4)] {
        for files in ["alone.s", "a.c part.s"] {
            let run = scratch.run(&format!("retrosim run {files} -O0 -DN{value}"));
            assert!(run.stdout.contains(&format!("R0 {result}\n")), "{run:?}");
        }
    }
}
