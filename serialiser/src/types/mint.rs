//! mint's types, laid out as glam's are. A row matrix is stored by columns, as WGSL's matrices are.

use mint::*;

use super::vector::Wide;
use crate::{DeviceData, Matrix, Vector, stored_as};

macro_rules! vectors {
    ($($type:ident $len:literal),*) => {$(stored_as! {
        impl[T: DeviceData + Copy + 'static] $type<T> as Vector<T, $len>,
        to: |vector| Vector((*vector).into()),
        from: |stored| stored.0.into(),
    })*};
}

vectors!(Vector2 2, Vector3 3, Vector4 4, Point2 2, Point3 3, Quaternion 4);

macro_rules! by_columns {
    ($($type:ident $rows:literal $columns:literal),*) => {$(stored_as! {
        impl[T: DeviceData + Copy + 'static] $type<T> as Matrix<Vector<T, $rows>, $columns>,
        to: |matrix| Matrix(<[[T; $rows]; $columns]>::from(*matrix).map(Vector)),
        from: |Matrix(columns)| columns.map(|column| column.0).into(),
    })*};
}

by_columns!(ColumnMatrix2x3 2 3, ColumnMatrix2x4 2 4, ColumnMatrix3x2 3 2, ColumnMatrix3 3 3);
by_columns!(ColumnMatrix3x4 3 4, ColumnMatrix4x2 4 2, ColumnMatrix4x3 4 3, ColumnMatrix4 4 4);

stored_as! {
    impl[T: DeviceData + Copy + 'static] ColumnMatrix2<T> as Wide<Matrix<Vector2<T>, 2>>,
    to: |matrix| Wide(Matrix([matrix.x, matrix.y])),
    from: |Wide(Matrix([x, y]))| ColumnMatrix2 { x, y },
}

macro_rules! by_rows {
    ($($type:ident $by_columns:ident),*) => {$(stored_as! {
        impl[T: DeviceData + Copy + 'static] $type<T> as $by_columns<T>, to: |matrix| (*matrix).into(), from: Self::from
    })*};
}

by_rows!(RowMatrix2 ColumnMatrix2, RowMatrix2x3 ColumnMatrix2x3, RowMatrix2x4 ColumnMatrix2x4);
by_rows!(RowMatrix3x2 ColumnMatrix3x2, RowMatrix3 ColumnMatrix3, RowMatrix3x4 ColumnMatrix3x4);
by_rows!(RowMatrix4x2 ColumnMatrix4x2, RowMatrix4x3 ColumnMatrix4x3, RowMatrix4 ColumnMatrix4);
