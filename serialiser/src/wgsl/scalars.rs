//! Each scalar's WGSL type, and its conversions from and to stored bits.

use alloc::format;
use alloc::string::String;

use crate::layout::Scalar;

pub(super) fn wgsl_type(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::Char => "u32",
        Scalar::I8 | Scalar::I16 | Scalar::I32 => "i32",
        Scalar::U64 | Scalar::I64 | Scalar::F64 => "vec2u",
        Scalar::U128 | Scalar::I128 => "vec4u",
        Scalar::F16 | Scalar::Bf16 | Scalar::F32 => "f32",
        Scalar::Unorm8 | Scalar::Snorm8 | Scalar::Unorm16 | Scalar::Snorm16 => "f32",
    }
}

/// The value in the low bits of `word`, whose other bits may be anything. Wider scalars are their words.
pub(super) fn decode(scalar: Scalar, word: &str) -> String {
    match scalar {
        Scalar::Bool => format!("(({word} & 0xffu) != 0u)"),
        Scalar::U8 => format!("({word} & 0xffu)"),
        Scalar::U16 => format!("({word} & 0xffffu)"),
        Scalar::I8 => format!("(bitcast<i32>({word} << 24u) >> 24u)"),
        Scalar::I16 => format!("(bitcast<i32>({word} << 16u) >> 16u)"),
        Scalar::I32 => format!("bitcast<i32>({word})"),
        Scalar::F16 => format!("dunnage_from_f16({word})"),
        Scalar::Bf16 => format!("bitcast<f32>({word} << 16u)"),
        Scalar::F32 => format!("bitcast<f32>({word})"),
        Scalar::Unorm8 => format!("unpack4x8unorm({word}).x"),
        Scalar::Snorm8 => format!("unpack4x8snorm({word}).x"),
        Scalar::Unorm16 => format!("unpack2x16unorm({word}).x"),
        Scalar::Snorm16 => format!("unpack2x16snorm({word}).x"),
        _ => word.into(),
    }
}

/// The bits of `value`, with zeros above them. Wider scalars are stored a word at a time.
pub(super) fn encode(scalar: Scalar, value: &str) -> String {
    match scalar {
        Scalar::Bool => format!("u32({value})"),
        Scalar::U8 => format!("({value} & 0xffu)"),
        Scalar::U16 => format!("({value} & 0xffffu)"),
        Scalar::I8 => format!("(bitcast<u32>({value}) & 0xffu)"),
        Scalar::I16 => format!("(bitcast<u32>({value}) & 0xffffu)"),
        Scalar::I32 | Scalar::F32 => format!("bitcast<u32>({value})"),
        Scalar::F16 => format!("dunnage_to_f16({value})"),
        Scalar::Bf16 => format!("dunnage_to_bf16({value})"),
        Scalar::Unorm8 => format!("(pack4x8unorm(vec4f({value})) & 0xffu)"),
        Scalar::Snorm8 => format!("(pack4x8snorm(vec4f({value})) & 0xffu)"),
        Scalar::Unorm16 => format!("(pack2x16unorm(vec2f({value})) & 0xffffu)"),
        Scalar::Snorm16 => format!("(pack2x16snorm(vec2f({value})) & 0xffffu)"),
        _ => value.into(),
    }
}

/// `vec3f` and its kin, if WGSL has vectors of `component`.
pub(super) fn vector_type(component: &str, len: u32) -> Option<String> {
    Some(match component {
        "f32" => format!("vec{len}f"),
        "f16" => format!("vec{len}h"),
        "u32" => format!("vec{len}u"),
        "i32" => format!("vec{len}i"),
        "bool" => format!("vec{len}<bool>"),
        _ => return None,
    })
}

/// `mat4x3f` and its kin, if WGSL has matrices of `column`.
pub(super) fn matrix_type(column: &str, columns: u32) -> Option<String> {
    let rows = column.strip_prefix("vec").filter(|rows| rows.ends_with(['f', 'h']))?;
    Some(format!("mat{columns}x{rows}"))
}

pub(super) const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

/// WGSL cannot switch on 64 bits, so shaders see such a tag as its variant's place in the enum.
pub(super) fn tag_type(tag: Scalar) -> &'static str {
    if tag.size() == 8 { "u32" } else { wgsl_type(tag) }
}
