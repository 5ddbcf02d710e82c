//! Random programs on all engines at once, stopped and meddled with at random, must agree in
//! everything at every stop: on plain memory, and on boards with ROM, mirrors and banks.

use crate::bench::{engines, image, machine, run_prepared};
use crate::random_boards::Board;
use crate::random_programs::{self, CODE, DATA, DEVICE, Program};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use sim_core::shadow::Shadow;
use sim_core::{
    Accelerator, Access, Address, BufferHost, Context, Cpu, Detail, Device, Engine, Fault, Limits,
    Line, Observer, Progress, Snapshot, Step, StepKind, Stop, Stretch, System, Watch, Waypoint,
};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const TARGETS: [&str; 6] = [
    "6502",
    "2a03",
    "65c02",
    "jackal",
    "jackal,regs=16,mul,jr,zero=14,one=15",
    "ucode",
];

/// A timer that interrupts until it is touched, and that remembers every access and its cycle. A
/// write brings its next event forward.
struct Timer {
    period: u64,
    due: u64,
    history: u64,
}

impl Timer {
    fn touch(&mut self, what: u32, context: &mut Context) {
        self.history =
            (self.history ^ context.cycle ^ u64::from(what) << 32).wrapping_mul(0x100_0000_01B3);
        context.drive(Line::Irq, false, context.cycle + 1);
    }
}

impl Device for Timer {
    fn read(&mut self, offset: Address, _: Access, context: &mut Context) -> u32 {
        self.touch(offset, context);
        self.peek(offset, context.cycle)
    }

    fn write(&mut self, _: Address, value: u32, context: &mut Context) {
        self.touch(!value, context);
        self.due = self.due.min(context.cycle + 20 + u64::from(value % 256));
    }

    fn peek(&self, _: Address, _: u64) -> u32 {
        (self.history >> 56) as u32
    }

    fn next_event(&self) -> Option<u64> {
        Some(self.due)
    }

    fn event(&mut self, context: &mut Context) {
        context.drive(
            Line::Irq,
            !(self.due / self.period).is_multiple_of(2),
            context.cycle,
        );
        self.due += self.period;
    }

    fn may_assert(&self, line: Line) -> bool {
        line == Line::Irq
    }

    fn save(&self) -> Vec<u64> {
        vec![self.due, self.history]
    }

    fn restore(&mut self, state: &[u64]) {
        (self.due, self.history) = (state[0], state[1]);
    }
}

/// Counts the cycles that compiled code runs, to show that the test reaches it.
struct Metered(Box<dyn Accelerator>, Arc<AtomicU64>);

impl Accelerator for Metered {
    fn advance(&mut self, stretch: Stretch) -> Progress {
        let start = stretch.core.cycles;
        let progress = self.0.advance(Stretch {
            core: stretch.core,
            ..stretch
        });
        self.1.fetch_add(stretch.core.cycles - start, Relaxed);
        progress
    }
}

/// Runs a machine on the memory checker's engine, and finds no fault with anything.
struct Lenient(Shadow);

impl Observer for Lenient {
    fn observe(&mut self, _: &Step) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    fn shadow(&mut self) -> Option<&mut Shadow> {
        Some(&mut self.0)
    }
}

/// Lists each instruction with its index, in whichever detail it is told of them.
struct Route(Arc<dyn Cpu>, Detail, Vec<(u64, Waypoint)>);

impl Observer for Route {
    fn observe(&mut self, step: &Step) -> ControlFlow<()> {
        if step.kind == StepKind::Instruction {
            let mut waypoint = Waypoint {
                cycle: step.before.cycles,
                pc: step.before.pc,
                cells: step.cells,
                ..Waypoint::default()
            };
            self.0
                .read_registers(&step.before.file, &mut waypoint.registers);
            self.2.push((step.before.instructions, waypoint));
        }
        ControlFlow::Continue(())
    }

    fn detail(&self) -> Detail {
        self.1
    }

    fn survey(&mut self, index: u64, waypoints: &[Waypoint]) -> ControlFlow<()> {
        self.2.extend((index..).zip(waypoints.iter().copied()));
        ControlFlow::Continue(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Memory {
    Plain,
    Board,
}

const SHADOWED: &str = "shadowed interpreter";

struct Trial {
    random: SmallRng,
    program: Program,
    machines: Vec<(&'static str, System, BufferHost)>,
    lenient: Lenient,
    saved: Option<Snapshot>,
}

impl Trial {
    fn new(target: &str, memory: Memory, seed: u64, compiled_cycles: &Arc<AtomicU64>) -> Self {
        let mut random = SmallRng::seed_from_u64(seed);
        let program = random_programs::program(target, &mut random);
        let period = random
            .random_bool(0.5)
            .then(|| random.random_range(200..20_000));
        let board = (memory == Memory::Board).then(|| Board::new(target, &program, &mut random));
        let set_up = |(name, engine)| {
            let engine = match engine {
                Engine::Accelerated(jit) => {
                    Engine::Accelerated(Box::new(Metered(jit, compiled_cycles.clone())))
                }
                engine => engine,
            };
            let mut system = machine(target, engine);
            if let Some(period) = period {
                let timer = Timer {
                    period,
                    due: period,
                    history: 0,
                };
                system.attach(DEVICE..=DEVICE + 1, Box::new(timer)).unwrap();
            }
            board.iter().for_each(|board| board.install(&mut system));
            system.boot(&program.image);
            (
                name,
                system,
                BufferHost {
                    input: b"input".to_vec().into(),
                    output: Vec::new(),
                },
            )
        };
        let shadowed = board.is_some().then_some((SHADOWED, Engine::Interpreter));
        let machines: Vec<_> = engines().into_iter().chain(shadowed).map(set_up).collect();
        Self {
            lenient: Lenient(Shadow::new(machines[0].1.memory())),
            random,
            program,
            machines,
            saved: None,
        }
    }

    fn on_all(&mut self, action: impl Fn(&mut System)) {
        self.machines
            .iter_mut()
            .for_each(|(_, system, _)| action(system));
    }

    /// Runs to a random limit, and gives the cycles run or the first difference.
    fn run(&mut self) -> Result<u64, String> {
        let start = self.machines[0].1.core().clone();
        let longest = *[10, 500, 20_000].choose(&mut self.random).unwrap();
        let length = self.random.random_range(1..=longest);
        let limits = match self.random.random() {
            true => Limits::cycles(start.cycles + 3 * length),
            false => Limits {
                cycles: start.cycles + 100_000,
                instructions: start.instructions + length,
            },
        };
        let stops: Vec<_> = self
            .machines
            .iter_mut()
            .map(|(name, system, host)| match *name {
                SHADOWED => system.run_observed(limits, host, &mut self.lenient),
                _ => system.run(limits, host),
            })
            .collect();

        let (_, first, first_host) = &self.machines[0];
        for ((name, system, host), stop) in self.machines.iter().zip(&stops).skip(1) {
            let view = |system: &System| (system.core().clone(), system.watch_hits().to_vec());
            if (stop, view(system), host) != (&stops[0], view(first), first_host) {
                return Err(format!(
                    "the {name} has {stop:?} {:?}\nnot {:?} {:?}",
                    view(system),
                    stops[0],
                    view(first)
                ));
            }
        }
        let cycles = first.cycles() - start.cycles;
        if matches!(stops[0], Stop::Exit(_) | Stop::Stuck | Stop::Fault(_)) {
            self.restart();
        }
        Ok(cycles)
    }

    fn compare_memory_and_devices(&self) -> Result<(), String> {
        let first = self.machines[0].1.snapshot(None);
        let differing = self
            .machines
            .iter()
            .find(|(_, system, _)| system.snapshot(Some(&first)) != first);
        differing.map_or(Ok(()), |(name, ..)| {
            Err(format!("the {name}'s snapshot differs"))
        })
    }

    fn restart(&mut self) {
        let (image, start) = (self.program.image.clone(), self.instruction());
        let initial = System::new(self.machines[0].1.cpu().clone());
        self.on_all(|system| {
            system.load(&image);
            (1..system.cpu().registers().len())
                .for_each(|index| system.set_register(index, initial.register(index)));
            system.set_register(0, start);
        });
    }

    fn instruction(&mut self) -> Address {
        *self.program.starts.choose(&mut self.random).unwrap()
    }

    /// Does something that a debugger might.
    fn meddle(&mut self) {
        let now = self.machines[0].1.cycles();
        let (code, value, soon) = (
            self.instruction(),
            self.random.random(),
            now + self.random.random_range(0..3000),
        );
        let data = [0, 0x1F0, DATA, 0xC0000].choose(&mut self.random).unwrap()
            + self.random.random_range(0..16);
        let watch = *[Watch::Reads, Watch::Writes, Watch::Both]
            .choose(&mut self.random)
            .unwrap();
        let pulse = |line, length| {
            move |system: &mut System| {
                system.drive(line, true, soon);
                system.drive(line, false, soon + length);
            }
        };
        match self.random.random_range(0..24) {
            0 => self.on_all(|system| system.set_breakpoint(code, true)),
            1 => self.on_all(|system| system.set_watch(data..=data + 1, watch, true)),
            2..6 => self.on_all(|system| {
                (CODE..CODE + 0x200).for_each(|address| system.set_breakpoint(address, false));
                system.set_watch(0..=Address::MAX, Watch::Both, false);
            }),
            6 => self.on_all(pulse(Line::Nmi, u64::from(value % 4) + 1)),
            7 => self.on_all(pulse(Line::Irq, u64::from(value % 4000) + 1)),
            8 => self.on_all(|system| system.poke(data, value)),
            9 => self.on_all(|system| system.set_register(1 + value as usize % 3, value >> 8)),
            10 => self.saved = Some(self.machines[0].1.snapshot(None)),
            11 => self
                .saved
                .clone()
                .into_iter()
                .for_each(|saved| self.on_all(|system| system.restore(&saved))),
            12..16 => self.on_all(|system| {
                let windows = 0..system.memory().banks().len();
                windows.for_each(|window| system.select_bank(window, value >> window));
            }),
            _ => {}
        }
    }
}

fn check(memory: Memory, seeds: std::ops::Range<u64>) {
    for target in TARGETS {
        let (mut cycles, compiled_cycles) = (0, Arc::default());
        for seed in seeds.clone() {
            let mut trial = Trial::new(target, memory, seed, &compiled_cycles);
            for round in 0..40 {
                let mut outcome = trial.run().map(|run| cycles += run);
                if round % 8 == 7 {
                    outcome = outcome.and_then(|()| trial.compare_memory_and_devices());
                }
                outcome.unwrap_or_else(|difference| {
                    panic!("{target}, {memory:?}, seed {seed}, round {round}: {difference}")
                });
                trial.meddle();
            }
        }
        let has_jit = engines().len() > 2;
        let compiled_cycles = compiled_cycles.load(Relaxed);
        assert!(
            !has_jit || compiled_cycles > cycles / 4,
            "{target}: {compiled_cycles} of twice {cycles}"
        );
    }
}

#[test]
fn the_engines_agree_on_random_programs() {
    check(Memory::Plain, 0..15);
}

#[test]
fn the_engines_agree_on_random_boards() {
    check(Memory::Board, 0..10);
}

#[test]
fn waypoints_tell_what_steps_do() {
    for (target, seed) in TARGETS
        .into_iter()
        .flat_map(|it| (0..8).map(move |seed| (it, seed)))
    {
        let memory = [Memory::Plain, Memory::Board][seed as usize % 2];
        let mut trial = Trial::new(target, memory, seed, &Arc::default());
        trial.machines.truncate(2);
        for round in 0..40 {
            let length = trial.random.random_range(1..3000);
            let [stepped, surveyed] =
                [(0, Detail::Steps), (1, Detail::Waypoints)].map(|(machine, detail)| {
                    let (_, system, host) = &mut trial.machines[machine];
                    let mut route = Route(system.cpu().clone(), detail, Vec::new());
                    let stop = system.run_observed(
                        Limits::cycles(system.cycles() + length),
                        host,
                        &mut route,
                    );
                    (stop, system.core().clone(), route.2)
                });
            assert!(stepped == surveyed, "{target}, seed {seed}, round {round}");
            if matches!(stepped.0, Stop::Exit(_) | Stop::Stuck | Stop::Fault(_)) {
                trial.restart();
            }
            trial.meddle();
        }
        trial.compare_memory_and_devices().unwrap();
    }
}

#[test]
fn a_cell_that_is_blank_again_holds_no_program() {
    const START: Address = 0x40;
    for (name, engine) in engines() {
        let mut system = machine("jackal", engine);
        let blank = system.snapshot(None);
        system.poke(START, 0);
        for end in [START + 1, START] {
            system.set_register(0, START);
            let stop = system.run(Limits::cycles(1000), &mut BufferHost::default());
            assert_eq!(
                (stop, system.pc()),
                (Fault::NoProgram.into(), end),
                "{name}"
            );
            system.restore(&blank);
        }
    }
}

#[test]
fn a_pointer_that_creeps_up_on_a_device_meets_it_in_time() {
    let (load_y, keep_y) = (0xA0, 0xC0);
    let (load, store) = (0xB1, 0x91);
    for (first, offset, access) in [
        (load_y, 0, load),
        (load_y, 5, load),
        (load_y, 5, store),
        (load_y, 0xFF, load),
        (keep_y, 0, load),
        (keep_y, 0, store),
    ] {
        // LDY #offset; LDA (0),Y; INY; BNE to the start; INC 0; BNE to the start;
        // INC 1; LDX 1; CPX #$31; BNE to the start; BRK. With a fixed Y, the first BNE goes on.
        let again = if first == keep_y { 0xF9 } else { 0 };
        let code = [
            first, offset, access, 0, 0xC8, 0xD0, again, 0xE6, 0, 0xD0, 0xF5, 0xE6, 1, 0xA6, 1,
            0xE0, 0x31, 0xD0, 0xED, 0,
        ];
        let image = image(&[(CODE, &code), (0, &[0, 0x2C])]);
        let outcome = run_prepared("6502", &image, |system, _| {
            let (period, due, history) = (1 << 40, 1 << 40, 0);
            let timer = Box::new(Timer {
                period,
                due,
                history,
            });
            system.attach(DEVICE..=DEVICE + 1, timer).unwrap();
        });
        assert_eq!(outcome.register("X"), 0x31);
    }
}

/// `SEEDS=FIRST..END` chooses other programs, or more.
#[test]
#[ignore = "slow"]
fn the_engines_agree_on_many_random_programs() {
    let seeds = std::env::var("SEEDS").unwrap_or("15..200".into());
    let (first, end) = seeds.split_once("..").unwrap();
    for memory in [Memory::Board, Memory::Plain] {
        check(memory, first.parse().unwrap()..end.parse().unwrap());
    }
}
