//! Finds an adapter, opens a device on it, and describes both.

use crate::{DeviceInfo, Error, Limits, Options, Result, UploadPath};

const MAPPABLE: wgpu::Features = wgpu::Features::MAPPABLE_PRIMARY_BUFFERS;

/// Asked for where the adapter has them, so that shaders may use them. Nothing of ours needs one.
const SHADER_FEATURES: wgpu::Features = wgpu::Features::SHADER_F16
    .union(wgpu::Features::SHADER_INT64)
    .union(wgpu::Features::SUBGROUP)
    .union(wgpu::Features::IMMEDIATES);

pub(crate) async fn list_adapters() -> Vec<DeviceInfo> {
    let adapters = instance(None).enumerate_adapters(wgpu::Backends::all()).await;
    let describe_one = |adapter: &wgpu::Adapter| {
        describe(adapter.get_info(), adapter.features(), &adapter.limits(), None).ok()
    };
    adapters.iter().filter_map(describe_one).collect()
}

pub(crate) async fn open_device(options: &Options) -> Result<(wgpu::Device, wgpu::Queue)> {
    let adapter = find_adapter(options).await?;
    let mut features = wgpu::Features::TIMESTAMP_QUERY;
    let mut limits = adapter.limits();
    if options.default_limits {
        limits = wgpu::Limits::default().or_worse_values_from(&limits);
    } else {
        features |= SHADER_FEATURES;
    }
    let path = upload_path(&adapter.get_info(), adapter.features(), options.upload_path)?;
    features.set(MAPPABLE, path == UploadPath::Direct);
    let descriptor = wgpu::DeviceDescriptor {
        label: Some("dunnage"),
        required_features: features & adapter.features(),
        required_limits: limits,
        ..Default::default()
    };
    adapter.request_device(&descriptor).await.map_err(|cause| Error::NoAdapter(cause.to_string()))
}

fn instance(backends: Option<&str>) -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    // A debug build would load the driver's validation layer, whose reports are about wgpu and
    // nothing that a caller can change. WGPU_VALIDATION=1 and WGPU_DEBUG=1 bring it back.
    descriptor.flags.remove(wgpu::InstanceFlags::debugging());
    descriptor.flags.insert(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    descriptor = descriptor.with_env();
    if let Some(backends) = backends {
        descriptor.backends = wgpu::Backends::from_comma_list(backends);
    }
    wgpu::Instance::new(descriptor)
}

async fn find_adapter(options: &Options) -> Result<wgpu::Adapter> {
    let instance = instance(options.backend.as_deref());
    let wanted = options.adapter.clone().or_else(|| std::env::var("WGPU_ADAPTER_NAME").ok());
    let adapter = match wanted {
        Some(wanted) => adapter_named(&instance, &wanted).await?,
        None => {
            let power_preference =
                wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
            let request = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
            let found = instance.request_adapter(&request).await;
            found.map_err(|cause| Error::NoAdapter(cause.to_string()))?
        }
    };
    if !adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS) {
        let name = adapter.get_info().name;
        return Err(Error::NoAdapter(format!("{name} cannot run compute shaders")));
    }
    Ok(adapter)
}

async fn adapter_named(instance: &wgpu::Instance, wanted: &str) -> Result<wgpu::Adapter> {
    let mut adapters = instance.enumerate_adapters(wgpu::Backends::all()).await;
    let names: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    match names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) {
        Some(index) => Ok(adapters.swap_remove(index)),
        None => Err(Error::NoAdapter(format!("none of {names:?} has {wanted:?} in its name"))),
    }
}

fn upload_path(
    adapter: &wgpu::AdapterInfo,
    features: wgpu::Features,
    forced: Option<UploadPath>,
) -> Result<UploadPath> {
    use wgpu::DeviceType::{Cpu, IntegratedGpu};
    let mappable = features.contains(MAPPABLE);
    match forced {
        Some(UploadPath::Direct) if !mappable => Err(Error::Unsupported(format!(
            "the direct upload path needs the wgpu feature MAPPABLE_PRIMARY_BUFFERS, which this \
             device ({}) lacks; leave the path unset, or force the staged one",
            adapter.name
        ))),
        Some(path) => Ok(path),
        None if mappable && matches!(adapter.device_type, Cpu | IntegratedGpu) => {
            Ok(UploadPath::Direct)
        }
        None => Ok(UploadPath::Staged),
    }
}

pub(super) fn describe(
    adapter: wgpu::AdapterInfo,
    features: wgpu::Features,
    limits: &wgpu::Limits,
    forced_path: Option<UploadPath>,
) -> Result<DeviceInfo> {
    let is_software = adapter.device_type == wgpu::DeviceType::Cpu;
    Ok(DeviceInfo {
        upload_path: upload_path(&adapter, features, forced_path)?,
        is_gpu: true,
        is_software,
        backend: adapter.backend.to_str().to_owned(),
        driver: format!("{} {}", adapter.driver, adapter.driver_info).trim().to_owned(),
        vendor_id: adapter.vendor,
        device_id: adapter.device,
        name: adapter.name,
        timestamps: features.contains(wgpu::Features::TIMESTAMP_QUERY),
        u64_words: is_software && features.contains(wgpu::Features::SHADER_INT64),
        limits: limits.into(),
    })
}

impl From<&wgpu::Limits> for Limits {
    fn from(limits: &wgpu::Limits) -> Self {
        Self {
            buffer_bytes: limits.max_buffer_size / 16 * 16,
            storage_binding_bytes: limits.max_storage_buffer_binding_size,
            uniform_binding_bytes: limits.max_uniform_buffer_binding_size,
            storage_bindings: limits.max_storage_buffers_per_shader_stage,
            bind_groups: limits.max_bind_groups,
            uniform_bindings: limits.max_uniform_buffers_per_shader_stage,
            storage_offset_alignment: limits.min_storage_buffer_offset_alignment,
            uniform_offset_alignment: limits.min_uniform_buffer_offset_alignment,
            groups_per_axis: limits.max_compute_workgroups_per_dimension,
            group_size: [
                limits.max_compute_workgroup_size_x,
                limits.max_compute_workgroup_size_y,
                limits.max_compute_workgroup_size_z,
            ],
            group_invocations: limits.max_compute_invocations_per_workgroup,
            group_memory_bytes: limits.max_compute_workgroup_storage_size,
            immediate_bytes: limits.max_immediate_size,
        }
    }
}

impl Default for Limits {
    /// What WebGPU promises of every device.
    fn default() -> Self {
        (&wgpu::Limits::default()).into()
    }
}
