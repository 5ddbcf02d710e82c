; Calls, and the software stack. rt_stack points at the lowest byte in use. Its two bytes change in
; an order that never leaves it too high, so an interrupt handler may use the stack at any time.

;---
rt_abort:
        lda #0
        sta $FFF7

;---
rt_stack_overflow:
        lda #1
        sta $FFF7

;---
rt_call_pointer:
        jmp (rt_vector)

;---
; Takes A (low) and X bytes of the software stack.
rt_reserve:
        eor #$FF
        sec
        adc rt_stack
        tay
        txa
        eor #$FF
        adc rt_stack+1
        bcc @full
        tax
        cpy #<rt_heap_end
        sbc #>rt_heap_end
        bcc @full
        stx rt_stack+1
        sty rt_stack
        rts
@full:  jmp rt_stack_overflow

;---
; Gives back A (low) and X bytes.
rt_release:
        clc
        adc rt_stack
        sta rt_stack
        txa
        adc rt_stack+1
        sta rt_stack+1
        rts

;---
; Pushes A.
rt_push:
        tay
        lda rt_stack
        bne :+
        dec rt_stack+1
:       dec rt_stack
        cmp #<(rt_heap_end+1)
        lda rt_stack+1
        sbc #>(rt_heap_end+1)
        bcc @full
        tya
        ldy #0
        sta (rt_stack),y
        rts
@full:  jmp rt_stack_overflow

;---
; Pulls A.
rt_pull:
        ldy #0
        lda (rt_stack),y
        inc rt_stack
        bne :+
        inc rt_stack+1
:       rts

;---
; The hardware stack is nearly full. Runs the function at X (low) and Y with the newest bytes moved
; to the software stack, and moves them back after it. A goes in, and A and X come out.
rt_call_deep:
        stx rt_vector
        sty rt_vector+1
        sta rt_spare
        tsx
        txa
        eor #$FF
        sec
        adc #rt_stack_resume
        sta rt_spare+1
        ldx #0
        jsr rt_reserve
        ldy #0
@out:   pla
        sta (rt_stack),y
        iny
        cpy rt_spare+1
        bne @out
        tya
        pha
        lda rt_spare
        jsr @go
        sta rt_spare
        stx rt_spare+1
        pla
        tax
        tay
@in:    dey
        lda (rt_stack),y
        pha
        tya
        bne @in
        txa
        ldx #0
        jsr rt_release
        lda rt_spare
        ldx rt_spare+1
        rts
@go:    jmp (rt_vector)                 ; Its own: a profile would take the shared one for a caller.
