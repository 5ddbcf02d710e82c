//! What `-D` says: a macro in C and, if its value is a number, a constant in assembly.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Define {
    /// With its parameters, if it has any.
    pub name: String,
    pub value: String,
}

/// From `NAME=VALUE`, or `NAME` for a value of 1.
impl From<&str> for Define {
    fn from(text: &str) -> Self {
        let (name, value) = text.split_once('=').unwrap_or((text, "1"));
        Self {
            name: name.into(),
            value: value.into(),
        }
    }
}

impl Define {
    /// The value, if it is like `512`, `0x200` or `$200`, with any sign and underscores.
    pub fn number(&self) -> Option<i64> {
        let text = self.value.trim().replace('_', "");
        let (sign, rest) = text.split_at(usize::from(text.starts_with(['+', '-'])));
        let hex = ["0x", "0X", "$"]
            .iter()
            .find_map(|it| rest.strip_prefix(it));
        let (digits, radix) = hex.map_or((rest, 10), |digits| (digits, 16));
        let size = i64::from_str_radix(&format!("+{digits}"), radix).ok()?;
        Some(if sign == "-" { -size } else { size })
    }
}
