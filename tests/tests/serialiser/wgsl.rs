//! Generated WGSL as text: that it compiles, and what it is called.

use dunnage::layout::{Alignment, Kind, Layout, LayoutBuilder, MemberOptions, Scalar};
use dunnage::rules::{Natural, RuleSet};
use dunnage::wgsl::{Binding, Error, Module, Words};
use dunnage::{Atomic, DeviceData};
use dunnage_tests::compile;
use dunnage_tests::layouts::random_layout;
use glam::Vec4;

#[test]
fn random_layouts_compile_side_by_side_in_one_module() {
    for seed in 0..40 {
        let base = Alignment::of(1 << (seed % 6));
        let [first, second] = [seed, seed + 1000]
            .map(|seed| random_layout(RuleSet::Natural, seed).with_base_alignment(base));
        let plain = random_layout(RuleSet::Storage, seed);
        let module = Module::new()
            .binding(Binding::new("target", &first).writable())
            .binding(Binding::new("target_a", &second).at(2, 7))
            .binding(Binding::new("length", &plain).writable());
        compile(&module.generate().unwrap().to_string());
    }
}

#[derive(DeviceData)]
struct Particle {
    position: Vec4,
    age: f32,
    kind: u8,
}

#[derive(DeviceData)]
struct World {
    particles: Vec<Particle>,
    deaths: Atomic<u32>,
}

fn generate(source: &str, adjust: fn(Binding<'_>) -> Binding<'_>) -> Result<String, Error> {
    let layout = Layout::of::<World, Natural>();
    let module =
        Module::new().binding(adjust(Binding::new("world", &layout).writable())).used_by(source);
    let wgsl = module.generate()?.to_string();
    compile(&format!("{wgsl}{source}"));
    Ok(wgsl)
}

#[test]
fn the_word_type_is_the_widest_that_the_stores_in_use_allow() {
    for (statement, words) in [
        ("let p = world_particles(0);", "vec4u"),
        ("world_particles_set(0, Particle());", "vec4u"),
        ("world_particles_position_set(0, vec4f()); /* world_deaths_add(1) */", "vec4u"),
        ("world_particles_age_set(0, world_particles(1).age);", "u32"),
        ("world_particles_kind_set(0, 1);", "atomic<u32>"),
        ("world_deaths_add(1);", "atomic<u32>"),
    ] {
        let wgsl = generate(&format!("fn f() {{ {statement} }}"), |binding| binding).unwrap();
        assert!(wgsl.contains(&format!("world_words: array<{words}>;")), "{statement}\n{wgsl}");
    }
}

#[test]
fn a_store_narrower_than_fixed_words_is_refused_by_name() {
    let result =
        generate("fn f() { world_particles_age_set(0, 1); }", |binding| binding.words(Words::Vec4));
    assert_eq!(result, Err(Error::WordsTooWide("world_particles_age_set".into())));
}

#[test]
fn a_shader_keeps_its_own_names() {
    let wgsl = generate(
        "struct Particle { x: u32 } fn f() { let age = world_particles(0).age; }",
        |binding| binding,
    );
    assert!(wgsl.unwrap().contains("fn world_particles(i: u32) -> Particle_2"));
}

#[test]
fn bindings_of_one_type_share_its_struct() {
    let (one, many) = (Layout::of::<Particle, Natural>(), Layout::of::<[Particle], Natural>());
    let wgsl = Module::new()
        .binding(Binding::new("one", &one))
        .binding(Binding::new("many", &many))
        .generate()
        .unwrap();
    compile(&format!("{wgsl} fn f() {{ var p = one(); p = many(0); }}"));
}

#[test]
fn two_bindings_cannot_share_a_name_or_a_number() {
    let layout = Layout::of::<u32, Natural>();
    let pair = |name, number| {
        let module = Module::new()
            .binding(Binding::new("a", &layout))
            .binding(Binding::new(name, &layout).at(0, number));
        module.generate().unwrap_err().to_string()
    };
    assert_eq!(pair("a", 1), "cannot declare `a`: another binding has its name");
    assert_eq!(pair("b", 0), "cannot declare `b`: another binding has its group and number");
}

#[test]
fn names_from_outside_stay_text() {
    let hostile = "x: u32 }\nfn injected() {} /* \u{1b}[2J";
    let mut builder = LayoutBuilder::new(RuleSet::Natural);
    let word = builder.add(hostile, Kind::Scalar(Scalar::U32), Alignment::ONE, &[]).unwrap();
    let fields = [hostile, "", "_", "fn"].map(|name| (name, word, MemberOptions::NONE));
    let root = builder.add(hostile, Kind::Struct, Alignment::ONE, &fields).unwrap();
    let layout = builder.finish(root).unwrap();
    let wgsl =
        Module::new().binding(Binding::new(hostile, &layout)).generate().unwrap().to_string();
    assert!(
        compile(&wgsl)
            .functions
            .iter()
            .all(|(_, function)| function.name.as_deref() != Some("injected"))
    );
    assert!(!wgsl.contains('\u{1b}'));
}

#[test]
fn a_name_that_could_mean_two_things_is_given_to_neither() {
    #[derive(DeviceData)]
    struct Grid {
        cells: Vec<u8>,
        cells_len: u32,
    }
    let layout = Layout::of::<Grid, Natural>();
    let generated = Module::new().binding(Binding::new("grid", &layout)).generate().unwrap();
    let names: Vec<_> = generated.accessors.iter().map(|accessor| &*accessor.name).collect();
    assert_eq!(names, ["grid_cells_len_1", "grid_cells", "grid_cells_len_2"]);
}
