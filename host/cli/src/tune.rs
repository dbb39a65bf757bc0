//! `dunnage tune`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dunnage::random::{Floats, Random};
use dunnage_host::tuning::{
    Choice, Library, Policy, Problem, Reason, Row, Scope, Store, Trial, Tuning,
};
use dunnage_host::{Client, Kernel};
use dunnage_kernels::gemm::{self, Product, Scale};
use serde_json::{Value, json};

use crate::files::Output;
use crate::report::{Report, progress, table, warn};
use crate::{Context, Result};

/// Square and skinny, and quick even on a software driver.
const DEFAULT_SIZES: [[u32; 3]; 4] =
    [[64, 64, 64], [256, 256, 256], [256, 12, 1024], [1, 1024, 512]];

#[derive(clap::Args)]
pub struct Arguments {
    /// The sizes of an M by K matrix times a K by N one [default: four small ones]
    #[arg(long, value_name = "MxNxK", num_args = 1.., value_parser = parse_size)]
    size: Vec<[u32; 3]>,
    /// How many products a launch does
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    batch: u32,
    /// Which matrices are stored column by column
    #[arg(long, value_parser = ["a", "b", "ab"])]
    transpose: Option<String>,
    /// Where measurements are kept [default: dunnage in your cache folder]
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    /// Measure nothing, and show what this library chooses
    #[arg(long, value_name = "FILE", conflicts_with = "cache")]
    library: Option<PathBuf>,
    /// Write the cache's rows, or those of --library, as a library: text if the name ends in .txt
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
}

fn parse_size(text: &str) -> std::result::Result<[u32; 3], &'static str> {
    let sizes = text.split(['x', 'X']).map(|size| size.parse().ok().filter(|&size| size > 0));
    let sizes = sizes.collect::<Option<Vec<u32>>>().and_then(|sizes| sizes.try_into().ok());
    sizes.ok_or("expected three whole numbers above 0, such as 256x12x1024")
}

pub fn run(arguments: &Arguments) -> Result<Report> {
    let Arguments { library, export, .. } = arguments;
    let output = export.as_ref().map(|path| Output::create(path, library)).transpose()?;
    let library = library.as_ref().map(Library::load).transpose()?;
    let (mut report, library) = match library {
        // Checking or converting a library needs no device.
        Some(library) if arguments.size.is_empty() => {
            let rows = library.rows().count();
            let json = json!({ "measured": 0, "cached": 0, "library_rows": rows });
            (Report::new(table(&[("library", format!("{rows} rows"))]), json), library)
        }
        library => choose_all(arguments, library)?,
    };
    if let Some((path, output)) = export.as_ref().zip(output) {
        write_library(&library, path, output)?;
        report.text += &table(&[("wrote", path.display().to_string())]);
        report.json["export"] = path.to_string_lossy().into();
    }
    Ok(report)
}

fn write_library(library: &Library, path: &Path, mut output: Output) -> Result<()> {
    match path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt")) {
        true => output.write(library.to_string().as_bytes())?,
        false => output.write(library.as_bytes())?,
    }
    output.finish()
}

/// Returns `library`, or else one of all that has been measured.
fn choose_all(arguments: &Arguments, library: Option<Library>) -> Result<(Report, Library)> {
    let (policy, cache) = match &library {
        Some(library) => (Policy::Predict(library.clone()), Store::Memory),
        None => (Policy::Tune, arguments.cache.clone().map_or(Store::User, Store::Folder)),
    };
    let gpu = Client::new()?.with_tuning(Tuning { policy, cache, ..Tuning::default() });
    let (kernel, products) = (gemm::kernel(), arguments.products());
    if library.is_none() {
        products.iter().try_for_each(|product| check_fits(&gpu, product).within(name(product)))?;
    }
    let bar = progress("tuning", products.len() as u64);
    let choices =
        bar.wrap_iter(products.iter()).map(|it| choose(&gpu, &kernel, it).within(name(it)));
    let choices = choices.collect::<Result<Vec<_>>>()?;
    drop(bar);

    let fallback = Row {
        scope: Scope::any(kernel.signature().name()).into(),
        sizes: Vec::new(),
        variant: kernel.variants()[0].name().into(),
        nanoseconds: 0.0,
    };
    let measured =
        || Library::from_rows(gpu.selector().measurements(&kernel).into_iter().chain([fallback]));
    Ok((describe(&gpu, &kernel, &products, &choices), library.map_or_else(measured, Ok)?))
}

impl Arguments {
    fn products(&self) -> Vec<Product> {
        let sizes = if self.size.is_empty() { &DEFAULT_SIZES[..] } else { &self.size };
        let transposed =
            ['a', 'b'].map(|matrix| self.transpose.as_ref().is_some_and(|it| it.contains(matrix)));
        sizes.iter().map(|&sizes| Product::packed(sizes, self.batch, transposed, 0)).collect()
    }
}

fn name(Product { m, n, k, .. }: &Product) -> String {
    format!("{m}x{n}x{k}")
}

fn check_fits(gpu: &Client, product: &Product) -> Result<()> {
    let limits = gpu.info().limits;
    // An array's count and padding take up to 16 bytes.
    let limit =
        (limits.storage_binding_bytes.min(limits.buffer_bytes).min(u32::MAX.into()) - 16) / 4;
    match product.lengths().into_iter().zip(["a", "b", "c"]).find(|(len, _)| *len > limit) {
        Some((len, matrix)) => {
            Err(format!("`{matrix}` has {len} elements, and a binding holds {limit}").into())
        }
        None => Ok(()),
    }
}

fn choose(gpu: &Client, kernel: &Kernel, product: &Product) -> Result<Arc<Choice>> {
    if let Some(known) = gpu.selector().select(&Problem::new(kernel, product.dims())?) {
        return Ok(known);
    }
    let [a, b, c] = product.lengths().map(|len| len as usize);
    let random =
        |len, seed| Random::default().floats(Floats::Unit).length("", len).value::<Vec<f32>>(seed);
    let (a, b, mut c) =
        (gpu.upload(&random(a, 1)?)?, gpu.upload(&random(b, 2)?)?, gpu.reserve::<f32>(c)?);
    let mut launch = gpu.launch(kernel);
    launch.dims(product.dims())?.params(&Scale::default())?;
    Ok(launch.bind("a", &a)?.bind("b", &b)?.bind("c", &mut c)?.choice()?)
}

fn describe(
    gpu: &Client,
    kernel: &Kernel,
    products: &[Product],
    choices: &[Arc<Choice>],
) -> Report {
    let count = |reason| choices.iter().filter(|choice| choice.reason == reason).count();
    let (measured, cached) = (count(Reason::Measured), count(Reason::Cached));
    let file = gpu.selector().cache_file(kernel).map(|file| file.display().to_string());
    let warnings: std::collections::BTreeSet<_> =
        choices.iter().flat_map(|it| &it.warnings).collect();
    warnings.iter().for_each(warn);

    let (mut text, mut sizes) = (String::new(), Vec::new());
    for (product, choice) in products.iter().zip(choices) {
        let mut shown = Choice::clone(choice);
        shown.warnings.clear();
        text += &format!("{}  {shown}\n\n", name(product));
        sizes.push(json!({
            "size": name(product),
            "variant": choice.variant,
            "reason": choice.reason.to_string(),
            "variants": choice.trials.iter().map(trial_json).collect::<Vec<_>>(),
        }));
    }
    let mut rows = vec![("adapter", gpu.info().name.clone())];
    rows.extend(file.clone().map(|file| ("cache", file)));
    rows.push(("sizes", format!("{measured} measured, {cached} from the cache")));
    let json = json!({
        "adapter": gpu.info().name,
        "cache": file,
        "measured": measured,
        "cached": cached,
        "sizes": sizes,
        "warnings": warnings,
    });
    Report::new(text + &table(&rows), json)
}

fn trial_json(Trial { variant, outcome, .. }: &Trial) -> Value {
    match outcome.time() {
        Some(time) => json!({ "name": variant, "nanoseconds": time.as_nanos() as u64 }),
        None => json!({ "name": variant, "left_out": outcome.to_string() }),
    }
}
