//! Generated text used alone: the shader opens its binding and looks at its own fault record.

use dunnage::layout::Layout;
use dunnage::rules::{Natural, Storage};
use dunnage::wgsl::{Binding, Module, Words, device_bytes};
use dunnage_host::{Access, Kernel, Signature, Slot};

type Data = (Vec<u8>, u32);

/// What `body` leaves in `result`, and its fault in words.
fn evaluate(bytes: &[u8], body: &str) -> (u32, Option<String>) {
    let layout = Layout::of::<Data, Natural>();
    let generated = Module::new()
        .binding(Binding::new("data", &layout).at(1, 5).words(Words::U32))
        .generate()
        .unwrap();
    let source = format!(
        "{generated}
        @group(0) @binding(0) var<storage, read_write> out: array<u32, 4>;
        @compute @workgroup_size(1) fn main() {{
            {body}
            out = array(result, dunnage_fault.site, dunnage_fault.index, dunnage_fault.limit);
            dunnage_fault = DunnageFault();
        }}"
    );
    let signature = Signature::new("alone")
        .slot(Slot::new::<[u32], Storage>("data_words", Access::Input))
        .slot(Slot::new::<[u32; 4], Storage>("out", Access::Output));
    let (gpu, kernel) = (crate::gpu(), Kernel::new(signature).wgsl(source));
    let data = gpu.upload_as::<Storage, _>(&dunnage_tests::words(bytes)).unwrap();
    let mut out = gpu.upload_as::<Storage, _>(&[0u32; 4]).unwrap();
    let mut launch = gpu.launch(&kernel);
    launch.bind("data_words", &data).unwrap().bind("out", &mut out).unwrap();
    launch.items(1).run().unwrap();
    let [result, site, index, limit] = gpu.read(&out).unwrap();
    (result, generated.fault(site).map(|fault| fault.describe(index, limit)))
}

#[test]
fn faults_set_a_private_record_that_the_host_can_put_into_words() {
    let stream = dunnage::to_vec::<Natural>(&(vec![1u8, 2, 3, 4, 5], 9u32)).unwrap();
    let bytes = device_bytes(&Layout::of::<Data, Natural>(), &stream);
    assert_eq!(evaluate(&bytes, "data_open(); let result = data_0(4) + data_1();"), (14, None));
    let out_of_range = "index 5 is out of range for `data.0`, whose length is 5";
    assert_eq!(
        evaluate(&bytes, "data_open(); let result = data_0(5);"),
        (0, Some(out_of_range.into()))
    );

    let (result, unopened) = evaluate(&bytes, "let result = data_1();");
    assert!(result == 0 && unopened.unwrap().contains("its binding was not opened"));
    let (_, short) = evaluate(&bytes[..12], "data_open(); let result = 0u;");
    assert!(short.unwrap().contains("ends at byte 16 and its binding at 12"));
}
