//! Putting together the machine that an image expects.

use crate::ports::{self, Ports};
use crate::{engine, sim65, stray_break};
use sim_core::{Address, AttachError, Cpu, Image, Platform, System};
use std::sync::Arc;

/// Our toolchain marks its 6502 images with these bytes, and then a version.
const SIGNATURE: &[u8] = b"retrosim";
const SIGNATURE_ADDRESS: Address = 0xFFE0;
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BootError {
    #[error("the image is for a 6502, and cannot run on {0}")]
    Needs6502(String),
    #[error("the image has version {0} of retrosim's ports, not {VERSION}; build it again")]
    Version(u32),
    #[error(transparent)]
    Attach(#[from] AttachError),
}

/// A machine at the image's first instruction, on the fastest engine, with the host services
/// that the image's format or signature calls for.
pub fn boot(cpu: Arc<dyn Cpu>, image: &Image) -> Result<System, BootError> {
    let is_6502 = cpu.name().parse::<cpu6502::Variant>().is_ok();
    let mut system = System::new(cpu);
    match image.platform {
        Platform::Bare => match signed_version(image).filter(|_| is_6502) {
            Some(VERSION) => system.attach(ports::ADDRESSES, Box::new(Ports::ours()))?,
            Some(version) => return Err(BootError::Version(version)),
            None => {}
        },
        _ if !is_6502 => return Err(BootError::Needs6502(system.cpu().name())),
        Platform::LlvmMos => system.attach(ports::ADDRESSES, Box::new(Ports::llvm_mos()))?,
        Platform::Sim65 { stack_pointer } => sim65::install(&mut system, image, stack_pointer)?,
    }
    system.boot(image);
    if image.platform != Platform::Bare {
        stray_break::catch_stray_breaks(&mut system);
    } else if is_6502 && expects_ports(image) {
        stray_break::catch(&mut system);
    }
    system.set_engine(engine::fastest_engine());
    Ok(system)
}

/// Whether our toolchain built the image for the simulator's own ports.
pub fn expects_ports(image: &Image) -> bool {
    signed_version(image).is_some()
}

fn signed_version(image: &Image) -> Option<u32> {
    let mut cells = (SIGNATURE_ADDRESS..).map(|address| image.get(address));
    let is_signed = SIGNATURE
        .iter()
        .all(|&byte| cells.next() == Some(Some(byte.into())));
    cells.next().flatten().filter(|_| is_signed)
}
