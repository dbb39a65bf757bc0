//! A shader's type, in the terms that a layout uses.

use dunnage::layout::Scalar;
use naga::{ArraySize, Handle, Module, ScalarKind, Type, TypeInner};

pub(super) struct ShaderType {
    pub(super) name: String,
    pub(super) size: usize,
    pub(super) shape: Shape,
}

pub(super) enum Shape {
    /// `None` for a type that no buffer holds.
    Scalar(Option<Scalar>),
    /// A vector, a matrix or an array. The length is `None` if the binding decides it.
    Repeated {
        element: Box<ShaderType>,
        len: Option<usize>,
        stride: usize,
        is_array: bool,
    },
    Struct(Vec<Member>),
}

pub(super) struct Member {
    pub(super) name: String,
    pub(super) offset: usize,
    pub(super) ty: ShaderType,
}

impl ShaderType {
    pub(super) fn new(module: &Module, ty: Handle<Type>) -> Self {
        let ty = &module.types[ty];
        match ty.inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Self::scalar(scalar),
            TypeInner::Vector { size, scalar } => Self::vector(size as usize, scalar),
            TypeInner::Matrix { columns, rows, scalar } => {
                let (columns, rows) = (columns as usize, rows as usize);
                let name = format!("mat{columns}x{rows}<{}>", Self::scalar(scalar).name);
                let stride = rows.next_power_of_two() * usize::from(scalar.width);
                Self::repeated(name, Self::vector(rows, scalar), Some(columns), stride, false)
            }
            TypeInner::Array { base, size, stride } => {
                let element = Self::new(module, base);
                let len = if let ArraySize::Constant(len) = size {
                    Some(len.get() as usize)
                } else {
                    None
                };
                let name = format!(
                    "array<{}{}>",
                    element.name,
                    len.map(|len| format!(", {len}")).unwrap_or_default()
                );
                Self::repeated(name, element, len, stride as usize, true)
            }
            TypeInner::Struct { ref members, span } => {
                let member = |member: &naga::StructMember| Member {
                    name: member.name.clone().unwrap_or_default(),
                    offset: member.offset as usize,
                    ty: Self::new(module, member.ty),
                };
                let shape = Shape::Struct(members.iter().map(member).collect());
                Self { name: ty.name.clone().unwrap_or_default(), size: span as usize, shape }
            }
            _ => Self { name: "a resource".into(), size: 0, shape: Shape::Scalar(None) },
        }
    }

    fn scalar(scalar: naga::Scalar) -> Self {
        let known = match (scalar.kind, scalar.width) {
            (ScalarKind::Float, 2) => Some(Scalar::F16),
            (ScalarKind::Float, 4) => Some(Scalar::F32),
            (ScalarKind::Float, 8) => Some(Scalar::F64),
            (ScalarKind::Uint, 2) => Some(Scalar::U16),
            (ScalarKind::Uint, 4) => Some(Scalar::U32),
            (ScalarKind::Uint, 8) => Some(Scalar::U64),
            (ScalarKind::Sint, 2) => Some(Scalar::I16),
            (ScalarKind::Sint, 4) => Some(Scalar::I32),
            (ScalarKind::Sint, 8) => Some(Scalar::I64),
            _ => None,
        };
        Self {
            name: known.map_or("bool", Scalar::name).into(),
            size: scalar.width.into(),
            shape: Shape::Scalar(known),
        }
    }

    fn vector(len: usize, scalar: naga::Scalar) -> Self {
        let component = Self::scalar(scalar);
        Self::repeated(
            format!("vec{len}<{}>", component.name),
            component,
            Some(len),
            scalar.width.into(),
            false,
        )
    }

    fn repeated(
        name: String,
        element: Self,
        len: Option<usize>,
        stride: usize,
        is_array: bool,
    ) -> Self {
        let shape = Shape::Repeated { element: Box::new(element), len, stride, is_array };
        Self { name, size: len.unwrap_or(0) * stride, shape }
    }
}
