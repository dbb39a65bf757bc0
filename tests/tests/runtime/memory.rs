//! The pool.

use dunnage_host::{Client, Error, Options, Result, UploadPath};
use dunnage_kernels::elementwise;

use crate::clients::{every_client, gpu_paths, open};

#[test]
fn reserved_bytes_level_off_over_10_000_rounds_and_trim_to_zero() {
    for client in every_client() {
        let mut peaks = [0; 2];
        for round in 0..10_000 {
            drop(client.upload(&vec![1u8; 1000 + round % 5 * 700]).unwrap());
            if round % 100 == 99 {
                client.sync().unwrap();
            }
            let peak = &mut peaks[usize::from(round >= 200)];
            *peak = client.memory_stats().reserved_bytes().max(*peak);
        }
        assert_eq!(peaks[1], peaks[0], "{client:?}");
        client.trim();
        assert_eq!(client.memory_stats().reserved_bytes(), 0);
    }
}

#[test]
fn the_pool_keeps_no_more_than_it_is_allowed() {
    let options =
        Options { pool_bytes: 10_000, upload_path: Some(UploadPath::Staged), ..Options::default() };
    let owner = open(&options);
    let (device, queue) = owner.wgpu().unwrap();
    for client in [&Client::from_device_with_options(device, queue, &options).unwrap(), &owner] {
        for round in 0..500u32 {
            let buffer = client.upload(&vec![round; 500 + round as usize]).unwrap();
            assert!(client.memory_stats().pooled_bytes <= 10_000);
            if round % 50 == 0 {
                assert_eq!(client.read::<Vec<u32>>(&buffer).unwrap()[0], round);
            }
        }
    }
}

#[test]
fn a_dropped_buffer_is_not_reused_while_a_launch_may_read_it() -> Result<()> {
    let add = elementwise::add::<u32>();
    for client in gpu_paths() {
        let (input, mut sum) = (client.upload(&vec![21u32; 8])?, client.reserve::<u32>(8)?);
        client.sync()?;
        client.trim();
        let mut launch = client.launch(&add);
        launch.bind("a", &input)?.bind("b", &input)?.bind("sum", &mut sum)?.run()?;
        drop(input);
        let reuses = client.memory_stats().reuses;
        let _other = client.upload(&vec![0u32; 8])?;
        assert_eq!(client.memory_stats().reuses, reuses);
        assert_eq!(client.read::<Vec<u32>>(&sum)?, [42; 8]);
    }
    Ok(())
}

#[test]
fn staging_is_reused() {
    let client = open(&Options { upload_path: Some(UploadPath::Staged), ..Options::default() });
    let mut buffer = client.reserve::<u32>(1000).unwrap();
    let mut allocations = Vec::new();
    for round in 0..5u32 {
        client.write(&mut buffer, &vec![round; 1000]).unwrap();
        assert_eq!(client.read::<Vec<u32>>(&buffer).unwrap(), [round; 1000]);
        allocations.push(client.memory_stats().allocations);
    }
    assert_eq!(allocations, [allocations[0]; 5]);
}

/// A limit on address space holds for a whole process, so the test runs itself again in one of its own.
#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_is_an_error_that_leaves_the_client_usable() {
    use std::process::{self, Command};
    const IS_ALONE: &str = "DUNNAGE_TEST_IS_ALONE";
    if std::env::var_os(IS_ALONE).is_none() {
        let mut again = Command::new(std::env::current_exe().unwrap());
        let output = again.arg("running_out_of_memory").env(IS_ALONE, "1").output().unwrap();
        return assert!(output.status.success(), "{output:?}");
    }
    // A GPU's memory is not the process's. wgpu hears of no failure from OpenGL, and lavapipe 26 takes a
    // failed `mmap` for an address.
    let mut clients = vec![open(&Options::default())];
    clients.retain(|client| {
        let info = client.info();
        info.is_software && info.backend == "vulkan" && info.driver.contains("Mesa 22.")
    });
    clients.push(Client::cpu());
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let used = status.lines().find_map(|line| line.strip_prefix("VmSize:")?.strip_suffix("kB"));
    let limit = (used.unwrap().trim().parse::<u64>().unwrap() << 10) + (512 << 20);
    let limit = [format!("--pid={}", process::id()), format!("--as={limit}")];
    assert!(Command::new("prlimit").args(limit).status().unwrap().success());

    for client in clients {
        let mut kept = client.upload(&vec![7u8]).unwrap();
        let before = client.memory_stats().used_bytes;
        let outcome = client.reserve::<u8>(1 << 30);
        assert!(matches!(outcome, Err(Error::OutOfMemory)), "{client:?}: {outcome:?}");
        assert_eq!(client.memory_stats().used_bytes, before);
        client.extend(&mut kept, "", &[8u8; 999]).unwrap();
        assert_eq!(client.read::<Vec<u8>>(&kept).unwrap()[..2], [7, 8]);
    }
}
