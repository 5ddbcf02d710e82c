//! The session: one program, its history, and the commands that act on them.
//!
//! The machine that users see is the `player`. Questions about the past go to a second one, the
//! `scout`, so that asking disturbs nothing.

mod aside;
mod backward;
mod call;
mod complete;
mod disassembly;
mod edit;
mod execute;
mod forward;
mod frames;
mod gathering;
mod heat;
mod inspect;
mod leg;
mod locations;
mod monitor;
mod pacing;
mod restart;
mod setup;
mod snapshot_file;
mod source_text;
mod stopping;
mod strings;
pub mod sweep;
mod trace;
mod travel;
mod views;
mod who;

pub use heat::Heat;
pub use monitor::{Activity, Monitor, Unattended};
pub use restart::Origin;
pub use setup::{Build, Program, Rebuild, Settings};
pub use source_text::SourceText;

use crate::breakpoints::Breakpoints;
use crate::calls::Stack;
use crate::expression::add_standard_types;
use crate::history::{Auditor, History, Journal, Player, Scout, Search};
use crate::view::{Cycle, Reason, Value};
use crate::{CallTracker, Command, Error, Expression, Reply, Result};
use sim_core::{Address, Core, DebugInfo};
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The least time between two pulses.
const PULSE_PERIOD: Duration = Duration::from_millis(10);

pub struct Session {
    settings: Settings,
    breakpoints: Breakpoints,
    displays: BTreeMap<u32, Expression>,
    shows_heat: bool,
    last_pulse: Cell<Instant>,

    debug: Arc<DebugInfo>,
    /// Each source file's text, read when first shown.
    sources: Vec<OnceCell<Option<source_text::SourceText>>>,
    /// Tells this program's snapshot files from another's.
    fingerprint: u32,
    build: Option<Box<dyn Build>>,
    /// And from those of the same program on another board.
    board: String,
    /// The files of the program and the scripts.
    inputs: Vec<PathBuf>,
    /// For an optimised program, the functions that are as they were declared.
    kept: Option<Vec<String>>,
    /// One that knows of no call, to be copied.
    tracker: CallTracker,
    history: History,
    player: Player,
    scout: RefCell<Scout>,
    auditor: Option<Auditor>,
    /// The last call stack that was worked out, from which the next borrows its outer frames.
    known_stack: RefCell<Rc<Stack>>,

    reason: Reason,
    /// Where the checker last stopped a move.
    finding_cycle: u64,
    /// The CPU and the cycle at the stop before this one.
    previous: (Core, u64),
    /// What the last `call` or `finish` returned.
    result: Option<i64>,
    /// The cycles of the last `call`.
    elapsed: Option<u64>,
    /// Something that the next reply should tell.
    note: Option<String>,
    scene: Scene,
}

/// What is known of the present moment, and forgotten on leaving it.
#[derive(Clone, Default)]
struct Scene {
    /// How many cycles of the next instruction have passed.
    ticks: u64,
    bus: Option<Vec<Cycle>>,
    stack: Option<Rc<Stack>>,
    /// A frame other than the innermost, and its number.
    selected: Option<(usize, frames::Row)>,
    /// The cycle of the last write to each cell that was written lately.
    recent_writes: Option<BTreeMap<Address, u64>>,
    /// The result of the call that has just returned.
    returned: Option<Value>,
    heat: Option<Heat>,
}

impl Session {
    /// A session that is stopped before the program's first instruction.
    pub fn new(program: Program, settings: Settings) -> Self {
        let Program {
            mut debug,
            systems: [system, spare],
            kept,
            auditor,
            board,
            mut inputs,
            build,
        } = program;
        inputs.extend_from_slice(&settings.scripts);
        add_standard_types(&mut debug, system.memory().shape());
        let debug = Arc::new(debug);
        let player = Player::new(system);
        let journal = Journal::new(settings.host.arguments().to_vec());
        Self {
            breakpoints: Breakpoints::default(),
            displays: BTreeMap::new(),
            shows_heat: false,
            last_pulse: Cell::new(Instant::now()),
            sources: vec![OnceCell::new(); debug.files.len()],
            tracker: CallTracker::new(&player.system, debug.clone()),
            debug,
            fingerprint: snapshot_file::fingerprint(&player.system),
            build,
            board,
            inputs,
            history: History::new(&player, journal, settings.history_bytes),
            scout: RefCell::new(Scout::new(spare)),
            auditor,
            known_stack: RefCell::default(),
            reason: Reason::Start,
            finding_cycle: 0,
            previous: (player.system.core().clone(), player.system.cycles()),
            result: None,
            elapsed: None,
            note: None,
            kept,
            scene: Scene::default(),
            player,
            settings,
        }
    }

    /// Parses and executes one command, with nobody watching.
    pub fn run(&mut self, line: &str) -> Result<Reply> {
        self.execute(&line.parse::<Command>()?, &mut Unattended)
    }

    /// Lets the monitor have its turn, if that is due.
    fn pulse(&self, monitor: &mut dyn Monitor, activity: Activity) -> Result<()> {
        if self.last_pulse.get().elapsed() < PULSE_PERIOD {
            return Ok(());
        }
        let flow = monitor.pulse(self, activity);
        self.last_pulse.set(Instant::now());
        flow.continue_value().ok_or(Error::Interrupted)
    }

    /// Sends the scout into the history.
    fn search<T>(
        &self,
        monitor: &mut dyn Monitor,
        question: impl FnOnce(&mut Search) -> Result<T>,
    ) -> Result<T> {
        question(&mut Search {
            scout: &mut self.scout.borrow_mut(),
            history: &self.history,
            pulse: &mut |cycle| self.pulse(monitor, Activity::Searching(cycle)),
        })
    }
}
