//! The macros that exist before a source is read.

use crate::{DataLayout, Define, Dialect, Target};

/// The date and the time are fixed, so that one source always gives one image.
const EVERYWHERE: &str = r#"#define __STDC__ 1
#define __STDC_VERSION__ 201112L
#define __STDC_HOSTED__ 0
#define __STDC_NO_ATOMICS__ 1
#define __STDC_NO_COMPLEX__ 1
#define __STDC_NO_THREADS__ 1
#define __STDC_NO_VLA__ 1
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define __RETROSIM__ 1
#define _Pragma(text)
"#;

/// The directives that describe the target and carry out `-D`.
pub fn directives(target: Target, dialect: Dialect, defines: &[Define]) -> String {
    let mut text = EVERYWHERE.to_owned();
    let mut define = |name: &str, value: &str| text += &format!("#define {name} {value}\n");
    let layout = DataLayout::of(target);
    define("__CHAR_BIT__", &layout.cell.bits().to_string());
    define("__INT_WIDTH__", &layout.int.bits().to_string());
    let target = match target {
        Target::Mos6502 { .. } => "__6502__",
        Target::Jackal { .. } => "__JACKAL__",
        Target::Ucode => "__UCODE__",
    };
    define(target, "1");
    if dialect == Dialect::Jack {
        define("__JACK__", "1");
    }
    for Define { name, value } in defines {
        define(name, value);
    }
    text
}
