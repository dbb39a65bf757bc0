//! Traces a baked job in place from flash, and writes a report to the host's standard output.
#![no_std]
#![no_main]

#[path = "../messages.rs"]
mod messages;

use core::error::Error;
use core::fmt::Write;
use core::hint::black_box;

use cortex_m_semihosting::{debug, heprintln, hio};
use dunnage::container::{self, Container};
use dunnage::rules::Natural;
use dunnage::{Serialiser, view};
use dunnage_kernels::bvh::{self, Tracer};
use messages::{Job, Report};

static JOB: &[u8] = dunnage::include_aligned!(env!("DUNNAGE_JOB"));

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut report = Report::default();
    trace(&mut report);
    refuse(&mut report);

    let mut stream = heapless::Vec::<u8, 4608>::new();
    Serialiser::<16>::over(&mut stream).write(&report).unwrap();
    hio::hstdout().unwrap().write_all(&stream).unwrap();
    exit(debug::EXIT_SUCCESS)
}

fn trace(report: &mut Report) {
    let container = Container::open(black_box(JOB)).unwrap_or_else(|error| fail(&error));
    let job = container.view::<Natural, Job<'_>>().unwrap_or_else(|error| fail(&error));
    let rays = job.rays.as_slice().unwrap_or_else(|error| fail(&error));
    report.rays_address = rays.as_ptr().addr() as u32;
    for tree in job.trees {
        let tracer = Tracer::new(tree).unwrap_or_else(|error| fail(&error));
        report.hits.extend(rays.iter().map(|ray| tracer.closest(ray)));
    }
}

/// The counts here are chosen to wrap to small sizes in a 32-bit `usize`.
fn refuse(report: &mut Report) {
    const TIMES_8_WRAPS: &[u8] = &[1, 0, 0, 0x20, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    const TIMES_4_WRAPS: &[u8] = &[1, 0, 0, 0x40, 4, 0, 0, 0, 0, 0, 0, 0];
    const END_WRAPS: &[u8] = &[2, 0, 0, 0, 0xFF, 0xFF, 0xFF, 0xFF, 4, 0, 0, 0, 0, 0, 0, 0];
    let mut note = |error: &dyn Error| {
        let mut text = heapless::String::new();
        write!(text, "{error}").unwrap();
        report.refusals.push(text).unwrap();
    };
    note(&view::<Natural, &[u64]>(black_box(TIMES_8_WRAPS)).unwrap_err());
    note(&view::<Natural, &[&str]>(black_box(TIMES_4_WRAPS)).unwrap_err());
    note(&view::<Natural, &[&str]>(black_box(END_WRAPS)).unwrap_err());

    // The job's header alone, with a stream length that would wrap to nothing, and then with none.
    let mut header: [u8; 48] = *JOB.first_chunk().unwrap();
    header[24..40].copy_from_slice(&[0, 0, 0, 0, 1, 0, 0, 0, 48, 0, 0, 0, 0, 0, 0, 0]);
    note(&Container::open(&header).unwrap_err());
    header[28] = 0;
    note(&Container::open(&header).unwrap_err());
    note(&Container::open(JOB).unwrap().view::<Natural, u32>().unwrap_err());
}

const _: () = {
    const fn can_be_logged<T: defmt::Format + Error>() {}
    can_be_logged::<dunnage::Error>();
    can_be_logged::<container::Error>();
    can_be_logged::<bvh::Error>();
};

fn fail(message: &dyn core::fmt::Display) -> ! {
    heprintln!("{}", message);
    exit(debug::EXIT_FAILURE)
}

fn exit(status: debug::ExitStatus) -> ! {
    loop {
        debug::exit(status);
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    fail(info)
}

#[cortex_m_rt::exception]
unsafe fn HardFault(_: &cortex_m_rt::ExceptionFrame) -> ! {
    fail(&"hard fault")
}
