//! What a trace reports.

use std::path::Path;
use std::time::Duration;

use dunnage_host::DeviceInfo;
use dunnage_kernels::bvh::TOLERANCE;
use indicatif::HumanCount;
use serde_json::json;

use super::Arguments;
use super::check::Tally;
use crate::report::{Report, table};
use crate::scene::Loaded;

#[derive(Default)]
pub struct Summary {
    pub rays: u64,
    pub hits: u64,
    pub check: Option<Tally>,
    pub upload_time: Duration,
    pub trace_time: Duration,
    pub shade_time: Duration,
}

impl Summary {
    pub fn report(
        &self,
        arguments: &Arguments,
        picture: Option<&Path>,
        loaded: &Loaded,
        device: &DeviceInfo,
    ) -> Report {
        let (mut rows, mut json) = loaded.describe(&arguments.source);
        json["device"] = if device.is_gpu { "gpu" } else { "cpu" }.into();
        json["adapter"] = device.name.as_str().into();
        json["upload_path"] = device.upload_path.to_string().into();
        json["rays"] = self.rays.into();
        json["hits"] = self.hits.into();
        rows.push(("device", device.to_string()));
        rows.push((
            "rays",
            format!("{}, of which {} hit", HumanCount(self.rays), HumanCount(self.hits)),
        ));

        let times = [
            ("load", loaded.load_time),
            ("build", loaded.build_time),
            ("upload", self.upload_time),
            ("trace", self.trace_time),
            ("shade", self.shade_time),
        ];
        let times = times.into_iter().filter(|(_, time)| !time.is_zero());
        json["seconds"] = times.clone().map(|(step, time)| (step, time.as_secs_f64())).collect();
        let times: Vec<_> = times.map(|(step, time)| format!("{step} {time:.1?}")).collect();
        rows.push(("time", times.join(", ")));

        let mut failure = None;
        if let Some(Tally { mismatches, first_mismatch, ties, grazes, brute_force_rays }) =
            self.check
        {
            json["mismatches"] = mismatches.into();
            json["ties"] = ties.into();
            json["grazes"] = grazes.into();
            json["brute_force_rays"] = brute_force_rays.into();
            json["tolerance"] = TOLERANCE.into();
            let sample = HumanCount(brute_force_rays);
            rows.push(("check", format!("{mismatches} mismatches, {ties} ties, {grazes} grazes; {sample} rays by brute force too")));
            failure = first_mismatch.map(|first| {
                format!("the check found {mismatches} mismatches, the first at ray {first}")
            });
        }
        for (key, path) in [("out", picture), ("hits_file", arguments.hits.as_deref())] {
            if let Some(path) = path {
                json[key] = json!(path.to_string_lossy());
                rows.push(("wrote", path.display().to_string()));
            }
        }
        Report { text: table(&rows), json, failure }
    }
}
