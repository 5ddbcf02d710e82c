//! `jackcc` and `jackas`, and the glue scripts that join them.

use crate::harness::{Outcome, Scratch};

/// The sum of the squares from 1 to 10 is 385.
const SQUARES: &str = "
int squares[10];

int square(int x) { return x * x; }

int total(int count) {
    int i, sum;
    sum = 0;
    for (i = 0; i < count; i++)
        sum += squares[i];
    return sum;
}

void main() {
    int i;
    for (i = 1; i <= 10; i++)
        squares[i - 1] = square(i);
    return total(4) + total(10) - 30;
}
";

fn shell(scratch: &Scratch, script: &str) -> Outcome {
    Outcome::of(scratch.command("sh -c").arg(script))
}

fn compiled(flags: &str, program: &str) -> String {
    let outcome = Scratch::new().run_with_input(&format!("jackcc {flags}"), program);
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""), "{flags}");
    outcome.stdout
}

/// A figure from the report of a run.
fn reported(key: &str, flags: &str, program: &str) -> i64 {
    let report = Scratch::new().run_with_input("jackas -sim", compiled(flags, program));
    assert_eq!(report.status, 0, "{flags}: {report:#?}");
    let mut figures = report
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix(key));
    figures.next_back().unwrap().trim().parse().unwrap()
}

fn mnemonics(assembly: &str) -> Vec<&str> {
    let indented = assembly.lines().filter(|line| line.starts_with(' '));
    indented
        .filter_map(|line| line.split_whitespace().next())
        .collect()
}

/// The four scripts of the original manual, with `preprocess` in place of `cpp`.
fn check_glue_scripts(preprocess: &str) {
    let scratch = Scratch::new();
    scratch.write(
        "squares.c",
        format!(
            "#define TEN 10 /* many */\n{}",
            SQUARES.replace("10", "TEN")
        ),
    );
    let glue = |last: &str| {
        let steps = format!("{preprocess} >pp; jackcc <pp >asm; jackas {last}; rm pp asm");
        shell(&scratch, &format!("({steps}) <squares.c"))
    };
    let hex = glue("<asm");
    hex.prints(0, ":[..]\n...\n:00000001FF\n");
    scratch.write("squares.hex", &hex.stdout);
    let run = scratch
        .run("retrosim run squares.hex -t jackal --json")
        .json();
    assert_eq!(run["r0"], 385);

    glue("-sim <asm | grep R0 | tail -n 1").prints(0, "R0 385\n");
    glue("-sim <asm | grep TIME | tail -n 1").prints(0, &format!("TIME {}\n", run["time"]));
    let dump = glue("-sim <asm | grep DUMP").stdout;
    let cells: Vec<_> = dump
        .lines()
        .map(|line| &line["DUMP 0000: ".len()..])
        .collect();
    let squares = "0001 0004 0009 0010 0019 0024 0031 0040 0051 0064";
    assert!(cells.join(" ").contains(squares), "{dump}");
}

#[test]
fn the_glue_scripts_work_with_no_preprocessor() {
    check_glue_scripts("cat");
}

#[test]
#[ignore = "needs cpp"]
fn the_glue_scripts_work_with_cpp() {
    check_glue_scripts("cpp");
}

#[test]
fn the_dump_has_the_rows_that_were_loaded_or_written_and_no_others() {
    let program = "LI R1, $4009\nLI R0, 7\nST R0, R1\nLI R1, -1\nLIL R0, 65\nST R0, R1\nHALT\n";
    Scratch::new()
        .run_with_input("jackas -sim", program)
        .prints(
            0,
            "A\nDUMP 0000: 9109 A140 9007 A000 8010 91FF A1FF 9041\n\
         DUMP 0008: 8010 F000 0000 0000 0000 0000 0000 0000\n\
         DUMP 4008: 0000 0007 0000 0000 0000 0000 0000 0000\n\
         STOP exit\nR0 65\nTIME 10\nCYCLES 14\n",
        );
}

#[test]
fn every_flag_leaves_the_result_alone() {
    let flags = "-sasm,-recurse,-r 4,-r 16,-mul,-jreg,-one 11,-zero 10,-zero 14 -one 15,-noopts,\
        -max,-noopts -max,-nomax,-selfmod,-selfmod -noopts -sasm,-recurse -noopts -r 4,-sz 9999,-slop";
    let switches = compiler::Optimisation::ALL.map(|it| it.flag());
    let switches = switches
        .iter()
        .flat_map(|it| [format!("-no{it}"), format!("-noopts -{it}")]);
    for flags in flags.split(',').map(String::from).chain(switches) {
        assert_eq!(reported("R0", &flags, SQUARES), 385, "{flags}");
    }
}

#[test]
fn flags_take_effect_in_order_and_the_default_is_max_and_cr() {
    let same = |a: &str, b: &str| compiled(a, SQUARES) == compiled(b, SQUARES);
    assert!(same("", "-noopts -max -cr"));
    assert!(same("-noopts", "-max -cr -noopts"));
    assert!(same("-nocr", "-noopts -max"));
    assert!(!same("-nocr", ""));
}

#[test]
fn max_runs_a_third_of_the_instructions_of_noopts_at_most() {
    let time = |flags| reported("TIME", flags, SQUARES);
    assert!(3 * time("-noopts -max") <= time("-noopts"));
}

#[test]
fn sasm_writes_no_pseudo_instructions() {
    let is_pseudo = |name: &&str| ["LI", "MOV", "NOP"].contains(name);
    let count = |flags| {
        mnemonics(&compiled(flags, SQUARES))
            .into_iter()
            .filter(is_pseudo)
            .count()
    };
    assert!(count("") > 0);
    assert_eq!(count("-sasm") + count("-sasm -noopts -selfmod -recurse"), 0);
}

#[test]
fn the_cpus_extras_are_used_only_if_it_has_them() {
    for (flag, name) in [("-mul", "MUL"), ("-jreg", "JR")] {
        assert!(mnemonics(&compiled(&format!("-noinline {flag}"), SQUARES)).contains(&name));
        assert!(!mnemonics(&compiled("-noinline", SQUARES)).contains(&name));
    }
    let time = |flags| reported("TIME", flags, SQUARES);
    assert!(time("-noopts -one 12") < time("-noopts"));
    assert!(time("-noopts -zero 12") < time("-noopts"));
}

#[test]
fn a_wired_register_beyond_the_general_ones_brings_no_others_with_it() {
    let assembly = compiled("-r 6 -zero 15", SQUARES);
    assert!(assembly.contains("R15"));
    assert!((6..15).all(|number| !assembly.contains(&format!("R{number}"))));
}

#[test]
fn the_assembly_has_source_lines_and_telling_names() {
    let assembly = compiled("-noopts -recurse", SQUARES) + &compiled("-noopts", SQUARES);
    let names = "top_9: continue_9: enter_9: break_9: formal_x_square local_sum_total raddr_total";
    for name in names.split(' ').chain(["; <stdin>:10: sum += squares[i];"]) {
        assert!(assembly.contains(name), "no {name} in {assembly}");
    }
    let place = |label| assembly.find(label);
    assert!(place("top_9:") < place("continue_9:") && place("continue_9:") < place("enter_9:"));
}

#[test]
fn a_named_file_gets_the_assembly() {
    let scratch = Scratch::new();
    scratch
        .run_with_input("jackcc out.asm", SQUARES)
        .prints(0, "");
    scratch
        .run("jackas -sim out.asm")
        .prints(0, "...\nR0 385\n...");
    let old = scratch.read("out.asm");
    scratch
        .run_with_input("jackcc out.asm", "int main( {")
        .is_refused("<stdin>:1");
    assert_eq!(scratch.read("out.asm"), old);
}

#[test]
fn a_source_is_never_written_over() {
    let scratch = Scratch::new();
    for name in ["a.c", "a.h", "a.jack", "B.C"] {
        scratch
            .write(name, SQUARES)
            .run_with_input(&format!("jackcc {name}"), SQUARES)
            .is_refused("is a source");
        assert_eq!(scratch.read(name), SQUARES);
    }
    shell(&scratch, "ln -s a.c link.asm; jackcc link.asm < a.h").is_refused("is a source");
    shell(&scratch, "cp a.c a.txt; jackcc a.txt < a.txt").is_refused("an input");
    assert_eq!([scratch.read("a.c"), scratch.read("a.txt")], [SQUARES; 2]);
}

#[test]
fn views_take_the_place_of_the_assembly() {
    assert_eq!(
        compiled("-st -dag -cg", SQUARES).matches("digraph").count(),
        3
    );
    for flag in ["-histo", "-quads -noinline", "-offsets"] {
        let view = compiled(flag, SQUARES);
        assert!(view.contains("total") && !view.contains(".cpu"), "{view}");
    }
}

#[test]
fn noisy_adds_to_standard_error_alone() {
    let noisy = Scratch::new().run_with_input("jackcc -noisy -nocr", SQUARES);
    noisy.says("optimisations: -v2r -inline -cf");
    assert_eq!(noisy.stdout, compiled("-nocr", SQUARES));
}

#[test]
fn html_shows_the_source_as_text_in_output_and_in_errors() {
    let page = compiled("-html", "int main() { return 1; /* </pre><script> */ }");
    assert!(
        page.starts_with("<!DOCTYPE html>") && page.contains("&lt;script&gt;"),
        "{page}"
    );
    let failure = Scratch::new().run_with_input("jackcc -html", "int main() { <script> }");
    assert_eq!(failure.status, 125);
    assert!(failure.stdout.contains("&lt;script&gt;"));
    assert!(!(page + &failure.stdout).contains("<script>"));
}

#[test]
fn slop_makes_a_type_mismatch_a_warning() {
    let program = "struct s { int x; } *p; int main() { int n = 5; p = n; return p; }";
    let scratch = Scratch::new();
    scratch
        .run_with_input("jackcc", program)
        .is_refused("error");
    scratch
        .run_with_input("jackcc -slop", program)
        .prints(0, "...")
        .says("warning");
}

#[test]
fn mistakes_in_flags_name_the_way_out() {
    let scratch = Scratch::new();
    let refuses = |line, part| _ = scratch.run_with_input(line, SQUARES).is_refused(part);
    refuses("jackcc -inlin", "jackcc -help");
    refuses("jackcc -r", "-r needs a value");
    refuses("jackcc -r 3", "4 to 16 registers");
    refuses("jackcc -zero 16", "R16 cannot be wired");
    refuses("jackcc -zero 0", "R0 cannot be wired");
    refuses("jackcc -r 4 -zero 2 -one 3", "at least 5 registers");
    refuses("jackas -run", "jackas -help");
    scratch
        .run("jackcc -help")
        .prints(0, "Usage: jackcc [..]\n...");
    scratch
        .run("jackas -help")
        .prints(0, "Usage: jackas [..]\n...");
}

#[test]
fn jackas_says_how_a_run_or_its_input_went_wrong() {
    let scratch = Scratch::new();
    scratch.run("jackas").is_refused("no code or data");
    scratch
        .run_with_input("jackas", "MUL R0, R1, R2")
        .is_refused("<stdin>:1");
    scratch
        .run_with_input("jackas -mul", "MUL R0, R1, R2")
        .prints(0, ":02000000E0120C\n...");
    scratch
        .run_with_input("jackas", ".cpu 6502\nnop")
        .is_refused("for the 6502");
    scratch
        .run_with_input("jackas -sim -limit 9", "a: NOP\nJMP a")
        .prints(124, "...\nTIME 9\n...");
    scratch
        .run_with_input("jackas -sim", ".word $FF02")
        .prints(126, "...")
        .says("division by zero");
}

#[test]
fn a_source_cannot_add_to_the_cpu_that_the_command_line_chose() {
    let scratch = Scratch::new();
    scratch.write("m.asm", ".cpu jackal,mul\nLI R0, 3\nMUL R0, R0, R0\nHALT\n");
    scratch.run("retrosim run -q m.asm").prints(9, "");
    for command in ["retrosim run m.asm -t jackal", "jackas -sim -r 12 m.asm"] {
        let outcome = scratch.run(command);
        assert_ne!(outcome.status, 0, "{command}");
        outcome.says("this is for jackal,mul, but the program is for jackal");
    }
}
