//! What start-up code and vectors need on a real board, which has ROM and no simulator's ports.

use super::interrupts::Vectors;
use crate::backend::Listing;
use crate::ir::Module;
use crate::{Board, Diagnostic};

const FIRST_VECTOR: u32 = 0xFFFA;

pub const COPY_DATA: &str = "\
; The data's first values, from ROM: whole pages, and then the rest.
        lda #<__DATA_LOAD__
        sta c_args
        lda #>__DATA_LOAD__
        sta c_args+1
        lda #<__DATA_RUN__
        sta c_args+2
        lda #>__DATA_RUN__
        sta c_args+3
        ldy #0
        ldx #>__DATA_SIZE__
        beq @rest
@pages: lda (c_args),y
        sta (c_args+2),y
        iny
        bne @pages
        inc c_args+1
        inc c_args+3
        dex
        bne @pages
@rest:  cpy #<__DATA_SIZE__
        beq @copied
        lda (c_args),y
        sta (c_args+2),y
        iny
        bne @rest
@copied:";

pub const HALT: &str = "\
; The program ends with a result in A and X, or with the fault in A. The simulator knows the last
; jump by the bytes after it.
rt_exit:
        ldy #$FF
        bne :+
rt_fault:
        tay
:       sei
:       jmp :-
        .byte \"halted\", 1";

const NO_HANDLER: &str = "\
; An interrupt with no handler is ignored. A BRK is a wild jump into zeros, and so a fault.
rt_no_handler:
        pha
        txa
        pha
        tsx
        lda $0103,x
        and #$10
        beq :+
        lda #4
        jmp rt_fault
:       pla
        tax
        pla
        rti";

/// Every vector is set, as an erased one would crash the board. If the machine keeps the vectors
/// for a monitor, the program is started by hand.
pub fn write_vectors(
    board: &Board,
    module: &Module,
    vectors: Vectors,
    listing: &mut Listing,
) -> Result<(), Diagnostic> {
    let mut room = board.memory.rom.iter().chain(&board.memory.ram);
    listing.line("");
    if !room.any(|range| range.start <= FIRST_VECTOR && range.end > 0xFFFF) {
        listing.instruction(".entry rt_reset");
        let Some(handler) = vectors.irq.or(vectors.nmi).map(|id| &module.functions[id]) else {
            return Ok(());
        };
        let error = Diagnostic::error("this machine gives a program no interrupt vectors");
        let help = "give it a RAM or ROM for programs that covers $FFFA to $FFFF";
        return Err(error.at(module.excerpt(handler.position)).with_help(help));
    }
    listing.instruction(".segment \"STARTUP\"");
    listing.line(NO_HANDLER);
    let [nmi, irq] = [vectors.nmi, vectors.irq]
        .map(|handler| handler.map_or("rt_no_handler", |id| module.functions[id].label.as_str()));
    listing.instruction(".segment \"VECTORS\", constant");
    listing.instruction(format_args!(".org ${FIRST_VECTOR:04X}"));
    listing.instruction(format_args!(".word {nmi}, rt_reset, {irq}"));
    Ok(())
}
