//! A library as a container and as text.

use dunnage::container::{self, Container};
use dunnage::{DeviceData, rules::Natural};
use dunnage_host::tuning::{Hardware, Library, Problem, Row, Scope};
use dunnage_kernels::gemm::{self, Product};

use crate::script::assert_says;

const TEXT: &str = include_str!("../../data/v1/library.txt");
const CONTAINER: &[u8] = include_bytes!("../../data/v1/library.dunnage");

fn rows(library: &Library) -> Vec<Row> {
    library.rows().collect()
}

#[test]
fn version_1_opens_in_both_forms_and_still_fits_the_matrix_product() {
    let (stored, written) = (Library::open(CONTAINER).unwrap(), Library::open(TEXT).unwrap());
    assert_eq!(rows(&stored), rows(&written));
    assert_eq!(stored.to_string(), TEXT.replace('\r', ""));
    assert_eq!(stored.as_bytes().as_ptr(), CONTAINER.as_ptr());

    let hardware = Hardware {
        name: "Example GPU".into(),
        backend: "vulkan".into(),
        vendor_id: 4098,
        group_invocations: 256,
        ..Hardware::default()
    };
    let problem = Problem::new(&gemm::kernel(), Product::new(200, 200, 200).dims()).unwrap();
    let row = stored.find(&hardware, &problem).unwrap().row;
    assert_eq!(
        (&*row.variant, row.sizes, row.nanoseconds),
        ("staged_8x8", vec![256, 256, 256, 1], 15200.5)
    );
}

#[test]
fn a_container_is_used_at_an_odd_address() {
    struct Shifted(Vec<u8>);
    impl AsRef<[u8]> for Shifted {
        fn as_ref(&self) -> &[u8] {
            &self.0[1..]
        }
    }
    let shifted = Library::open(Shifted([&[0], CONTAINER].concat())).unwrap();
    assert_eq!(rows(&shifted), rows(&TEXT.parse().unwrap()));
}

#[test]
fn text_reads_alike_however_it_was_saved() {
    let clean = rows(&TEXT.parse().unwrap());
    let saved = [
        format!("\u{feff}{}", TEXT.replace('\n', "\r\n")),
        format!("# Notes\n\n{}", TEXT.replace('\n', " \t# a remark\n\n  ")),
        TEXT.replace("  ", "\t").trim_end().into(),
    ];
    saved.iter().for_each(|text| assert_eq!(rows(&text.parse().unwrap()), clean));
}

#[test]
fn any_name_survives_the_text_form() {
    for name in
        ["", "7", "two words", "# \"q\" \\", "line\nbreak\r\u{1b}[2J", "kernel", "é\u{a0}\u{feff}"]
    {
        let scope = Scope { axes: vec![name.into()], ..Scope::any(name) };
        let row =
            Row { scope: scope.into(), sizes: vec![0], variant: name.into(), nanoseconds: 0.1 };
        let text = Library::from_rows([row.clone()]).unwrap().to_string();
        dunnage_tests::hostile::assert_is_text(&text);
        assert_eq!(rows(&text.parse().unwrap()), [row]);
    }
}

#[test]
fn a_mistake_in_the_text_is_named_with_its_line() {
    for (line, cause) in [
        ("1 2 a", "a row has 2 sizes, a variant and a time"),
        ("1 2.5 a 3", "\"2.5\" is not a whole number"),
        ("1 4294967296 a 3", "from 0 to 4294967295"),
        ("1 2 a 1,5", "\"1,5\" is not a time"),
        ("1 2 a -1", "is not a time"),
        ("1 2 a NaN", "is not a time"),
        ("1 2 \"a 3", "a quote is not closed"),
        ("when m%4==0", "with the spaces"),
        ("when m == \"4\"", "m is a size, not text"),
        ("device vendor == 1", "no property vendor; it has name, backend"),
        ("device backend == vulkan", "text goes in quotes"),
        ("device name >= 3", "name is text"),
        ("sizes k", "one `sizes` line"),
        ("types xyz", "hexadecimal"),
        ("kernal k", "not with \"kernal\""),
        ("dunnage-library 2", "update dunnage"),
        (&format!("kernel {}", "k".repeat(257)), "past the limit of 256"),
    ] {
        let error = format!("dunnage-library 1\nkernel k\nsizes m n\n{line}")
            .parse::<Library>()
            .unwrap_err();
        assert_says(error, &["line 4: ", cause]);
    }
    let error = |text: &'static [u8]| Library::open(text).unwrap_err();
    assert_says(error(b""), &["line 1", "must start with `dunnage-library 1`"]);
    assert_says(error(b"\xff\xfed\0"), &["line 1", "not UTF-8"]);
    assert_says(
        error(b"dunnage-library 1\n1 a 1"),
        &["line 2", "a `kernel` line must come before"],
    );
    assert_says(
        error(b"dunnage-library 1\nkernel k\nfallback a\nwhen m == 1"),
        &["line 4", "comes after rows"],
    );
}

#[test]
fn every_cut_and_every_changed_byte_of_a_container_is_an_error() {
    for at in 0..CONTAINER.len() {
        let mut changed = CONTAINER.to_vec();
        changed[at] ^= 0x10;
        assert!(
            Library::open(changed).is_err() && Library::open(&CONTAINER[..at]).is_err(),
            "byte {at}"
        );
    }
    let other = container::to_vec::<Natural>(&7u32).unwrap();
    assert_says(Library::open(other).unwrap_err(), &["holds another type"]);
}

/// The type that `docs/tuning.md` gives.
#[derive(DeviceData)]
struct SolutionLibrary {
    sections: Vec<Section>,
}

#[derive(DeviceData)]
struct Section {
    kernel: String,
    types: Option<u64>,
    device: Vec<String>,
    problem: Vec<String>,
    axes: Vec<String>,
    variants: Vec<String>,
    sizes: Vec<Vec<u32>>,
    variant: Vec<u16>,
    nanoseconds: Vec<f32>,
}

#[test]
fn a_sound_container_with_unsound_rows_is_refused_with_the_place() {
    let refusal = |change: fn(&mut Section)| {
        let mut library: SolutionLibrary =
            Container::open(CONTAINER).unwrap().read::<Natural, _>().unwrap();
        change(&mut library.sections[1]);
        Library::open(container::to_vec::<Natural>(&library).unwrap()).unwrap_err()
    };
    assert_says(refusal(|it| it.variant[2] = 9), &["sections[1]: variant[2] is not one of"]);
    assert_says(refusal(|it| it.nanoseconds[1] = f32::NAN), &["sections[1]: nanoseconds[1]"]);
    assert_says(refusal(|it| _ = it.sizes[3].pop()), &["sections[1]", "disagree in length"]);
    assert_says(refusal(|it| it.device.push("name".into())), &["sections[1]: a condition is"]);
    assert_says(
        refusal(|it| it.axes = vec![String::new(); 40]),
        &["40 sizes are past the limit of 31"],
    );
}

#[test]
fn bad_rows_and_files_are_refused() {
    let row = Row {
        scope: Scope::any("k").into(),
        sizes: vec![1],
        variant: "a".into(),
        nanoseconds: 1.0,
    };
    assert_says(
        Library::from_rows([row]).unwrap_err(),
        &["rows[0]: it has 1 sizes, and its scope names 0"],
    );

    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(Library::MAX_BYTES as u64 + 1).unwrap();
    assert_says(
        Library::load(file.path()).unwrap_err(),
        &[file.path().to_str().unwrap(), "256 MiB"],
    );
}
