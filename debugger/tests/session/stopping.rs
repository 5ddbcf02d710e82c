//! When breakpoints and watchpoints stop a run.

use crate::harness::{TARGETS, c};

const LOOP: &str = "struct { unsigned a : 3, b : 4; } bits; long gold = 65500;
int main(void) {
    for (int i = 0; i < 5; i++) {
        bits.b = i / 3;
        bits.a = i;
    }
    gold += 88;
    return 0;
}";

#[test]
fn a_hit_counts_once_however_often_it_is_replayed() {
    c("6502", LOOP)
        .holds("break :5 hit 3; continue", "i == 2")
        .holds("rewind; continue", "i == 2")
        .holds("continue", "i == 3");
}

#[test]
fn a_bit_field_is_written_when_its_own_bits_change() {
    for target in TARGETS {
        c(target, LOOP)
            .holds(
                "tbreak main; continue; watch bits.b; continue",
                "i == 3 && bits.b == 1",
            )
            .holds("continue", r#"@stop == "exit""#)
            .says("who bits.b", "...\n#0 main() at a.c:4");
    }
}

#[test]
fn two_watchpoints_on_one_sum_do_not_part_each_others_accesses() {
    c("6502", LOOP)
        .says(
            "tbreak main; continue; watch gold; rwatch gold; continue",
            "watchpoint 2: gold: 65500 -> 65588\n...",
        )
        .says("breakpoints", "[..]hits: 1\n[..]hits: 1");
}

#[test]
fn a_sum_that_is_read_and_written_by_the_cell_is_not_seen_half_done() {
    for target in TARGETS {
        c(target, LOOP)
            .holds(
                "tbreak main; continue; awatch gold if gold != 65500; continue",
                "gold == 65588",
            )
            .holds("continue", r#"@stop == "exit""#)
            .holds("reverse-continue", "gold == 65500");
    }
}
