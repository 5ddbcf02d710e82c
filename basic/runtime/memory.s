; Where everything is, and how a run begins and ends.
;
; A number is five bytes: an exponent with bias 128 and four of mantissa, whose top bit holds the
; sign. Exponent 0 marks a whole number from -65535 to 65535 instead, in two's complement.
;
; Variables, constants and intermediate results are in slots: five tables, one for each byte, that
; X indexes. A word is passed in A (low) and Y (high).

; Where a whole number's bytes are in the mantissa.
WHOLE_HIGH = 0
WHOLE_LOW  = 1
WHOLE_SIGN = 2

PORT_RESULT_HIGH = $FFF4
PORT_INPUT       = $FFF5
PORT_INPUT_ENDED = $FFF6
PORT_EXIT        = $FFF8
PORT_OUTPUT      = $FFF9
MEMORY_END       = $FF00

; The cells that programs know from the Apple II.
window      = 32
column      = 36
row         = 37
inverse     = 50
trapping    = 216
error_line  = 218
error_code  = 222
error_stack = 223
line_buffer = $0200

; The zero page's two ends, pages 2 and 3, and the text screen are left to the program.
RUNTIME_ZERO_PAGE     = $60
RUNTIME_ZERO_PAGE_END = $D0
RUNTIME_START         = $0800

        .segment "PROGRAMS_OWN", zeroed
        .org line_buffer
        .res RUNTIME_START - line_buffer
        .org MEMORY_END
        .res $E0

        .zeropage
        .org RUNTIME_ZERO_PAGE
; The accumulator: exponent, mantissa, guard byte and sign. It is an operation's right operand.
fac_e:          .res 1
fac_m:          .res 4
fac_g:          .res 1
fac_s:          .res 1
; The left operand.
arg_e:          .res 1
arg_m:          .res 4
arg_g:          .res 1
arg_s:          .res 1
; Two numbers of 48 bits: sign, exponent, mantissa.
wide_u:         .res 8
wide_v:         .res 8
product:        .res 6
lows:           .res 6
highs:          .res 6
square_pointers: .res 8
factor:         .res 2
multiplicand:   .res 2
offset:         .res 2
; The array element, or other five bytes, in hand.
element:        .res 2
pointer:        .res 2
source:         .res 2
target:         .res 2
; The string in hand.
length:         .res 1
string:         .res 2
; The text that numbers and fields are read from.
text:           .res 2
text_length:    .res 1
text_index:     .res 1
heap_top:       .res 2
heap_limit:     .res 2
last_block:     .res 2
depth:          .res 1
; S between statements.
base_stack:     .res 1
slot:           .res 1
count:          .res 1
scratch:        .res 4
operand:        .res 2
under_switches: .res 2
; A space, or more than any character while they are a command to DOS.
first_shown:    .res 1
        .assert * <= RUNTIME_ZERO_PAGE_END, error, "the zero page is full"

fac_low  = fac_m + WHOLE_LOW
fac_high = fac_m + WHOLE_HIGH
fac_top  = fac_m + WHOLE_SIGN

slot_m    = slot_e + 256
slot_low  = slot_m + 256 * WHOLE_LOW
slot_high = slot_m + 256 * WHOLE_HIGH
slot_top  = slot_m + 256 * WHOLE_SIGN

.macro  point where, address
        lda #<(address)
        sta where
        lda #>(address)
        sta where+1
.endmacro

.macro  move to, from, size
        .repeat size, i
        lda from+i
        sta to+i
        .endrepeat
.endmacro

        .segment "SIGNATURE"
        .org $FFE0
        .byte "retrosim", 1
        .org $FFFC
        .word start
        .word $FFFF                     ; No handler: a BRK is a fault, and not an exit.

        .segment "TABLES", constant
        .align 256

        .code
.proc start
        ldx #$FF
        txs
        stx base_stack
        stx inverse
        cld
        jsr point_at_squares
        lda #0
        ldx #3
:       sta window,x
        dex
        bpl :-
        sta column
        sta row
        sta trapping
        sta error_code
        sta key
        sta resume_address+1
        sta idle_polls
        sta idle_polls+1
        lda #' '
        sta first_shown
        lda #40
        sta window+1
        lda #24
        sta window+3
        jsr convert_literals
        jsr clear
        jmp program
.endproc

; Forgets all variables, functions, loops and subroutines.
.proc clear
        pla
        tay
        pla
        ldx #$FF
        txs
        stx base_stack
        pha
        tya
        pha
        lda #0
        sta depth
        sta frame_slot
        sta last_block+1
        ldx #VARIABLE_SLOTS
:       sta slot_e-1,x
        .repeat 4, i
        sta slot_m+256*i-1,x
        .endrepeat
        dex
        bne :-
        point pointer, variables
        point offset, variables_end - variables
        jsr fill_with_zeros
        point heap_top, heap
        point heap_limit, MEMORY_END
        jsr restore
        jmp dimension_by_default
.endproc

; Zeroes `offset` bytes at `pointer`.
.proc fill_with_zeros
        lda #0
        tay
        ldx offset+1
        beq rest
:       .repeat 4
        sta (pointer),y
        iny
        .endrepeat
        bne :-
        inc pointer+1
        dex
        bne :-
rest:   ldy offset
        beq done
:       dey
        sta (pointer),y
        bne :-
done:   rts
.endproc

end_program:
        lda #0
; Ends the last line of output, and exits with A.
.proc exit
        pha
        lda column
        beq :+
        jsr new_line
:       lda inverse
        cmp #$FF
        beq :+
        jsr show_normal
:       lda #0
        sta PORT_RESULT_HIGH
        pla
        sta PORT_EXIT
        jmp *
.endproc
