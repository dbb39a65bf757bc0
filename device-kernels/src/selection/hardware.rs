use alloc::format;
use alloc::string::String;

use super::Condition;
use super::condition::Value;
use super::words::Name;

/// A device, as a library's conditions see it. Each field is a property of the same name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hardware {
    /// The adapter's name.
    pub name: String,
    /// The graphics API, such as `"vulkan"`, or `"cpu"` for the back end that runs Rust forms.
    pub backend: String,
    /// The driver's name and version.
    pub driver: String,
    /// The PCI vendor, or 0.
    pub vendor_id: u32,
    /// The vendor's number for the device, or 0.
    pub device_id: u32,
    /// The most invocations in one workgroup.
    pub group_invocations: u32,
    /// The most bytes of workgroup memory.
    pub group_memory_bytes: u32,
}

type Property = (&'static str, fn(&Hardware) -> Value<'_>);

const PROPERTIES: [Property; 7] = [
    ("name", |device| Value::Text(&device.name)),
    ("backend", |device| Value::Text(&device.backend)),
    ("driver", |device| Value::Text(&device.driver)),
    ("vendor_id", |device| Value::Number(device.vendor_id)),
    ("device_id", |device| Value::Number(device.device_id)),
    ("group_invocations", |device| Value::Number(device.group_invocations)),
    ("group_memory_bytes", |device| Value::Number(device.group_memory_bytes)),
];

impl Hardware {
    pub(super) fn value(&self, property: &str) -> Option<Value<'_>> {
        PROPERTIES.iter().find(|(name, _)| *name == property).map(|(_, get)| get(self))
    }

    /// Fails on a condition that could hold of no device.
    pub(super) fn check(condition: &Condition) -> Result<(), String> {
        let name = Name(&condition.name);
        match (Self::default().value(name.0), condition.test.is_of_text()) {
            (Some(Value::Text(_)), true) | (Some(Value::Number(_)), false) => Ok(()),
            (Some(Value::Text(_)), _) => Err(format!("a device's {name} is text, not a number")),
            (Some(Value::Number(_)), _) => Err(format!("a device's {name} is a number, not text")),
            (None, _) => {
                let known = PROPERTIES.map(|(name, _)| name).join(", ");
                Err(format!("a device has no property {name}; it has {known}"))
            }
        }
    }
}
