//! The directives that change how later lines are read: the CPU, features and character map.

use cpu6502::Variant;
use diagnostics::Severity;

use super::Parser;
use crate::expr::Binary;
use crate::lexer::Dialect;
use crate::problem::{Outcome, error};
use crate::source::printable;
use crate::target::Target;
use crate::token::Kind;

/// A 6502 instruction set: its name for `.setcpu`, its value of `.cpu`, and a CPU that has it.
type InstructionSet = (&'static str, i64, Variant);

const INSTRUCTION_SETS: [InstructionSet; 5] = [
    ("6502", 0x02, Variant::Nmos),
    ("6502x", 0x06, Variant::Nmos),
    ("65sc02", 0x0A, Variant::Cmos),
    ("65c02", 0x1A, Variant::Cmos),
    ("w65c02", 0x1A, Variant::Cmos),
];

type CharacterMap = [u8; 256];

pub struct Settings {
    pub dialect: Dialect,
    pub auto_import: bool,
    pub labels_without_colons: bool,
    pub leading_dot_in_identifiers: bool,
    pub org_per_seg: bool,
    pub force_range: bool,
    pub macros_hide_mnemonics: bool,
    pub bracket_as_indirect: bool,
    instruction_set: InstructionSet,
    pushed_sets: Vec<InstructionSet>,
    character_map: CharacterMap,
    pushed_maps: Vec<CharacterMap>,
}

fn instruction_set_of(target: Option<Target>) -> InstructionSet {
    let is_cmos = target == Some(Target::Mos6502(Variant::Cmos));
    INSTRUCTION_SETS[if is_cmos { 3 } else { 0 }]
}

impl Settings {
    pub fn new(target: Option<Target>) -> Self {
        Self {
            dialect: Dialect::default(),
            auto_import: false,
            labels_without_colons: false,
            leading_dot_in_identifiers: false,
            org_per_seg: false,
            force_range: false,
            macros_hide_mnemonics: true,
            bracket_as_indirect: false,
            instruction_set: instruction_set_of(target),
            pushed_sets: Vec::new(),
            character_map: std::array::from_fn(|byte| byte as u8),
            pushed_maps: Vec::new(),
        }
    }

    pub fn cpu_name(&self) -> &'static str {
        self.instruction_set.0
    }

    pub fn cpu_bits(&self) -> i64 {
        self.instruction_set.1
    }

    /// The 6502 whose instructions are being accepted.
    pub fn variant(&self) -> Variant {
        self.instruction_set.2
    }

    pub fn translate(&self, byte: u8) -> u8 {
        self.character_map[usize::from(byte)]
    }
}

impl Parser<'_> {
    /// `.cpu target`. The target is taken as text, since `65c02` is no token.
    pub(super) fn name_target(&mut self) -> Outcome {
        self.skip_line();
        let line = printable(self.program.files.line(self.statement).1);
        let argument = line.get(".cpu".len()..).unwrap_or_default();
        let argument = argument.split(';').next().unwrap_or_default();
        let outcome = self.use_target(argument.trim().trim_matches('"'));
        if let Err(problem) = outcome {
            // On the wrong CPU, every line after this would be an error.
            self.halt(problem);
        }
        Ok(())
    }

    fn use_target(&mut self, name: &str) -> Outcome {
        let span = self.statement_span();
        let wanted = name.parse::<Target>();
        let wanted = wanted.map_err(|cause| error(span, cause.to_string()))?;
        // A source may not add to the CPU that a command line, and perhaps a teacher, has chosen.
        let is_chosen = self.options.target.is_some();
        let (program, is_6502) = (&mut *self.program, matches!(wanted, Target::Mos6502(_)));
        let target = match program.named_target {
            None if program.item_count > 0 && !is_6502 => {
                return Err(error(span, "`.cpu` must come before any code or data"));
            }
            None => wanted,
            Some(named) => named
                .refined_by(wanted)
                .filter(|&it| it == named || !is_chosen)
                .ok_or_else(|| {
                    let message = format!("this is for {wanted}, but the program is for {named}");
                    error(span, message).hint("-t and all `.cpu` lines must agree")
                })?,
        };
        program.name_target(target);
        self.settings.instruction_set = instruction_set_of(Some(target));
        Ok(())
    }

    pub(super) fn set_cpu(&mut self) -> Outcome {
        let name = self.text()?.to_ascii_lowercase();
        self.use_instruction_set(&name)
    }

    pub(super) fn use_instruction_set(&mut self, name: &str) -> Outcome {
        let span = self.statement_span();
        let Some(&set) = INSTRUCTION_SETS.iter().find(|set| set.0 == name) else {
            return Err(
                error(span, format!("there is no support for the CPU `{name}`"))
                    .hint("the choices are 6502, 6502X, 65SC02 and 65C02"),
            );
        };
        let (target, wanted) = (self.program.target, Target::Mos6502(set.2));
        if !matches!(target, Target::Mos6502(_)) {
            return Err(error(span, format!("the program is for {target}")));
        }
        if target.refined_by(wanted).is_none() {
            if self.program.named_target.is_none() {
                self.program.target = wanted;
            } else {
                let message =
                    format!("the program is for {target}, which lacks these instructions");
                let warning = error(span, message).severity(Severity::Warning);
                self.program.report(warning);
            }
        }
        self.settings.instruction_set = set;
        Ok(())
    }

    pub(super) fn push_cpu(&mut self) -> Outcome {
        let settings = &mut self.settings;
        settings.pushed_sets.push(settings.instruction_set);
        Ok(())
    }

    pub(super) fn pop_cpu(&mut self) -> Outcome {
        let set = self.settings.pushed_sets.pop();
        self.settings.instruction_set =
            set.ok_or_else(|| error(self.statement, "no CPU was pushed"))?;
        Ok(())
    }

    /// `+`, `-`, `on` or `off`. Nothing at all means on.
    pub(super) fn switch(&mut self) -> Outcome<bool> {
        if matches!(self.token.kind, Kind::Identifier(_)) {
            return self.choice(&[("on", true), ("off", false)]);
        }
        Ok(self.eat(Kind::Operator(Binary::Add)) || !self.eat(Kind::Operator(Binary::Subtract)))
    }

    pub(super) fn feature(&mut self) -> Outcome {
        let span = self.token.span;
        let name = self.identifier()?;
        let is_on = self.switch()?;
        let settings = &mut self.settings;
        let flag = match self.program.names.text(name).to_ascii_lowercase().as_str() {
            "at_in_identifiers" => &mut settings.dialect.at_in_identifiers,
            "dollar_in_identifiers" => &mut settings.dialect.dollar_in_identifiers,
            "loose_string_term" => &mut settings.dialect.loose_string_term,
            "missing_char_term" => &mut settings.dialect.missing_char_term,
            "c_comments" => &mut settings.dialect.c_comments,
            "string_escapes" => &mut settings.dialect.string_escapes,
            "labels_without_colons" => &mut settings.labels_without_colons,
            "leading_dot_in_identifiers" => &mut settings.leading_dot_in_identifiers,
            "org_per_seg" => &mut settings.org_per_seg,
            "ubiquitous_idents" => &mut settings.macros_hide_mnemonics,
            "force_range" => &mut settings.force_range,
            "bracket_as_indirect" => &mut settings.bracket_as_indirect,
            // These change the meaning of no valid source, so they are always on.
            "addrsize"
            | "dollar_is_pc"
            | "line_continuations"
            | "loose_char_term"
            | "pc_assignment"
            | "underline_in_numbers" => return Ok(()),
            _ => return Err(error(span, "there is no such feature")),
        };
        *flag = is_on;
        Ok(())
    }

    pub(super) fn local_character(&mut self) -> Outcome {
        let Kind::Character(mark @ (b'@' | b'?')) = self.token.kind else {
            return Err(self.expected("'@' or '?'"));
        };
        self.settings.dialect.question_mark_locals = mark == b'?';
        self.advance();
        Ok(())
    }

    pub(super) fn map_character(&mut self) -> Outcome {
        let from = self.constant_in(0..=0xFF)?;
        self.expect(Kind::Comma)?;
        self.settings.character_map[from as usize] = self.constant_in(0..=0xFF)? as u8;
        Ok(())
    }

    pub(super) fn push_character_map(&mut self) -> Outcome {
        self.spend(100);
        let settings = &mut self.settings;
        settings.pushed_maps.push(settings.character_map);
        Ok(())
    }

    pub(super) fn pop_character_map(&mut self) -> Outcome {
        let map = self.settings.pushed_maps.pop();
        self.settings.character_map =
            map.ok_or_else(|| error(self.statement, "no character map was pushed"))?;
        Ok(())
    }
}
