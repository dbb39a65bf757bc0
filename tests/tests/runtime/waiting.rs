//! Async forms, threads that wait, and a device that goes away.

use std::pin::pin;
use std::sync::mpsc;
use std::task::{Context, Waker};
use std::time::Duration;

use dunnage_host::{Client, Error, Kernel, Options, Signature};
use dunnage_kernels::elementwise;

use crate::clients::{every_client, gpu_paths};

/// Also pins that the futures can move between an executor's threads.
fn run<T>(future: impl Future<Output = T> + Send) -> T {
    pollster::block_on(future)
}

#[test]
fn every_call_that_waits_has_an_async_form() {
    assert!(!run(Client::adapters_async()).is_empty());
    let opened = run(Client::with_options_async(&Options::default())).unwrap();
    let add = elementwise::add::<u32>();
    for client in every_client().into_iter().chain([opened]) {
        let (input, mut sum) =
            (client.upload(&vec![1u32, 2]).unwrap(), client.reserve::<u32>(2).unwrap());
        let mut launch = client.launch(&add);
        launch.bind("a", &input).unwrap().bind("b", &input).unwrap().bind("sum", &mut sum).unwrap();
        run(launch.run_async()).unwrap();
        run(launch.time_async(2)).unwrap();
        run(client.sync_async()).unwrap();
        assert_eq!(run(client.read_async::<Vec<u32>>(&sum)).unwrap(), [2, 4]);
        assert_eq!(run(client.read_bytes_async(&sum)).unwrap().len(), 12);
        assert_eq!(run(client.view_async(&mut sum)).unwrap().get().unwrap().get(1), Some(4));
    }
}

#[test]
fn a_read_that_is_abandoned_leaves_the_buffer_usable() {
    for client in gpu_paths() {
        let mut buffer = client.upload(&vec![1u32; 1000]).unwrap();
        for round in 0..20u32 {
            _ = pin!(client.view_async(&mut buffer)).poll(&mut Context::from_waker(Waker::noop()));
            client.write(&mut buffer, &vec![round; 1000]).unwrap();
            assert_eq!(client.read::<Vec<u32>>(&buffer).unwrap(), [round; 1000]);
        }
    }
}

#[test]
fn while_one_thread_waits_for_a_read_another_still_submits() {
    gpu_paths().iter().for_each(submit_during_a_read);
}

fn submit_during_a_read(client: &Client) {
    let buffer = &client.upload(&vec![7u32]).unwrap();
    let queue = client.wgpu().unwrap().1.clone();
    // This empties the queue and pools the staging, so the next read starts with its submission.
    client.read::<Vec<u32>>(buffer).unwrap();
    let (waiting, is_waiting) = mpsc::channel();
    let (release, released) = mpsc::channel();
    let hold = move || {
        waiting.send(()).unwrap();
        released.recv_timeout(Duration::from_secs(30)).expect("the other thread was held up");
    };
    // The reader's submission runs the first callback. Its wait runs the second, which keeps it there.
    queue.clone().on_submitted_work_done(move || queue.on_submitted_work_done(hold));
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| client.read::<Vec<u32>>(buffer).unwrap());
        is_waiting.recv().unwrap();
        let (add, mut sum) = (elementwise::add::<u32>(), client.reserve::<u32>(1).unwrap());
        let mut launch = client.launch(&add);
        launch.bind("a", buffer).unwrap().bind("b", buffer).unwrap();
        launch.bind("sum", &mut sum).unwrap().run().unwrap();
        assert_eq!(client.read::<Vec<u32>>(&sum).unwrap(), [14]);
        assert!(!reader.is_finished());
        release.send(()).unwrap();
        assert_eq!(reader.join().unwrap(), [7]);
    });
}

#[test]
fn every_call_on_a_lost_device_is_an_error() {
    type Buffer = dunnage_host::Buffer<dunnage::Array<u32>>;
    type Call = fn(&Client, &mut Buffer) -> Result<(), Error>;
    let calls: [Call; 8] = [
        |client, _| client.sync(),
        |client, _| run(client.sync_async()),
        |client, _| client.upload(&vec![1u32]).map(drop),
        |client, buffer| client.write(buffer, &vec![1u32]),
        |client, buffer| client.update(buffer, |update| update.set("[0]", &1u32)),
        |client, buffer| client.read::<Vec<u32>>(buffer).map(drop),
        |client, buffer| client.view(buffer).map(drop),
        |client, buffer| {
            let (add, mut sum) = (elementwise::add::<u32>(), client.duplicate(buffer)?);
            client
                .launch(&add)
                .bind("a", &*buffer)?
                .bind("b", &*buffer)?
                .bind("sum", &mut sum)?
                .run()?;
            client.flush()
        },
    ];
    for first in 0..calls.len() {
        for client in gpu_paths() {
            let mut buffer = client.upload(&vec![5u32]).unwrap();
            client.wgpu().unwrap().0.destroy();
            for call in calls.iter().cycle().skip(first).take(calls.len()) {
                let outcome = call(&client, &mut buffer);
                assert!(
                    matches!(outcome, Err(Error::DeviceLost)),
                    "from call {first}: {outcome:?}"
                );
            }
        }
    }
}

#[test]
fn a_panic_in_the_callers_callback_is_not_taken_for_a_lost_device() {
    let client = crate::clients::gpu();
    let queue = client.wgpu().unwrap().1.clone();
    client.sync().unwrap();
    let fail = || panic!("the caller's own");
    queue.clone().on_submitted_work_done(move || queue.on_submitted_work_done(fail));
    let outcome = client.sync();
    assert!(matches!(&outcome, Err(Error::Device(cause)) if cause.contains("the caller's own")));
    client.sync().unwrap();
}

#[test]
fn a_callback_that_uses_the_client_gets_an_error_and_not_a_deadlock() {
    for client in gpu_paths() {
        let (inner, (sender, outcomes)) = (client.clone(), mpsc::channel());
        let mut buffer = client.upload(&vec![1u32]).unwrap();
        let queue = client.wgpu().unwrap().1;
        client.sync().unwrap();
        // The queue has finished its work, so this runs inside the next submission.
        queue.on_submitted_work_done(move || {
            let written = inner.update(&mut buffer, |update| update.set("[0]", &2u32));
            let refused = [inner.flush(), inner.sync(), inner.upload(&1u32).map(drop)];
            sender.send((refused, written.is_ok(), buffer, inner.launch_stats())).unwrap();
        });
        client.sync().unwrap();
        let (refused, is_written, buffer, stats) = outcomes.try_recv().unwrap();
        assert!(refused.iter().all(|outcome| matches!(outcome, Err(Error::InCallback))));
        assert_eq!(stats, client.launch_stats());
        assert_eq!(client.read::<Vec<u32>>(&buffer).unwrap(), [1 + u32::from(is_written)]);
    }
}

#[test]
fn a_callback_that_runs_during_a_wait_is_refused_too() {
    let slow = Kernel::new(Signature::new("slow").output::<[u32]>("out")).wgsl(
        "fn main(i: u32) { var x = i; for (var n = 0; n < 500; n++) { x = x * x + 1u; } out_set(i, x); }",
    );
    let client = crate::clients::gpu();
    let mut out = client.reserve::<u32>(1 << 17).unwrap();
    for is_blocking in [true, false] {
        let (inner, (sender, outcome)) = (client.clone(), mpsc::channel());
        let callback = move || sender.send(inner.flush()).unwrap();
        let work = || {
            client.launch(&slow).bind("out", &mut out)?.run()?;
            client.record(|encoder| encoder.on_submitted_work_done(callback))?;
            if is_blocking { client.sync() } else { run(client.sync_async()) }
        };
        client.batch(work).unwrap();
        assert!(matches!(outcome.try_recv(), Ok(Err(Error::InCallback))));
    }
}
