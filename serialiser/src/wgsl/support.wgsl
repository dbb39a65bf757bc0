// The first fault of this invocation. `site` is 0 until there is one.
struct DunnageFault {
    site: u32,
    index: u32,
    limit: u32,
}
var<private> dunnage_fault: DunnageFault;

fn dunnage_raise(site: u32, index: u32, limit: u32) {
    if dunnage_fault.site == 0u {
        dunnage_fault = DunnageFault(site, index, limit);
    }
}

// Integer code, because a device may flush subnormal halves in `unpack2x16float`.
fn dunnage_from_f16(bits: u32) -> f32 {
    let magnitude = bits & 0x7fffu;
    let normal = (magnitude << 13u) + select(0x38000000u, 0x70000000u, magnitude >= 0x7c00u);
    let subnormal = bitcast<u32>(f32(i32(magnitude)) * 0x1p-24f);
    return bitcast<f32>(((bits & 0x8000u) << 16u) | select(normal, subnormal, magnitude < 0x400u));
}

// Shifts right by 1 to 31 bits, rounding to the nearest and ties to even.
fn dunnage_round(bits: u32, shift: u32) -> u32 {
    return (bits + (1u << (shift - 1u)) - 1u + ((bits >> shift) & 1u)) >> shift;
}

// Integer code, because `pack2x16float` is undefined past the largest half.
fn dunnage_to_f16(value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    let magnitude = bits & 0x7fffffffu;
    var half = min(dunnage_round(magnitude - 0x38000000u, 13u), 0x7c00u);
    if magnitude < 0x38800000u {
        half = dunnage_round((magnitude & 0x7fffffu) | 0x800000u, min(126u - (magnitude >> 23u), 25u));
    } else if magnitude > 0x7f800000u {
        let payload = (magnitude >> 13u) & 0x3ffu;
        half = 0x7c00u | select(payload, 0x200u, payload == 0u);
    }
    return ((bits >> 16u) & 0x8000u) | half;
}

fn dunnage_to_bf16(value: f32) -> u32 {
    let bits = bitcast<u32>(value);
    let nan = (bits >> 16u) | select(0u, 0x40u, (bits & 0x7f0000u) == 0u);
    return select(dunnage_round(bits, 16u), nan, (bits & 0x7fffffffu) > 0x7f800000u);
}

fn dunnage_split2(word: u64) -> vec2u {
    return vec2u(u32(word), u32(word >> 32u));
}

fn dunnage_split4(word: vec2<u64>) -> vec4u {
    return vec4u(dunnage_split2(word.x), dunnage_split2(word.y));
}

fn dunnage_join2(x: u32, y: u32) -> u64 {
    return u64(x) | (u64(y) << 32u);
}

fn dunnage_join4(x: u32, y: u32, z: u32, w: u32) -> vec2<u64> {
    return vec2(dunnage_join2(x, y), dunnage_join2(z, w));
}
