//! The types that a cast can name even where the program has no such variable.

use sim_core::debug_info::{Encoding, Type, TypeId};
use sim_core::{DebugInfo, MemoryShape};

/// Each with the least width that C gives it.
const STANDARD: [(&str, &str, u32); 7] = [
    ("signed char", "unsigned char", 8),
    ("short", "unsigned short", 16),
    ("int", "unsigned int", 16),
    ("long", "unsigned long", 32),
    ("int8_t", "uint8_t", 8),
    ("int16_t", "uint16_t", 16),
    ("int32_t", "uint32_t", 32),
];

pub(crate) fn add_standard_types(debug: &mut DebugInfo, shape: MemoryShape) {
    let both = STANDARD.into_iter().flat_map(|(signed, unsigned, bits)| {
        [
            (signed, bits, Encoding::Signed),
            (unsigned, bits, Encoding::Unsigned),
        ]
    });
    for (name, bits, encoding) in both.chain([("char", 8, Encoding::UnsignedChar)]) {
        if type_named(debug, name).is_none() {
            let is_exact = name.ends_with("_t");
            debug.add_type(Type::Scalar {
                name: name.into(),
                cells: bits.div_ceil(shape.cell_bits),
                bits: if is_exact {
                    bits
                } else {
                    bits.max(shape.cell_bits)
                },
                encoding,
            });
        }
    }
}

pub(super) fn type_named(debug: &DebugInfo, name: &str) -> Option<TypeId> {
    let name = usual_spelling(name);
    let ids = (0..debug.types.len() as u32).map(TypeId);
    let named = ids.filter(|&id| debug.type_name(id) == name);
    // A struct may also be there as a mere declaration.
    named.min_by_key(|&id| debug.size_of(id) == 0)
}

/// C takes an integer type's words in any order, and some of them for granted.
fn usual_spelling(name: &str) -> String {
    let words: Vec<_> = name
        .split(' ')
        .filter(|it| !["const", "volatile"].contains(it))
        .collect();
    let is_basic = |it: &&str| ["signed", "unsigned", "char", "short", "int", "long"].contains(it);
    let sizes = words
        .iter()
        .filter(|it| ["char", "short", "long"].contains(it));
    let size = match sizes.collect::<Vec<_>>()[..] {
        [] => "int",
        [size] => size,
        _ => return words.join(" "),
    };
    match size {
        _ if words.is_empty() || !words.iter().all(is_basic) => words.join(" "),
        _ if words.contains(&"unsigned") => format!("unsigned {size}"),
        "char" if words.contains(&"signed") => "signed char".into(),
        _ => size.into(),
    }
}
