//! The code that runs before `main`, the limits of the stacks, the signature and the vectors.

use super::board;
use super::cells::Cells;
use super::data::{self, Run, Zeroed};
use super::interrupts::{HANDLER_STACK, Vectors};
use crate::backend::Listing;
use crate::backend::mos6502::compile::Compiled;
use crate::backend::mos6502::port;
use crate::backend::mos6502::program::{Program, signature_bytes};
use crate::backend::mos6502::runtime::Linker;
use crate::ir::{Module, Storage};

/// What `rt_call_deep` itself takes of the hardware stack.
const DEEP_CALL_STACK: u32 = 4;
/// How much of the hardware stack `rt_call_deep` frees. A little at a time keeps each visit cheap.
const FREED_STACK: u32 = 32;
const HIGHEST_RESUME: u32 = 0xFA;

pub fn write_startup(
    program: &Program,
    cells: &Cells,
    linker: &Linker,
    zeroed: &Zeroed,
    listing: &mut Listing,
) {
    listing.line("");
    listing.instruction(".segment \"STARTUP\"");
    listing.label("rt_reset");
    for instruction in ["cld", "ldx #$FF", "txs"] {
        listing.instruction(instruction);
    }
    if program.options.is_for_rom() {
        listing.line(board::COPY_DATA);
    }
    clear(&zeroed.runs, listing);
    let mut store = |value: &str, place: &str| {
        listing.instruction(format_args!("lda #{value}"));
        listing.instruction(format_args!("sta {place}"));
    };
    for (global, object) in data::globals(program).filter(|(_, object)| object.zero_page) {
        let Storage::Initialised(initialiser) = &global.storage else {
            continue;
        };
        data::initial_bytes(program, initialiser)
            .enumerate()
            .for_each(|(offset, byte)| store(&byte, &format!("{}+{offset}", object.label)));
    }
    cells
        .always_zero()
        .for_each(|cell| store("0", &cells.name(cell)));
    if linker.uses("rt_stack") {
        store("<__HEAP_LIMIT__", "rt_stack");
        store(">__HEAP_LIMIT__", "rt_stack+1");
    }
    if linker.uses("rt_squares") {
        (0..4).for_each(|table| {
            store(
                &format!(">rt_square_tables+{}", 2 * table),
                &format!("rt_squares+{}", 2 * table + 1),
            )
        });
    }
    call_main(program.module, listing);
    if program.options.board.is_some() {
        return listing.line(board::HALT);
    }
    listing.instruction(format_args!("stx ${:04X}", port::RESULT_HIGH));
    listing.instruction(format_args!("sta ${:04X}", port::EXIT));
    listing.line(":       jmp :-");
}

fn clear(runs: &[Run], listing: &mut Listing) {
    if !runs.is_empty() {
        listing.instruction("lda #0");
    }
    for run in runs.iter().filter(|run| run.size < 256) {
        listing.instruction(format_args!("ldx #{}", run.size));
        listing.line(format_args!(":       sta {}-1,x", run.objects[0].label));
        listing.instruction("dex");
        listing.instruction("bne :-");
    }
    // One loop clears all the pages of the large runs. The last page of each overlaps the one before.
    let large = runs.iter().filter(|run| run.size >= 256);
    let mut pages = large
        .flat_map(|run| {
            (0..run.size.min(1 << 16))
                .step_by(256)
                .map(move |at| (&run.objects[0].label, at.min(run.size - 256)))
        })
        .peekable();
    if pages.peek().is_some() {
        listing.instruction("tax");
        listing.line(":");
        pages.for_each(|(label, offset)| {
            listing.instruction(format_args!("sta .loword({label}+{offset}),x"))
        });
        listing.instruction("inx");
        listing.instruction("bne :-");
    }
}

fn call_main(module: &Module, listing: &mut Listing) {
    let Some(main) = module.main().map(|id| &module.functions[id]) else {
        return;
    };
    let (parameter_bytes, result_bytes) = signature_bytes(&main.signature);
    if parameter_bytes > 0 {
        listing.instruction("lda #0");
        listing.instruction("tax");
        (2..parameter_bytes)
            .for_each(|offset| listing.instruction(format_args!("sta c_args+{offset}")));
    }
    listing.instruction(format_args!("jsr {}", main.label));
    ["lda #0", "ldx #0"]
        .iter()
        .skip(result_bytes)
        .for_each(|instruction| listing.instruction(instruction));
}

pub fn write_stack_limits(
    program: &Program,
    functions: &[Compiled],
    linker: &Linker,
    listing: &mut Listing,
) {
    let has_heap = data::globals(program).any(|(global, _)| global.storage == Storage::Heap);
    listing.line(match (has_heap, linker.uses("rt_stack")) {
        (true, true) => "rt_heap_end = (rt_free + __HEAP_LIMIT__) / 2",
        (false, true) => "rt_heap_end = rt_free",
        (_, false) => "rt_heap_end = __HEAP_LIMIT__",
    });
    let Some(between_checks) = functions
        .iter()
        .filter(|function| function.checks_stack)
        .map(|function| function.stack)
        .max()
    else {
        return;
    };
    // An NMI may interrupt an IRQ's handler, and no more handlers than that can be active.
    let handlers = functions
        .iter()
        .filter(|function| program.module.functions[function.id].interrupt);
    let for_handlers = handlers.clone().take(2).count() as u32
        * handlers
            .map(|handler| HANDLER_STACK + handler.stack)
            .max()
            .unwrap_or(0);
    let floor =
        (between_checks + DEEP_CALL_STACK + for_handlers).min(HIGHEST_RESUME - DEEP_CALL_STACK);
    listing.line(format_args!("rt_stack_floor = {floor}"));
    listing.line(format_args!(
        "rt_stack_resume = {}",
        (floor + FREED_STACK).min(HIGHEST_RESUME)
    ));
}

pub fn write_vectors(module: &Module, vectors: Vectors, listing: &mut Listing) {
    listing.line("");
    listing.instruction(".bss");
    listing.instruction(".org $FFE9");
    listing.line("rt_ports: .res 17");
    listing.instruction(".segment \"VECTORS\", constant");
    listing.instruction(".org $FFE0");
    listing.instruction(".byte \"retrosim\", 1");
    let label = |handler: Option<_>| handler.map(|id| module.functions[id].label.as_str());
    for (address, label) in [
        (0xFFFA, label(vectors.nmi)),
        (0xFFFC, Some("rt_reset")),
        // The simulator knows this for no handler. With none at all, `BRK` would be an exit.
        (0xFFFE, label(vectors.irq).or(Some("$FFFF"))),
    ] {
        if let Some(label) = label {
            listing.instruction(format_args!(".org ${address:04X}"));
            listing.instruction(format_args!(".word {label}"));
        }
    }
}
